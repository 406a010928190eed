"""torch's own builder, for the calls that fatwood hands over."""

import importlib
from collections.abc import Callable
from typing import Any

from fatwood._engine import is_disabled
from fatwood._host.secrets import hiding_secrets
from fatwood._host.torch_facts import CPP_EXTENSION, is_supported

# The functions that install() took out of torch's module, by name.
replaced: dict[str, Callable[..., Any]] = {}


def takes_every_call() -> bool:
    return is_disabled() or not is_supported()


def call(function: str, arguments: dict[str, Any]) -> Any:
    import inspect

    module = importlib.import_module(CPP_EXTENSION)
    # torch appends to the lists that it is given.
    copies = {key: list(value) if isinstance(value, list) else value for key, value in arguments.items()}
    original = replaced.get(function, getattr(module, function))
    # An old torch lacks some parameters, and refuses those that are in use.
    known = inspect.signature(original).parameters
    with hiding_secrets():
        return original(**{key: value for key, value in copies.items() if key in known or value})
