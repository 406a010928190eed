"""torch's loosely typed arguments as immutable values, so the caller's lists are never touched."""

import os
from collections.abc import Iterable
from typing import NamedTuple

StrPath = str | os.PathLike[str]
Texts = str | Iterable[str] | None
Paths = StrPath | Iterable[StrPath] | None
Functions = str | list[str] | dict[str, str] | None


class Inline(NamedTuple):
    cpp_sources: tuple[str, ...]
    cuda_sources: tuple[str, ...]
    functions: tuple[tuple[str, str], ...] | None
    translate_errors: bool
    implicit_headers: bool


class Call(NamedTuple):
    name: str
    sources: tuple[str, ...]
    inline: Inline | None
    extra_cflags: tuple[str, ...]
    extra_cuda_cflags: tuple[str, ...]
    extra_ldflags: tuple[str, ...]
    extra_include_paths: tuple[str, ...]
    build_directory: str
    with_cuda: bool | None
    is_python_module: bool
    is_standalone: bool


def texts(argument: str, value: Texts) -> tuple[str, ...]:
    items = (value,) if isinstance(value, str) else tuple(value or ())
    for item in items:
        if not isinstance(item, str):
            raise TypeError(f"{argument} must hold strings, but has {item!r}")
    return items


def paths(value: Paths) -> tuple[str, ...]:
    items = (value,) if isinstance(value, str | os.PathLike) else value or ()
    return tuple(os.fsdecode(item) for item in items)


def docstrings(functions: Functions) -> tuple[tuple[str, str], ...] | None:
    if functions is None:
        return None
    if isinstance(functions, str | list):
        functions = {name: name for name in texts("functions", functions)}
    if not isinstance(functions, dict):
        raise ValueError(f"Expected 'functions' to be a list or dict, but was {type(functions)}")
    return tuple((str(name), str(docstring)) for name, docstring in functions.items())
