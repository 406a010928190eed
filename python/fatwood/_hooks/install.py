"""Puts fatwood's functions in the place of torch's."""

from types import ModuleType

from fatwood._hooks.flashinfer import FLASHINFER_CORE, patch_flashinfer
from fatwood._hooks.inductor import CODECACHE, patch_codecache
from fatwood._hooks.on_import import patch_when_imported
from fatwood._host.stock import replaced
from fatwood._host.torch_facts import CPP_EXTENSION
from fatwood._load.api import _jit_compile, load, load_inline


def install() -> None:
    """Makes torch's `load`, `load_inline` and `_jit_compile` build through fatwood from now on.

    FlashInfer and Inductor's Composable Kernel backend do too.
    It imports nothing, so code that sets variables before it imports torch keeps working. Calling it again is harmless.
    """
    patch_when_imported(CPP_EXTENSION, _patch_torch)
    patch_when_imported(FLASHINFER_CORE, patch_flashinfer)
    patch_when_imported(CODECACHE, patch_codecache)


def _patch_torch(module: ModuleType) -> None:
    # torch's own load and load_inline look _jit_compile up at each call, so those who hold them already gain too.
    for function in load, load_inline, _jit_compile:
        replaced.setdefault(function.__name__, getattr(module, function.__name__))
        setattr(module, function.__name__, function)
