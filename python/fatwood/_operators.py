"""Refuses a library that torch's dispatcher would refuse by ending the process."""

import os
import re
import signal
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from fatwood._engine import Extension
from fatwood._forks import after_fork

_BY_TRIAL = "a namespace or an operator (to judge by the crash of a trial load)"

_lock = threading.RLock()
# By extension, the words that its versions have passed to TORCH_LIBRARY and TORCH_LIBRARY_FRAGMENT.
_words_used: dict[str, set[str]] = {}


@after_fork
def _forget_lock() -> None:
    global _lock
    _lock = threading.RLock()


@contextmanager
def registering(name: str, extension: Extension) -> Iterator[None]:
    """Wraps the load of a library. Raises RuntimeError if it would define a namespace or an operator again."""
    if not extension.registrations.any:
        yield
        return
    with _lock:
        words = extension.registrations.libraries | extension.registrations.fragments
        used = _words_used.setdefault(name, set())
        suspects, operator = _repeated_operator(extension, words & used)
        repeated = _repeated_namespace(extension) or operator
        if not repeated and (suspects or extension.registrations.opaque) and _aborts_a_copy_of_this_process(extension):
            repeated = _BY_TRIAL
        if repeated:
            raise RuntimeError(
                f"Cannot load extension '{name}': it defines {repeated}, which this process already has, and torch "
                "cannot replace a TORCH_LIBRARY. Restart Python, or use another namespace. The namespace "
                "TORCH_EXTENSION_NAME is a new one for each version."
            )
        yield
        used |= words


def _aborts_a_copy_of_this_process(extension: Extension) -> bool:
    """For a library that does not show what it registers, only loading it can tell."""
    if not hasattr(os, "fork"):
        return False
    import ctypes
    import resource

    read_end, write_end = os.pipe()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # the child may deadlock, and then the alarm ends it
        child = os.fork()
    if child == 0:
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.signal(signal.SIGABRT, signal.SIG_DFL)
            signal.alarm(20)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            os.dup2(write_end, 1)
            os.dup2(write_end, 2)
            ctypes.CDLL(str(extension.loadable))
        finally:
            os._exit(0)
    os.close(write_end)
    with open(read_end, "rb") as pipe:
        output = pipe.read()
    crashed = -os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) in (signal.SIGABRT, signal.SIGSEGV)
    # torch does not always say why. An initialiser that uses the GPU may have failed only for being in a fork.
    return crashed and (b"Dispatcher" in output or not re.search(rb"(?i)CUDA.*(initiali|fork)", output))


def _repeated_namespace(extension: Extension) -> str | None:
    import torch

    for namespace in sorted(extension.registrations.libraries):
        try:
            torch._C._dispatch_library("DEF", namespace, "").reset()
        except RuntimeError:
            return f"the namespace '{namespace}'"
    return None


def _repeated_operator(extension: Extension, words_used_before: set[str]) -> tuple[bool, str | None]:
    """Whether the library may add to a namespace that exists, and an operator of that which is among its strings."""
    import torch

    fragments = extension.registrations.fragments
    if not fragments and not words_used_before:
        return False, None
    code = extension.loadable.read_bytes()
    operators: dict[str, list[str]] = {}
    for qualified in torch._C._dispatch_get_all_op_names():
        namespace, _, operator = qualified.partition("::")
        operators.setdefault(namespace, []).append(operator)

    suspects = fragments & operators.keys()
    if words_used_before - operators.keys():  # such a word is a macro, and its value is one of the strings
        suspects |= {namespace for namespace in operators if f"\0{namespace}\0".encode() in code}
    # A string may follow other constants directly, so a name can seem longer than it is. The trial load decides then.
    schemas = set(re.findall(rb"(?<![\w:.])([\w:.]+)\([^\0]*\) *->", code)) if suspects else set()
    for namespace in sorted(suspects):
        for operator in operators[namespace]:
            spellings = {operator.encode(), f"{namespace}::{operator}".encode()}
            # An operator whose schema is inferred leaves only its name, as does one that is merely implemented.
            named_again = namespace in words_used_before and f"\0{operator}\0".encode() in code
            if named_again or spellings & schemas:
                return True, f"the operator '{namespace}::{operator}'"
    return bool(suspects), None
