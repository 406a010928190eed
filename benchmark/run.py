"""Times stock torch and fatwood on the same extensions, and checks what they build. See docs/benchmark.md."""

import argparse
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from memory import run_watching_descendants
from workloads import GATE_KERNEL

Load = dict[str, Any]  # what one_load.py measured, and fatwood's report of it
Row = dict[str, Any]


def median(loads: list[Load]) -> Load:
    """The middle load, or the slower of the middle two, with the times of all."""
    middle = sorted(loads, key=lambda load: load["seconds"])[len(loads) // 2]
    return {**middle, "all_seconds": [load["seconds"] for load in loads]}


class Sandbox:
    """A build folder and a store, both empty at first. Every load in it is a new process."""

    def __init__(self, builder: str, parent: Path) -> None:
        self.builder = builder
        self.folder = Path(tempfile.mkdtemp(dir=parent))

    def load(self, workload: str) -> Load:
        result, report = self.folder / "result.json", self.folder / "report.jsonl"
        environment = {
            **os.environ,
            "FATWOOD_CACHE_DIR": str(self.folder / "store"),
            "FATWOOD_REPORT": str(report),
            "TORCH_EXTENSIONS_DIR": str(self.folder / "extensions"),
            "TORCH_NO_COMPILER_WRAPPER": "1",
        }
        command = [sys.executable, str(Path(__file__).with_name("one_load.py")), self.builder, workload, str(result)]
        peak, largest = run_watching_descendants(command, environment)
        load: Load = {**json.loads(result.read_text()), "largest_child_bytes": peak, "largest_child": largest}
        if report.exists():
            load["report"] = json.loads(report.read_text().splitlines()[-1])
        print(f"{self.builder}: {workload} in {load['seconds']:.3f} s, {load['outcome']}", file=sys.stderr, flush=True)
        return load


class Side:
    """One builder's measurements. Each is made when first asked for, after those whose results it builds on."""

    def __init__(self, builder: str, parent: Path, repeats: int) -> None:
        self.builder, self.parent, self.repeats = builder, parent, repeats
        # Stock torch shares nothing between extensions, so an earlier one would only cost time.
        self.has_store = builder == "fatwood"

    def sandboxes_that_saw(self, workload: str | None) -> list[Sandbox]:
        sandboxes = [Sandbox(self.builder, self.parent) for _ in range(self.repeats)]
        if workload and self.has_store:
            for sandbox in sandboxes:
                sandbox.load(workload)
        return sandboxes

    @cached_property
    def first_builds(self) -> list[tuple[Sandbox, Load]]:
        return [(sandbox, sandbox.load("gate")) for sandbox in self.sandboxes_that_saw(None)]

    @cached_property
    def empty(self) -> Load:
        return median([load for _, load in self.first_builds])

    @cached_property
    def new(self) -> Load:
        if not self.has_store:
            return self.empty
        return median([sandbox.load("gate") for sandbox in self.sandboxes_that_saw("row-sums")])

    @cached_property
    def unchanged(self) -> Load:
        sandbox, _ = self.first_builds[0]
        return median([sandbox.load("gate") for _ in range(5)])

    @cached_property
    def edit(self) -> Load:
        return median([sandbox.load("gate-edited") for sandbox, _ in self.first_builds])

    @cached_property
    def mistake(self) -> Load:
        return median([sandbox.load("gate-mistaken") for sandbox, _ in self.first_builds])

    @cached_property
    def cpp(self) -> Load:
        return median([sandbox.load("running-maximum") for sandbox in self.sandboxes_that_saw("clipped-total")])


def seconds(load: Load) -> float:
    return float(load["seconds"])


def seconds_with_import(load: Load) -> float:
    return float(load["import_seconds"] + load["seconds"])


def peak_gigabytes(load: Load) -> float:
    return float(max(load["largest_child_bytes"], load["own_growth_bytes"]) / 1e9)


# Title, the Side's measurement, the figure to take from it, and its unit. The unchanged loads come before any edit.
CASES: dict[str, tuple[str, str, Callable[[Load], float], str]] = {
    "new": ("a new kernel; the store has seen another", "new", seconds, "s"),
    "empty": ("a new kernel; empty store", "empty", seconds, "s"),
    "memory": ("peak memory of any one step", "empty", peak_gigabytes, "GB"),
    "unchanged": ("an unchanged load in a new process", "unchanged", seconds, "s"),
    "import": ("import plus an unchanged load", "unchanged", seconds_with_import, "s"),
    "edit": ("an edit to the kernel's body", "edit", seconds, "s"),
    "mistake": ("a mistake, until its error", "mistake", seconds, "s"),
    "cpp": ("a new C++ extension; the store has seen another", "cpp", seconds, "s"),
}


def measure(case: str, sides: dict[str, Side]) -> Row:
    title, measurement, figure, unit = CASES[case]
    loads = {name: getattr(side, measurement) for name, side in sides.items()}
    row: Row = {"case": case, "title": title, "unit": unit, "loads": loads}
    row.update({name: figure(load) for name, load in loads.items()})
    if len(sides) == 2:
        row["ratio"] = row["torch"] / row["fatwood"]
    if ours := loads.get("fatwood"):
        modes = "+".join(unit["mode"] for unit in ours["report"]["units"])
        row["notes"] = [modes, ours["outcome"], "" if ours["started_processes"] else "no process started"]
    return row


def measure_floor(folder: Path) -> Row:
    from torch.utils.cpp_extension import CUDA_HOME, _get_cuda_arch_flags

    (folder / "bare.cu").write_text(GATE_KERNEL)
    nvcc = f"{CUDA_HOME}/bin/nvcc" if CUDA_HOME else f"{torch.__path__[0]}/../nvidia/cu13/bin/nvcc"
    started = time.perf_counter()
    subprocess.run([nvcc, *_get_cuda_arch_flags(), "-c", "bare.cu"], cwd=folder, check=True)
    elapsed = time.perf_counter() - started
    return {"case": "floor", "title": "nvcc on the bare kernel", "unit": "s", "nvcc": elapsed}


def describe_machine() -> dict[str, Any]:
    def version_line(tool: str, index: int) -> str | None:
        path = shutil.which(tool)
        return subprocess.check_output([path, "--version"], text=True).splitlines()[index] if path else None

    return {
        "cores": len(os.sched_getaffinity(0)),
        "gpu": torch.cuda.get_device_name() if torch.cuda.is_available() else None,
        "python": platform.python_version(),
        "torch": torch.__version__,
        "c++": version_line("c++", 0),
        "nvcc": version_line("nvcc", -1),
    }


def print_table(rows: list[Row]) -> None:
    print("| case | torch | fatwood | ratio | fatwood's build |\n|---|---|---|---|---|")
    for row in rows:
        figures = [f"{row[side]:.3g} {row['unit']}" if side in row else "" for side in ("torch", "fatwood")]
        ratio = f"{row['ratio']:.1f}x" if "ratio" in row else ""
        notes = f"the floor: {row['nvcc']:.3g} s" if "nvcc" in row else ", ".join(filter(None, row.get("notes", [])))
        print("|", " | ".join([row["title"], *figures, ratio, notes]), "|")


def parse_options() -> argparse.Namespace:
    cases = [*CASES, "floor"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=cases, default=cases)
    parser.add_argument("--sides", nargs="+", choices=["fatwood", "torch"], default=["fatwood", "torch"])
    parser.add_argument("--repeats", type=int, default=3, help="of fatwood's builds; torch's run once (default: 3)")
    parser.add_argument("--json", type=Path, help="write every measurement here, after each case")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    return options


def main() -> None:
    options = parse_options()
    if not torch.cuda.is_available():
        os.environ.setdefault("TORCH_CUDA_ARCH_LIST", "9.0")
    machine = describe_machine()
    print(json.dumps(machine), flush=True)

    rows: list[Row] = []
    with tempfile.TemporaryDirectory(prefix="fatwood-benchmark-") as temporary:
        folder = Path(temporary)
        known = {
            "fatwood": Side("fatwood", folder, options.repeats),
            "torch": Side("torch.utils.cpp_extension", folder, 1),
        }
        sides = {name: known[name] for name in options.sides}
        try:
            for case in filter(options.cases.__contains__, [*CASES, "floor"]):
                rows.append(measure_floor(folder) if case == "floor" else measure(case, sides))
                if options.json:
                    options.json.write_text(json.dumps({"machine": machine, "rows": rows}, indent=1))
        finally:
            print_table(rows)


if __name__ == "__main__":
    main()
