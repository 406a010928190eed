"""A quick run of the generator of programs. docs/development.md says how to make a long one."""

import json
import subprocess
import sys
from pathlib import Path

GENERATED = Path(__file__).parents[3] / "differential" / "generated.py"


def counts_of(*arguments):
    done = subprocess.run([sys.executable, GENERATED, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def test_programs_print_the_same_sliced_and_plain():
    counts = counts_of("--programs", "240")
    assert counts["same, sliced"] + counts.get("same, widened", 0) > 180


def test_launches_find_the_same_kernels_sliced_and_plain():
    counts = counts_of("--programs", "32", "--per-file", "8", "--compilers", "nvcc")
    assert counts.get("same, sliced", 0) + counts.get("same, widened", 0) >= 16
