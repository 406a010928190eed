"""The rows of the table: which measurement each reads, and what it takes from it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from lanes import Load

Row = dict[str, Any]


def seconds(load: Load) -> float:
    return float(load["seconds"])


def seconds_with_import(load: Load) -> float:
    return float(load["import_seconds"] + load["seconds"])


def compile_seconds(load: Load) -> float:
    return float(load["compile_seconds"])


def peak_gigabytes(load: Load) -> float:
    return float(max(load["largest_child_bytes"], load["own_growth_bytes"]) / 1e9)


def engine_percentage(load: Load) -> float:
    """Of the load's time, that in which no step with a tool was under way."""
    report = load["reports"][-1]
    steps = [step for part in [report, *report["units"]] for step in part["steps"] if step["peak_memory"]]
    busy = reached = 0.0
    for start, end in sorted((step["start"], step["start"] + step["seconds"]) for step in steps):
        busy += max(0, end - max(start, reached))
        reached = max(reached, end)
    return 100 * (1 - busy / seconds(load))


class Case(NamedTuple):
    title: str
    measurement: str
    figure: Callable[[Load], float] = seconds
    unit: str = "s"
    sides: tuple[str, ...] = ("fatwood", "torch", "ccache", "pch")


CASES = {
    "new": Case("a new kernel; the store has seen two others", "new"),
    "second": Case("a store's second kernel", "second", sides=("fatwood", "torch")),
    "empty": Case("a new kernel; empty store", "empty"),
    "edit": Case("an edit to the kernel's body", "edit"),
    "notebook": Case("an edit to the kernel's body, in the same process", "notebook", sides=("fatwood", "torch")),
    "cpp": Case("a new C++ extension; the store has seen others", "cpp"),
    "project": Case("a project of four files; empty store", "project"),
    "pip": Case("the compile steps of pip install; empty store", "pip", compile_seconds),
    "unchanged": Case("an unchanged load in a new process", "unchanged"),
    "import": Case("import plus an unchanged load", "unchanged", seconds_with_import),
    "memory": Case("peak memory of any one step", "empty", peak_gigabytes, "GB"),
    "engine": Case("the engine's share of a new kernel", "new", engine_percentage, "%", ("fatwood",)),
}


def make_row(name: str, loads_by_side: dict[str, list[Load]]) -> Row:
    """Takes each side's middle load, or the worse of the middle two."""
    case = CASES[name]
    row: Row = {"case": name, "title": case.title, "unit": case.unit, "loads": {}}
    for side, loads in loads_by_side.items():
        if loads and side in case.sides:
            middle = sorted(loads, key=case.figure)[len(loads) // 2]
            row[side] = case.figure(middle)
            row["loads"][side] = {**middle, "all_figures": [case.figure(load) for load in loads]}
    if ours := row["loads"].get("fatwood"):
        modes = "+".join(unit["mode"] for report in ours["reports"] for unit in report["units"])
        row["notes"] = [modes, ours["outcome"], "" if ours["started_processes"] else "no process started"]
        if "torch" in row:
            row["ratio"] = row["torch"] / row["fatwood"]
    return row
