"""What a build may ask of the Python process that it runs in."""

import sys
import threading
import warnings

import fatwood._engine as engine
from fatwood._host.hipify import hipify
from fatwood._host.torch_facts import visible_amd_gpus, visible_gpus

# A remote that is down would otherwise be mentioned at every load.
_said: set[str] = set()


def report_failure(name: str, error: Exception) -> None:
    """Writes the report's line for a request that failed where the engine did not see it."""
    engine.report_failure(name.encode(errors="replace"), str(error).encode(errors="replace"))


def _is_ending_by_interrupt() -> bool:
    uncaught = getattr(sys, "last_value", None)
    return isinstance(uncaught, KeyboardInterrupt) and not threading.main_thread().is_alive()


class Host:
    visible_gpus = staticmethod(visible_gpus)
    visible_amd_gpus = staticmethod(visible_amd_gpus)
    hipify = staticmethod(hipify)

    @staticmethod
    def log(lines: str) -> None:
        print(lines.removesuffix("\n"), flush=True)

    @staticmethod
    def notice(line: str) -> None:
        if line not in _said:
            _said.add(line)
            print(f"fatwood: {line}", file=sys.stderr, flush=True)

    @staticmethod
    def do_later(chores: engine.Chores) -> None:
        """Python waits for such a thread when it ends, even in a child of multiprocessing, which skips atexit."""

        def work() -> None:
            for warning in chores.run(_is_ending_by_interrupt):
                Host.notice(warning)

        if threading.main_thread().is_alive():
            threading.Thread(target=work, name="fatwood chores", daemon=False).start()
        else:  # the interpreter is ending
            work()

    def progress(self, line: str) -> None:
        """Not shown, unless a subclass does."""

    @staticmethod
    def warn(message: str) -> None:
        """Warns at the line that called into this package."""
        frame, level = sys._getframe(), 1
        while frame.f_back and frame.f_globals.get("__name__", "").startswith("fatwood."):
            frame, level = frame.f_back, level + 1
        warnings.warn(message, stacklevel=level)
