"""Keeps remotes' tokens from the compilers that others start for us."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from fatwood._engine import secret_variables

_lock = threading.Lock()
_hidden: dict[str, str] = {}
_users = 0


@contextmanager
def hiding_secrets() -> Iterator[None]:
    """torch, setuptools and FlashInfer take no environment, so the variables leave this process's for the while."""
    global _users
    with _lock:
        _users += 1
        _hidden.update({name: os.environ.pop(name) for name in set(secret_variables()) & os.environ.keys()})
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            while _hidden and not _users:
                os.environ.setdefault(*_hidden.popitem())
