"""Lists of `load` and `load_inline` calls: one JSON object to a line, with `id`, `function` and `arguments`."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# In paths and flags it stands for the folder that the list is in, so that a list can move with its sources.
FOLDER_MARK = "@LIST@"
FUNCTIONS = ("load", "load_inline")
CODE_ARGUMENTS = ("cpp_sources", "cuda_sources", "sycl_sources", "functions")


@dataclass(frozen=True)
class Call:
    id: str
    function: str
    arguments: dict[str, Any]
    digest: str  # of the line, so that a result is not taken for that of an edited call


def _replace_in_paths(arguments: dict[str, Any], old: str, new: str) -> dict[str, Any]:
    def replace(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [replace(item) for item in value]
        return value.replace(old, new) if isinstance(value, str) else value

    return {key: value if key in CODE_ARGUMENTS else replace(value) for key, value in arguments.items()}


def _parse(line: bytes, default_id: str, folder: Path) -> Call:
    entry = json.loads(line)
    if not isinstance(entry, dict) or entry.get("function") not in FUNCTIONS:
        raise ValueError('"function" must be "load" or "load_inline"')
    if not isinstance(entry.get("arguments"), dict):
        raise ValueError('"arguments" must be an object of keyword arguments')
    digest = hashlib.sha256(json.dumps(entry, sort_keys=True).encode()).hexdigest()[:16]
    arguments = _replace_in_paths(entry["arguments"], FOLDER_MARK, str(folder))
    return Call(str(entry.get("id", default_id)), entry["function"], arguments, digest)


def read_calls(path: Path) -> list[Call]:
    """Raises ValueError, which names the line."""
    calls = []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        try:
            if line.strip():
                calls.append(_parse(line, f"{path.stem}:{number}", path.resolve().parent))
        except ValueError as error:
            raise ValueError(f"{path}, line {number}: {error}") from None
    return calls


def append_call(path: Path, call_id: str, function: str, arguments: dict[str, Any]) -> None:
    portable = _replace_in_paths(arguments, f"{path.resolve().parent}/", f"{FOLDER_MARK}/")
    with path.open("a") as file:
        print(json.dumps({"id": call_id, "function": function, "arguments": portable}), file=file)
