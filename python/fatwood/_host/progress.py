"""The line that shows a load's progress on a terminal or in a notebook, and is gone when the load ends."""

import os
import sys
from contextlib import suppress
from typing import TextIO

from fatwood._host.host import Host


def find_screen() -> tuple[TextIO, int] | None:
    """A stream that a person is watching, and its width."""
    if type(sys.stdout).__module__.startswith("ipykernel"):
        return sys.stdout, 120  # a notebook shows stderr as an error
    with suppress(AttributeError, OSError, ValueError):  # stderr may be None, closed, or not a file
        if sys.stderr.isatty():
            return sys.stderr, os.get_terminal_size(sys.stderr.fileno()).columns or 80
    return None


class HostWithProgress(Host):
    def __init__(self, name: str) -> None:
        self._name = name
        self._shown = 0

    def __enter__(self) -> "HostWithProgress":
        return self

    def __exit__(self, *exception: object) -> None:
        self._erase()

    def progress(self, line: str) -> None:
        self._rewrite(f"fatwood: building {self._name}, {line}")

    def notice(self, line: str) -> None:  # type: ignore[override]
        self._erase()
        super().notice(line)

    def _erase(self) -> None:
        if self._shown:
            self._rewrite("")

    def _rewrite(self, line: str) -> None:
        # Notebooks know the carriage return, and not the escapes that erase a line.
        if screen := find_screen():
            stream, width = screen
            line = line[: width - 1]
            with suppress(OSError):  # a terminal that has gone must not fail the build
                print(f"\r{line.ljust(self._shown)}", end="" if line else "\r", file=stream, flush=True)
            self._shown = len(line)
