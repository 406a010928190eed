"""Runs a Python script and appends its `load` and `load_inline` calls to a list. Nothing is built.

Each call returns a stand-in, so the script may fail once it uses the result. The calls made until then are kept.
"""

import argparse
import inspect
import os
import runpy
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

from calls import append_call
from torch.utils import cpp_extension

import fatwood

# The runner chooses these itself.
DROPPED = ("build_directory", "verbose")
PATHS = ("sources", "extra_include_paths")


def recorder(function: str, list_file: Path, script: str) -> Callable[..., Any]:
    signature = inspect.signature(getattr(fatwood, function))

    def record(*by_position: Any, **by_name: Any) -> Any:
        given = signature.bind(*by_position, **by_name).arguments
        arguments = {key: value for key, value in given.items() if key not in DROPPED and value is not None}
        for key in filter(arguments.__contains__, PATHS):
            paths = [arguments[key]] if isinstance(arguments[key], str | os.PathLike) else arguments[key]
            arguments[key] = [os.path.realpath(path) for path in paths]
        kind = "load_inline" if function == "load_inline" else "load"
        append_call(list_file, f"{Path(script).stem}:{arguments['name']}", kind, arguments)
        return MagicMock()

    return record


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("list", type=Path)
    parser.add_argument("script")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    for function in "load", "load_inline", "_jit_compile":
        record = recorder(function, options.list.absolute(), options.script)
        for module in cpp_extension, fatwood:
            setattr(module, function, record)
    sys.argv = [options.script, *options.arguments]
    sys.path[0] = os.path.dirname(os.path.realpath(options.script))
    runpy.run_path(options.script, run_name="__main__")


if __name__ == "__main__":
    main()
