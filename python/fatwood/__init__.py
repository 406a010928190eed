"""Builds and loads PyTorch extensions as torch.utils.cpp_extension does, in a fraction of the time."""

import importlib as _importlib
from typing import TYPE_CHECKING as _TYPE_CHECKING
from typing import Any as _Any

from fatwood._engine import version as __version__
from fatwood._host.torch_facts import CPP_EXTENSION as _CPP_EXTENSION
from fatwood._host.torch_facts import get_build_directory as _get_build_directory  # noqa: F401
from fatwood._load.api import _jit_compile as _jit_compile
from fatwood._load.api import load, load_inline

if _TYPE_CHECKING:
    from fatwood._batch.many import BuiltExtension, build_many
    from fatwood._build.files import build
    from fatwood._build.module import build_module
    from fatwood._hooks.install import install
    from fatwood._load.kernel_repo import load_kernel, stage_kernel

# Importing these modules would take as long as an unchanged load, and that of BuildExtension much longer.
_MODULE_OF = {
    "BuildExtension": "_hooks.build_ext",
    "BuiltExtension": "_batch.many",
    "build": "_build.files",
    "build_many": "_batch.many",
    "build_module": "_build.module",
    "install": "_hooks.install",
    "load_kernel": "_load.kernel_repo",
    "stage_kernel": "_load.kernel_repo",
}

__all__ = [
    "BuiltExtension",
    "__version__",
    "build",
    "build_many",
    "build_module",
    "install",
    "load",
    "load_inline",
    "load_kernel",
    "stage_kernel",
]


def __getattr__(name: str) -> _Any:
    """Every other name is torch's, so `import fatwood as cpp_extension` works."""
    if name in _MODULE_OF:
        return getattr(_importlib.import_module(f"fatwood.{_MODULE_OF[name]}"), name)
    if not name.startswith("__") and hasattr(module := _importlib.import_module(_CPP_EXTENSION), name):
        return getattr(module, name)
    raise AttributeError(f"module 'fatwood' has no attribute '{name}'")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
