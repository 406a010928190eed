import io
import json
import os
import sys

import pytest
from support import load_answer, run, wrap_tool


@pytest.fixture
def slow_compiler(monkeypatch):
    monkeypatch.setenv("CXX", wrap_tool("c++", 'case " $* " in *" -c "*) sleep 0.8; esac'))


def what_is_left(output):
    line = ""
    for piece in output.split("\r"):
        line = piece + line[len(piece) :]
    return line.strip()


def test_a_terminal_shows_one_line_that_is_erased(name, slow_compiler, monkeypatch):
    screen, terminal = os.openpty()
    with open(terminal, "w") as stream, open(screen, "rb", buffering=0) as shown:
        monkeypatch.setattr(sys, "stderr", stream)
        load_answer(name, 1)
        print("$", end="", file=stream, flush=True)
        output = ""
        while not output.endswith("$"):
            output += shown.read(4096).decode()
    assert f"\rfatwood: building {name}, " in output
    assert "0/1 files: compile" in output
    assert what_is_left(output) == "$"


def test_a_notebook_shows_it_too_and_a_failure_erases_it(name, slow_compiler, monkeypatch):
    cell = type("OutStream", (io.StringIO,), {"__module__": "ipykernel.iostream"})()
    monkeypatch.setattr(sys, "stdout", cell)
    with pytest.raises(RuntimeError):
        load_answer(name, "no_such_name")
    assert "0/1 files: compile" in cell.getvalue()
    assert what_is_left(cell.getvalue()) == ""


def test_a_log_gets_nothing_and_the_trace_has_the_steps(name, slow_compiler, capfd):
    load_answer(name, 2)
    assert capfd.readouterr() == ("", "")
    events = json.loads(run("fatwood", "explain", name, "--trace").stdout)["traceEvents"]
    assert events[0]["args"]["name"].endswith("main.cpp (sliced)")
    steps = {event["name"]: event for event in events if event["ph"] == "X"}
    assert steps["compile"]["dur"] >= 800_000
    assert steps["link"]["ts"] >= steps["compile"]["ts"] + steps["compile"]["dur"]
