"""The progress bar of a batch."""

import sys
import time
from contextlib import suppress

from fatwood._host.progress import find_screen

_WIDTH = 24


class Bar:
    """Rewrites one line on a terminal or in a notebook. If it is wanted in a log, it adds a line now and then."""

    def __init__(self, total: int, wanted: bool | None) -> None:
        self._screen = find_screen()
        self._shown = total > 0 and (self._screen is not None if wanted is None else wanted)
        self._total, self._ended, self._failed = total, 0, 0
        self._began = self._drawn = time.monotonic()
        self._length = 0

    def __enter__(self) -> "Bar":
        if self._screen:
            self._draw()
        return self

    def __exit__(self, *exception: object) -> None:
        self._draw(last=True)

    def advance(self, failed: bool) -> None:
        self._ended += 1
        self._failed += failed
        if self._ended < self._total and time.monotonic() - self._drawn > (0.1 if self._screen else 10):
            self._draw()

    def _draw(self, last: bool = False) -> None:
        if not self._shown:
            return
        self._drawn = time.monotonic()
        seconds = self._drawn - self._began
        filled = "#" * (_WIDTH * self._ended // self._total)
        line = f"fatwood: [{filled:<{_WIDTH}}] {self._ended}/{self._total}, {self._failed} failed, {seconds:.0f} s"
        if self._ended and not last:
            line += f", {seconds / self._ended * (self._total - self._ended):.0f} s left"
        with suppress(OSError):  # a terminal that has gone must not cost the results
            if self._screen:
                stream, width = self._screen
                print("\r" + line.ljust(self._length)[: width - 1], end="\n" if last else "", file=stream, flush=True)
            else:
                print(line, file=sys.stderr, flush=True)
        self._length = len(line)
