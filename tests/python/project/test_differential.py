import json
import sys
from pathlib import Path

import pytest
from support import module_source, run, wrap_tool, write

TOOLS = Path(__file__).parents[3] / "differential"


def run_list(path, *options):
    return run(sys.executable, TOOLS / "compare.py", path, "--results", "results.jsonl", "--jobs", "2", *options)


def outcomes():
    results = map(json.loads, Path("results.jsonl").read_text().strip().splitlines())
    return sorted((result["id"], result["outcome"], result["units"][0]["mode"]) for result in results)


@pytest.mark.thorough
def test_recorded_calls_are_compared_after_a_move_and_a_run_is_taken_up_again(monkeypatch):
    write("old/library/pick.h", "inline int pick(long) { return 1; }\ninline int pick(int) { return 2; }\nclass Cut;")
    write("old/good.cpp", module_source("pick(0L)", "#include <pick.h>"))
    write("old/changed.cpp", module_source("pick(0)", "#include <pick.h>"))
    write(
        "old/script.py",
        """import os
from torch.utils.cpp_extension import load, load_inline
for name in "good", "changed":
    load(name, f"old/{name}.cpp", [f"-isystem '{os.path.realpath('old/library')}'"], verbose=True).answer()
load_inline("broken", "no code", no_implicit_headers=True)
""",
    )
    assert run(sys.executable, TOOLS / "record.py", "old/list.jsonl", "old/script.py").returncode == 0
    Path("old").rename("new")
    # Takes an overload out of each slice.
    tamper = "for w; do case $w in *.restored/*.cpp) sed -i '/pick(int)/d' $w; esac; done"
    monkeypatch.setenv("CXX", wrap_tool("c++", tamper))

    assert run_list("new/list.jsonl", "--seconds", "0.01").returncode == 3
    # The stopped run may have finished some steps, and cached steps are not timed.
    monkeypatch.setenv("FATWOOD_CACHE_DIR", str(Path("store").absolute()))
    first = run_list("new/list.jsonl", "--only", "good")
    assert first.returncode == 0, first.stdout + first.stderr
    assert "s whole" in first.stdout
    second = run_list("new/list.jsonl")
    assert second.returncode == 1
    assert "refers to pick(int) in the whole build, and to pick(long) in the sliced" in second.stdout
    assert outcomes() == [
        ("script:broken", "fails both ways", "sliced"),
        ("script:changed", "different", "sliced"),
        ("script:good", "same", "sliced"),
    ]


def test_a_bad_line_is_named():
    write("list.jsonl", b'\xef\xbb\xbf{"function": "load", "arguments": {}}\r\n\r\n{"function": "build"}\r\n')
    result = run_list("list.jsonl")
    assert result.returncode == 2
    assert 'list.jsonl, line 3: "function" must be' in result.stderr
