import io
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import before_compiling, load_answer, run

from fatwood._host.progress import HostWithProgress


@pytest.fixture
def watched_compiler(monkeypatch):
    """It waits until its step has been shown, or for a minute."""
    sign, show = Path("shown").absolute(), HostWithProgress.progress

    def show_and_tell(host, line):
        show(host, line)
        if "files: compile" in line:
            sign.touch()

    monkeypatch.setattr(HostWithProgress, "progress", show_and_tell)
    monkeypatch.setenv("SIGN", str(sign))
    monkeypatch.setenv("CXX", before_compiling('for _ in $(seq 600); do [ -e "$SIGN" ] && break; sleep 0.1; done'))


def read_to_prompt(screen):
    output = b""
    while not output.endswith(b"$"):
        output += screen.read(4096)
    return output.decode()


def what_is_left(output):
    line = ""
    for piece in output.split("\r"):
        line = piece + line[len(piece) :]
    return line.strip()


def test_a_terminal_shows_one_line_that_is_erased(name, watched_compiler, monkeypatch):
    screen, terminal = os.openpty()
    with open(screen, "rb", buffering=0) as shown, ThreadPoolExecutor() as reader, open(terminal, "w") as stream:
        monkeypatch.setattr(sys, "stderr", stream)
        reading = reader.submit(read_to_prompt, shown)  # a terminal that is full stops its writer
        load_answer(name, 1)
        print("$", end="", file=stream, flush=True)
        output = reading.result()
    assert f"\rfatwood: building {name}, " in output
    assert "0/1 files: compile" in output
    assert what_is_left(output) == "$"


def test_a_notebook_shows_it_too_and_a_failure_erases_it(name, watched_compiler, monkeypatch):
    cell = type("OutStream", (io.StringIO,), {"__module__": "ipykernel.iostream"})()
    monkeypatch.setattr(sys, "stdout", cell)
    with pytest.raises(RuntimeError):
        load_answer(name, "no_such_name")
    assert "0/1 files: compile" in cell.getvalue()
    assert what_is_left(cell.getvalue()) == ""


def test_a_log_gets_nothing_and_the_trace_has_the_steps(name, capfd, monkeypatch):
    monkeypatch.setenv("CXX", before_compiling("sleep 0.8"))
    load_answer(name, 2)
    assert capfd.readouterr() == ("", "")
    events = json.loads(run("fatwood", "explain", name, "--trace").stdout)["traceEvents"]
    assert events[0]["args"]["name"].endswith("main.cpp (sliced)")
    steps = {event["name"]: event for event in events if event["ph"] == "X"}
    assert steps["compile"]["dur"] >= 800_000
    assert steps["link"]["ts"] >= steps["compile"]["ts"] + steps["compile"]["dur"]
