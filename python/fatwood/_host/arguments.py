"""Loosely typed arguments as immutable values, so the caller's lists are never touched."""

import os
from collections.abc import Iterable

StrPath = str | os.PathLike[str]
Texts = str | Iterable[str] | None
Paths = StrPath | Iterable[StrPath] | None


def texts(argument: str, value: Texts) -> tuple[str, ...]:
    items = (value,) if isinstance(value, str) else tuple(value or ())
    for item in items:
        if not isinstance(item, str):
            raise TypeError(f"{argument} must hold strings, but has {item!r}")
    return items


def paths(value: Paths) -> tuple[str, ...]:
    items = (value,) if isinstance(value, str | os.PathLike) else value or ()
    return tuple(os.fsdecode(item) for item in items)
