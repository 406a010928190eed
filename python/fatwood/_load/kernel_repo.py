"""Hugging Face kernel repos: checkouts that have a build.toml."""

import importlib.util
import os
import sys
import threading
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from fatwood._engine import Kernel, build_kernel
from fatwood._host.arguments import Paths, StrPath, Texts, paths, texts
from fatwood._host.forks import after_fork
from fatwood._host.progress import HostWithProgress
from fatwood._host.torch_facts import default_build_directory, describe_install
from fatwood._load.operators import register_operators

# The entries of `python-depends` that can be checked, and the module that each provides.
_DEPENDENCY_MODULES = {
    "einops": "einops",
    "helion": "helion",
    "nvidia-cutlass-dsl": "cutlass",
    "tvm-ffi": "tvm_ffi",
}


class Job(NamedTuple):
    repo: str
    for_staging: bool
    backend: str
    architectures: tuple[str, ...]
    extra_cflags: tuple[str, ...]
    extra_cuda_cflags: tuple[str, ...]
    extra_ldflags: tuple[str, ...]
    extra_include_paths: tuple[str, ...]
    libraries: tuple[str, ...]
    build_root: str
    python_path: tuple[str, ...]


_lock = threading.RLock()
# By ops name.
_library_digests: dict[str, str] = {}
_packages: dict[str, ModuleType] = {}


@after_fork
def _forget_lock() -> None:
    global _lock
    _lock = threading.RLock()


def load_kernel(
    path: StrPath,
    *,
    backend: str | None = None,
    architectures: Texts = None,
    extra_cflags: Texts = None,
    extra_cuda_cflags: Texts = None,
    extra_ldflags: Texts = None,
    extra_include_paths: Paths = None,
    libraries: Texts = None,
    verbose: bool = False,
) -> ModuleType:
    """Builds a kernel repo for the local GPU, and returns its package as `kernels.get_kernel` would.

    Nothing is written into the repo. After an edit, another call returns a new package with operators of its own.
    """
    job = _make_job(dict(locals()), for_staging=False)
    while True:
        kernel = _build(job, dict(_library_digests), verbose)
        digest = kernel.library.version.digest if kernel.library else ""
        with _lock:
            # Another thread may have loaded other code under this name meanwhile.
            if _library_digests.get(kernel.ops_name, digest) != digest:
                continue
            if kernel.ops_name not in _packages:
                _require_dependencies(kernel)
                _load_library(kernel)
                _packages[kernel.ops_name] = _import_package(kernel)
            return _packages[kernel.ops_name]


def stage_kernel(
    path: StrPath,
    *,
    backend: str | None = None,
    architectures: Texts = None,
    extra_cflags: Texts = None,
    extra_cuda_cflags: Texts = None,
    extra_ldflags: Texts = None,
    extra_include_paths: Paths = None,
    libraries: Texts = None,
    verbose: bool = False,
) -> Path:
    """Builds a kernel repo into its `build/<variant>`, where `kernels` finds it, and returns that folder.

    By default it is built for all the architectures that the repo declares.
    """
    return _build(_make_job(dict(locals()), for_staging=True), {}, verbose).folder


def _make_job(arguments: dict[str, Any], for_staging: bool) -> Job:
    lists = ("architectures", "extra_cflags", "extra_cuda_cflags", "extra_ldflags", "libraries")
    return Job(
        repo=os.path.abspath(arguments["path"]),
        for_staging=for_staging,
        backend=arguments["backend"] or "",
        extra_include_paths=tuple(map(os.path.abspath, paths(arguments["extra_include_paths"]))),
        build_root=os.path.abspath(default_build_directory("kernel-repos")),
        python_path=tuple(map(os.path.abspath, sys.path)),
        **{name: texts(name, arguments[name]) for name in lists},
    )


def _build(job: Job, loaded: dict[str, str], verbose: bool) -> Kernel:
    with HostWithProgress(os.path.basename(job.repo)) as host:
        return build_kernel(job, describe_install(), host, loaded, bool(verbose))


def _require_dependencies(kernel: Kernel) -> None:
    modules = {name: _DEPENDENCY_MODULES[name] for name in kernel.python_dependencies if name in _DEPENDENCY_MODULES}
    if kernel.needs_other_kernels:
        modules["kernels"] = "kernels"
    for name, module in modules.items():
        if module not in sys.modules and importlib.util.find_spec(module) is None:
            package = "apache-tvm-ffi" if name == "tvm-ffi" else name
            raise ImportError(f"This kernel's build.toml calls for {name}. Install it: pip install {package}")


def _load_library(kernel: Kernel) -> None:
    import torch

    if kernel.library and kernel.ops_name not in _library_digests:
        register_operators(kernel.ops_name.rpartition("_")[0], kernel.library)
        torch.ops.load_library(str(kernel.library.loadable))
        _library_digests[kernel.ops_name] = kernel.library.version.digest


def _import_package(kernel: Kernel) -> ModuleType:
    if kernel.needs_other_kernels:  # only `kernels` can find those
        package: ModuleType = importlib.import_module("kernels").get_local_kernel(kernel.folder, backend=kernel.backend)
        return package
    spec = importlib.util.spec_from_file_location(kernel.ops_name, kernel.folder / "__init__.py")
    assert spec is not None and spec.loader is not None  # as the suffix is .py
    package = sys.modules[kernel.ops_name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(package)
    except BaseException:
        del sys.modules[kernel.ops_name]
        raise
    return package
