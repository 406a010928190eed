"""One call, built in processes of its own, and what came of it."""

import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

from calls import Call

Result = dict[str, Any]

# Whoever started the runner may have had it ignore SIGINT, which is how a build is told to stop its compilers.
PROGRAM = """
import json, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
import fatwood
with open(sys.argv[2]) as arguments:
    getattr(fatwood, sys.argv[1])(**json.load(arguments))
"""
VERIFY_PREFIX = "verify "
WHOLE_STEP = "verify compile whole"
SECONDS_TO_STOP = 10


class StoppedError(Exception):
    """The run ended before this call did."""


def _wait(process: subprocess.Popen[bytes], stop: threading.Event) -> None:
    while process.poll() is None and not stop.wait(0.05):
        pass
    if process.poll() is None:
        process.send_signal(signal.SIGINT)
        try:
            process.wait(SECONDS_TO_STOP)
        except subprocess.TimeoutExpired:
            process.kill()
        raise StoppedError


def _load(call: Call, folder: Path, stop: threading.Event, **switches: str) -> tuple[str, list[Result]]:
    """Returns the error, which is empty if the call built and loaded, and the report of each file."""
    if stop.is_set():
        raise StoppedError
    arguments, report, log = folder / "arguments.json", folder / "report.jsonl", folder / "log.txt"
    arguments.write_text(json.dumps({**call.arguments, "build_directory": str(folder)}))
    report.write_text("")
    environment = {**os.environ, "FATWOOD_DISABLE": "0", "FATWOOD_REPORT": str(report), **switches}
    command = [sys.executable, "-c", PROGRAM, call.function, str(arguments)]
    # In a session of its own, so that Ctrl-C reaches it only by way of `stop` and is not taken for its failure.
    with (
        log.open("wb") as output,
        subprocess.Popen(
            command, cwd=folder, env=environment, stdout=output, stderr=output, start_new_session=True
        ) as process,
    ):
        _wait(process, stop)
    line = json.loads(report.read_text() or "{}")
    error = line.get("error") or log.read_text(errors="replace")[-4000:] or f"status {process.returncode}"
    return error if process.returncode else "", line.get("units", [])


def _summarise(unit: Result) -> Result:
    """Times are sums over steps. They are None if a step of the sliced build came from the store."""
    own = [step for step in unit["steps"] if not step["name"].startswith(VERIFY_PREFIX)]
    sliced = sum(step["seconds"] for step in own)
    whole = next((step["seconds"] for step in unit["steps"] if step["name"] == WHOLE_STEP), None)
    timed = whole is not None and not any(step["cached"] for step in own)
    kept = {key: unit[key] for key in ("source", "mode", "reason", "verdict", "tokens", "kept_tokens")}
    return {**kept, "sliced_seconds": sliced if timed else None, "whole_seconds": whole if timed else None}


def attempt(call: Call, work: Path, stop: threading.Event) -> Result:
    """Raises StoppedError."""
    # The path gets into the code through __FILE__, so it must stay the same for stored whole builds to serve again.
    folder = work / call.digest
    folder.mkdir(parents=True, exist_ok=True)
    error, units = _load(call, folder, stop, FATWOOD_VERIFY="1", FATWOOD_SLICE="1")
    if any(unit["verdict"] == "different" for unit in units):
        outcome = "different"
    elif error:
        plain_error, _ = _load(call, folder, stop, FATWOOD_VERIFY="0", FATWOOD_SLICE="0")
        outcome = "fails both ways" if plain_error else "fails only sliced"
    else:
        outcome = "same" if any(unit["verdict"] for unit in units) else "not sliced"
    return {
        "id": call.id,
        "digest": call.digest,
        "outcome": outcome,
        "error": error,
        "units": [*map(_summarise, units)],
    }
