"""What this process has loaded under each name.

A library cannot be unloaded, and pybind11 keeps one module per name, so other code under a loaded name is built as
`<name>_v1` and so on. Whether code is other is the engine's judgement, which covers headers, tools and environment.
"""

import importlib.util
import os
import sys
import threading
from importlib.machinery import ExtensionFileLoader
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from fatwood._engine import Extension, build, hint_for, versioned_name
from fatwood._host.forks import after_fork
from fatwood._host.host import Host
from fatwood._host.progress import HostWithProgress
from fatwood._host.torch_facts import WINDOWS, describe_install, take_version, versions_taken
from fatwood._load.call import Call
from fatwood._load.operators import register_operators


class Loaded(NamedTuple):
    call: Call
    extension: Extension
    module: ModuleType | None


class History:
    """One name's versions, oldest first. The lock is held from the choice of a version until it is loaded."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.loaded: list[Loaded] = []
        self.versions_used = 0
        self.namesakes: dict[Path, ModuleType] = {}  # by library; see load_built

    def reusable(self, call: Call) -> list[Loaded]:
        """The versions that may still answer the call, newest first."""
        # The dispatcher runs the kernels that were registered last, so a library that has been overridden is spent.
        registrars = [entry for entry in self.loaded if entry.extension.registrations.any]
        spent = {id(entry) for entry in registrars[:-1]}
        return [
            entry
            for entry in reversed(self.loaded)
            if id(entry) not in spent and entry.call._replace(build_directory=call.build_directory) == call
        ]


_histories: dict[str, History] = {}
# Across all names: somebody may call an extension `ops_v1` while `ops` reaches its second version.
_module_names: set[str] = set()


@after_fork
def _forget_locks() -> None:
    for history in _histories.values():
        history.lock = threading.RLock()


def build_and_load(call: Call, verbose: bool, again: bool = False) -> ModuleType | str:
    install = describe_install()
    history = _histories.setdefault(call.name, History())
    with history.lock:
        reusable = {entry.extension.version.module_name: entry for entry in history.reusable(call)}
        number = max(history.versions_used, versions_taken(call.name))
        while (unused_name := versioned_name(call.name, number)) in _module_names:
            number += 1
        versions = [entry.extension.version for entry in reusable.values()]
        with HostWithProgress(call.name) as host:
            extension = build(call, install, host, versions, unused_name, verbose, again)

        entry = reusable.get(extension.version.module_name)
        if entry is None:
            entry = Loaded(call, extension, _load(call, extension))
            history.loaded.append(entry)
            history.versions_used = number + 1
            _module_names.add(unused_name)
            take_version(call.name, number)
        if entry.module is None:
            return str(extension.visible)
        _register(entry.module, call.name, extension.version.module_name)
        return entry.module


def load_built(call: Call) -> ModuleType | str:
    """Loads what a batch has built under the call's own name.

    A batch often gives thousands of extensions one name, and a new version would be compiled anew. But a module is
    initialised by the last part of its name and remembered by the whole, so each can be imported as `<prefix>.<name>`.
    Operators' namespaces have no such way out.
    """
    history = _histories.setdefault(call.name, History())
    with history.lock:
        name_is_taken = call.name in _module_names or versions_taken(call.name)
        if name_is_taken and call.is_python_module and not history.reusable(call):
            extension = build(call, describe_install(), Host(), [], call.name, False, True)
            if not extension.registrations.any:
                if extension.loadable not in history.namesakes:
                    prefix = f"_fatwood{len(history.namesakes)}."
                    history.namesakes[extension.loadable] = _import(extension, prefix)
                return history.namesakes[extension.loadable]
        return build_and_load(call, False, again=True)


def _load(call: Call, extension: Extension) -> ModuleType | None:
    import torch

    if call.is_standalone:
        libraries = os.path.join(os.path.dirname(torch.__file__), "lib")
        if WINDOWS and libraries not in os.environ["PATH"].split(os.pathsep):  # a program has no run path there
            os.environ["PATH"] = libraries + os.pathsep + os.environ["PATH"]
        return None
    try:
        register_operators(call.name, extension)
        if call.is_python_module:
            return _import(extension)
        torch.ops.load_library(str(extension.loadable))
        return None
    except (ImportError, OSError) as error:
        # torch keeps the loader's own words in the cause.
        if hint := hint_for(f"{error}\n{error.__cause__}".encode(errors="replace")):
            raise type(error)(f"{error}\nhint: {hint}") from error
        raise


def _import(extension: Extension, prefix: str = "") -> ModuleType:
    name, path = prefix + extension.version.module_name, str(extension.loadable)
    loader = ExtensionFileLoader(name, path)
    spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    assert spec is not None  # there is always one when the loader is given
    module = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    module.__file__ = str(extension.visible)
    return module


def _register(module: ModuleType, *names: str) -> None:
    """Lets `import <name>` find the latest load, unless that would push out a module of another kind."""
    for name in names:
        present = sys.modules.get(name)
        if present is None or isinstance(getattr(present, "__loader__", None), ExtensionFileLoader):
            sys.modules[name] = module
