"""Puts fatwood's functions in the place of torch's."""

import importlib.util
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from fatwood._api import _jit_compile, load, load_inline
from fatwood._stock import replaced
from fatwood._torch import CPP_EXTENSION, imported_cpp_extension


def install() -> None:
    """Makes torch's `load`, `load_inline` and `_jit_compile` build through fatwood, for the rest of this process.

    It imports nothing, so code that sets variables before it imports torch keeps working. Calling it again is harmless.
    """
    if module := imported_cpp_extension():
        _patch(module)
    elif not any(isinstance(finder, _PatchOnImport) for finder in sys.meta_path):
        sys.meta_path.insert(0, _PatchOnImport())


def _patch(module: ModuleType) -> None:
    # torch's own load and load_inline look _jit_compile up at each call, so those who hold them already gain too.
    for function in load, load_inline, _jit_compile:
        replaced.setdefault(function.__name__, getattr(module, function.__name__))
        setattr(module, function.__name__, function)


class _PatchOnImport:
    def __init__(self) -> None:
        self._asking_others = False

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != CPP_EXTENSION or self._asking_others:
            return None
        self._asking_others = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._asking_others = False
        if spec is not None and not isinstance(spec.loader, _PatchingLoader):
            spec.loader = _PatchingLoader(spec.loader)  # type: ignore[assignment]
        return spec


class _PatchingLoader:
    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self._loader.exec_module(module)
        _patch(module)
