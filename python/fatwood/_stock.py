"""torch's own builder, for the calls that fatwood hands over."""

import importlib
import os
from collections.abc import Callable
from typing import Any

from fatwood._torch import CPP_EXTENSION, is_supported

# The functions that install() took out of torch's module, by name.
replaced: dict[str, Callable[..., Any]] = {}


def is_disabled() -> bool:
    return os.environ.get("FATWOOD_DISABLE", "") not in ("", "0")


def takes_every_call() -> bool:
    return is_disabled() or not is_supported()


def call(function: str, arguments: dict[str, Any]) -> Any:
    module = importlib.import_module(CPP_EXTENSION)
    # torch appends to the lists that it is given.
    copies = {key: list(value) if isinstance(value, list) else value for key, value in arguments.items()}
    return replaced.get(function, getattr(module, function))(**copies)
