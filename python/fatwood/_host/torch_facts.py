"""Questions that only the installed torch can answer.

Importing torch.utils.cpp_extension takes longer than a hundred unchanged loads, so it is consulted only if somebody
else has imported it. Until then nobody can have edited its globals.
"""

import os
import re
import sys
import sysconfig
from types import ModuleType
from typing import NamedTuple

CPP_EXTENSION = "torch.utils.cpp_extension"
WINDOWS = sys.platform == "win32"


class Install(NamedTuple):
    package: str
    release: tuple[int, ...]
    cuda_version: str
    python_headers: str
    python_prefix: str
    common_nvcc_flags: list[str] | None
    cuda_home: str | None
    cudnn_home: str | None
    common_hip_flags: list[str] | None
    common_hipcc_flags: list[str] | None
    rocm_home: str | None
    hip_version: str
    windows: bool
    python_libraries: str
    cxx11_abi: bool
    pybind11_abi: list[tuple[str, str]]


def imported_cpp_extension() -> ModuleType | None:
    # While another thread is importing the module, the import system makes this one wait for it.
    return __import__(CPP_EXTENSION, fromlist=["load"]) if CPP_EXTENSION in sys.modules else None


def python_headers() -> str:
    # Debian's own scheme names a folder under /usr/local that has no headers.
    return sysconfig.get_path("include", scheme="nt" if WINDOWS else "posix_prefix")


def release() -> tuple[int, ...]:
    import torch

    return tuple(int(number) for number in torch.__version__.split(".")[:2])


def has_cxx11_abi() -> bool:
    import torch

    return bool(getattr(torch._C, "_GLIBCXX_USE_CXX11_ABI", True))


def pybind11_abi() -> list[tuple[str, str]]:
    """The macros by which pybind11 tells whether two modules may share types. Up to 2.8, torch passes on its own."""
    import torch

    names = ("PYBIND11_BUILD_ABI", "PYBIND11_COMPILER_TYPE", "PYBIND11_STDLIB") if release() < (2, 9) else ()
    return [(name, value) for name in names if (value := getattr(torch._C, f"_{name}", None)) is not None]


def describe_install() -> Install:
    import torch

    module = imported_cpp_extension()
    return Install(
        package=os.path.dirname(os.path.abspath(torch.__file__)),
        release=release(),
        cuda_version=torch.version.cuda or "",
        python_headers=python_headers(),
        python_prefix=sys.prefix,
        common_nvcc_flags=list(module.COMMON_NVCC_FLAGS) if module else None,
        cuda_home=(module.CUDA_HOME or None) if module else None,
        cudnn_home=(module.CUDNN_HOME or None) if module else None,
        common_hip_flags=list(module.COMMON_HIP_FLAGS) if module else None,
        common_hipcc_flags=list(module.COMMON_HIPCC_FLAGS) if module else None,
        rocm_home=(module.ROCM_HOME or None) if module else None,
        hip_version=torch.version.hip or "",
        windows=WINDOWS,
        python_libraries=os.path.join(sys.base_exec_prefix, "libs"),
        cxx11_abi=has_cxx11_abi(),
        pybind11_abi=pybind11_abi(),
    )


def is_supported() -> bool:
    import torch

    return sys.platform == "linux" or (WINDOWS and not torch.version.hip)


def visible_gpus() -> list[tuple[int, int]]:
    """Their compute capabilities, each capped at the newest that torch itself was built for."""
    import torch

    gpus = [torch.cuda.get_device_capability(index) for index in range(torch.cuda.device_count())]
    if not gpus:
        return []
    built_for = [divmod(int(number), 10) for number in re.findall(r"sm_(\d+)", " ".join(torch.cuda.get_arch_list()))]
    return [min(gpu, max(built_for, default=gpu)) for gpu in gpus]


def visible_amd_gpus() -> list[str]:
    """Their architectures, such as gfx90a:xnack-."""
    import torch

    return [torch.cuda.get_device_properties(index).gcnArchName for index in range(torch.cuda.device_count())]


def default_build_directory(name: str) -> str:
    import torch

    root = os.environ.get("TORCH_EXTENSIONS_DIR")
    if root is None:
        cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        cache = os.path.join(cache, "torch_extensions")
        if WINDOWS:
            cache = os.path.expandvars(r"%LOCALAPPDATA%\torch_extensions\torch_extensions\Cache")
        python = f"py{sys.version_info.major}{sys.version_info.minor}{getattr(sys, 'abiflags', '')}"
        device = f"cu{torch.version.cuda.replace('.', '')}" if torch.version.cuda else "cpu"
        if torch.version.hip:
            device = f"rocm{torch.version.hip.replace('.', '')}"
        root = os.path.join(os.path.realpath(cache), f"{python}_{device}")
    return os.path.join(root, name)


def get_build_directory(name: str, verbose: bool) -> str:
    """The folder in which the extension appears by default. Makes it."""
    if not is_supported():
        return str(__import__(CPP_EXTENSION, fromlist=["load"])._get_build_directory(name, verbose))
    folder = default_build_directory(name)
    os.makedirs(folder, exist_ok=True)
    return folder


def versions_taken(name: str) -> int:
    """How many versions of the name torch's own builder has handed out in this process."""
    module = imported_cpp_extension()
    version = module.JIT_EXTENSION_VERSIONER.get_version(name) if module else None
    return 0 if version is None else int(version) + 1


def take_version(name: str, version: int) -> None:
    """Keeps torch's own builder from reusing a module name, for which pybind11 would return our module."""
    if module := imported_cpp_extension():
        entry = sys.modules[type(module.JIT_EXTENSION_VERSIONER).__module__].Entry
        module.JIT_EXTENSION_VERSIONER.entries[name] = entry(version, None)
