"""What `fatwood run` starts: `python SCRIPT ARGS` or `python -m MODULE ARGS`, after install()."""

import os
import runpy
import sys
from pathlib import Path

from fatwood._hooks.install import install


def main() -> None:
    """Runs under `python -c`, with that option's entry already taken out of sys.path."""
    install()
    as_module = sys.argv[1] == "-m"
    sys.argv = sys.argv[2:] if as_module else sys.argv[1:]
    target = sys.argv[0]
    if not getattr(sys.flags, "safe_path", False):
        sys.path.insert(0, os.getcwd() if as_module else os.path.dirname(os.path.realpath(target)))

    if as_module:
        runpy.run_module(target, run_name="__main__", alter_sys=True)
    else:
        _run_script(os.path.abspath(target))


def _run_script(path: str) -> None:
    # runpy would take the script's __main__ away at its last line, while its threads and exit hooks still need it.
    names = vars(sys.modules["__main__"])
    names.update(__file__=path, __cached__=None)
    exec(compile(Path(path).read_bytes(), path, "exec"), names)
