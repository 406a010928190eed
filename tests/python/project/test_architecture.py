"""Dependencies point one way: down the tables of docs/architecture.md."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


def rows(page, heading):
    section = (ROOT / "docs" / page).read_text().split(f"## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"(?m)^\| `(\w+)` \|", section)


@pytest.mark.parametrize(
    ("folder", "top_down"),
    [
        ("", rows("architecture.md", "The parts")),
        ("frontend/", rows("architecture.md", "The front ends")),
        ("slicer/", rows("slicer.md", "The code")[::-1]),
    ],
)
def test_a_folder_includes_only_those_below_it(folder, top_down):
    assert sorted(top_down) == sorted(path.name for path in (ROOT / "src" / folder).iterdir() if path.is_dir())
    for position, part in enumerate(top_down):
        for file in (ROOT / "src" / folder / part).rglob("*.[ch]*"):
            used = set(re.findall(rf'#include "{folder}(\w+)/', file.read_text()))
            assert not used & set(top_down[:position]), file
