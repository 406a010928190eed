"""Dependencies point one way, down the tables of docs/internals.md, and the list of variables is the only one."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


def section(page, heading):
    return re.split(r"\n#{2,3} ", (ROOT / "docs" / page).read_text().split(f"# {heading}\n")[1])[0]


def rows(heading):
    return re.findall(r"(?m)^\| `(\w+)` \|", section("internals.md", heading))


def uses(folder, prefix):
    """The folders under the prefix that a folder's files include or import."""
    pattern = r"(?:from|import) fatwood\.(\w+)\." if prefix is None else rf'#include "{prefix}(\w+)/'
    files = [file for file in folder.rglob("*") if file.suffix in (".h", ".cpp", ".py")]
    return {used for file in files for used in re.findall(pattern, file.read_text())}


@pytest.mark.parametrize(
    ("folder", "prefix", "heading"),
    [
        ("src", "", "The parts"),
        ("src/frontend", "frontend/", "The front ends"),
        ("src/engine", "engine/", "The engine"),
        ("src/slicer", "slicer/", "The slicer's folders"),
        ("python/fatwood", None, "The Python package"),
    ],
)
def test_a_folder_uses_only_those_below_it(folder, prefix, heading):
    top_down = rows(heading)
    present = [path.name for path in (ROOT / folder).iterdir() if path.is_dir() and path.name != "__pycache__"]
    assert sorted(top_down) == sorted(present)
    for position, part in enumerate(top_down):
        assert not uses(ROOT / folder / part, prefix) & set(top_down[:position]), part


def test_front_ends_and_the_engine_know_nothing_of_each_other():
    assert "engine" not in uses(ROOT / "src/frontend", "")
    assert not uses(ROOT / "src/engine", "") & {"frontend", "sdk"}


def known_variables():
    lists = re.findall(r'\{VariableKind::\w+,\s*"(.*?)"', (ROOT / "src/base/environment.cpp").read_text())
    return [name for names in lists for name in names.split()]


def test_the_manual_has_every_variable_and_no_other():
    cells = re.findall(r"(?m)^\| (`.*?) \|", section("usage.md", "Environment variables"))
    assert sorted(re.findall(r"`([^`=]+)[^`]*`", " ".join(cells))) == sorted(known_variables())


def test_the_code_reads_only_listed_variables():
    readers = r"variable|switch_value|tool_words|_flags|environment\.contains|environment\.find|environ\.get"
    read = rf"(?:{readers})\((?:[\w.]*environment_?, )?"
    files = [*(ROOT / "src").rglob("*.cpp"), *(ROOT / "python").rglob("*.py")]
    names = {name for file in files for name in re.findall(read + r'"([A-Z_]+)"', file.read_text())}
    assert len(names) > 30
    assert names <= set(known_variables())


def test_every_link_of_the_manual_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]:
        for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
            text = (page.parent / name if name else page).read_text()
            anchors = [
                re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", text.lower())
            ]
            assert not anchor or anchors.count(anchor) == 1, (page.name, name, anchor)
