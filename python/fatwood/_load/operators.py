"""Refuses a library that torch's dispatcher would refuse by ending the process."""

import re

from fatwood._engine import Extension, load_operators


def register_operators(name: str, extension: Extension) -> None:
    """Comes before the load of a library. Raises RuntimeError if it defines a namespace or an operator again."""
    if not extension.registrations.any:
        return
    # What shows beforehand leaves the library untouched, so that it can be loaded once the namespace is free.
    if namespace := _repeated_namespace(extension):
        raise _repetition(name, f"the namespace '{namespace}'")
    failure = load_operators(extension.loadable)
    if failure is None:
        return
    if operator := re.search(r"register an operator \(([\w:.]+).* multiple times", failure):
        raise _repetition(name, f"the operator '{operator[1]}'")
    if taken := re.search(r"single TORCH_LIBRARY can be used to register the namespace (\w+)", failure):
        raise _repetition(name, f"the namespace '{taken[1]}'")
    if failure.startswith("aoti_"):
        raise _repetition(name, "a schema that is not valid, or a namespace or an operator")
    complaint = failure.partition("\nException raised from")[0]
    raise RuntimeError(f"Cannot load extension '{name}', as its static initialisers fail: {complaint}")


def _repetition(name: str, repeated: str) -> RuntimeError:
    return RuntimeError(
        f"Cannot load extension '{name}': it defines {repeated}, which this process already has, and torch cannot "
        "replace a TORCH_LIBRARY. Restart Python, or use another namespace. The namespace TORCH_EXTENSION_NAME is a "
        "new one for each version."
    )


def _repeated_namespace(extension: Extension) -> str | None:
    import torch

    for namespace in sorted(extension.registrations.libraries):
        try:
            torch._C._dispatch_library("DEF", namespace, "").reset()
        except RuntimeError:
            return namespace
    return None
