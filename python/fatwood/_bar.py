"""The progress bar of a batch."""

import time
from typing import TextIO

_WIDTH = 24


class Bar:
    """Rewrites one line on a terminal. In a log it adds a line now and then."""

    def __init__(self, total: int, stream: TextIO | None) -> None:
        self._total, self._stream = total, stream if total else None
        self._rewrites = self._stream is not None and self._stream.isatty()
        self._ended = self._failed = 0
        self._began = self._drawn = time.monotonic()

    def __enter__(self) -> "Bar":
        if self._rewrites:
            self._draw()
        return self

    def __exit__(self, *exception: object) -> None:
        self._draw(last=True)

    def advance(self, failed: bool) -> None:
        self._ended += 1
        self._failed += failed
        if self._ended < self._total and time.monotonic() - self._drawn > (0.1 if self._rewrites else 10):
            self._draw()

    def _draw(self, last: bool = False) -> None:
        if self._stream is None:
            return
        self._drawn = time.monotonic()
        seconds = self._drawn - self._began
        filled = "#" * (_WIDTH * self._ended // self._total)
        line = f"fatwood: [{filled:<{_WIDTH}}] {self._ended}/{self._total}, {self._failed} failed, {seconds:.0f} s"
        if self._ended and not last:
            line += f", {seconds / self._ended * (self._total - self._ended):.0f} s left"
        if self._rewrites:
            line = f"\r{line}\x1b[K"
        print(line, end="" if self._rewrites and not last else "\n", file=self._stream, flush=True)
