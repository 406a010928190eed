"""Times fatwood and its peers on the same extensions, and checks what they build. See docs/evidence.md."""

import argparse
import json
import os
import platform
import queue
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import torch
from cases import CASES, Row, make_row
from lanes import LANES, Lane, Load, Sandbox, find_nvcc, lanes_for
from workloads import GATE_KERNEL

PEERS = ("torch", "ccache", "pch")


class Run:
    """Runs lanes, and collects their loads. A lane that fails costs only its own figures."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.loads: dict[tuple[str, str], list[Load]] = defaultdict(list)
        self.failures: list[str] = []

    def run_lane(self, side: str, lane: Lane) -> None:
        sandbox = Sandbox(side, self.folder)
        for build in lane:
            try:
                load = sandbox.run(build)
            except subprocess.CalledProcessError:
                self.failures.append(f"{side} failed on {build.workload}")
                return
            for measurement in build.measures:
                self.loads[side, measurement].append(load)

    def run_lanes(self, lanes: list[tuple[str, Lane]], places: list[list[int]]) -> None:
        """Runs as many at once as there are places. A place is the processors that a lane may use."""
        free: queue.SimpleQueue[list[int]] = queue.SimpleQueue()
        for place in places:
            free.put(place)

        def run_in_a_place(job: tuple[str, Lane]) -> None:
            place = free.get()
            try:
                os.sched_setaffinity(0, place)  # of this thread, and so of what it starts
                self.run_lane(*job)
            finally:
                free.put(place)

        with ThreadPoolExecutor(len(places)) as pool:
            list(pool.map(run_in_a_place, lanes))

    def row(self, case: str) -> Row:
        return make_row(case, {side: self.loads[side, CASES[case].measurement] for side in LANES})


def measure(run: Run, options: argparse.Namespace) -> None:
    def lanes_of(side: str) -> list[tuple[str, Lane]]:
        cases = [CASES[name] for name in options.cases if name in CASES and side in CASES[name].sides]
        lanes = lanes_for(side, {case.measurement for case in cases}) if side in options.sides else []
        return [(side, lane) for lane in lanes]

    ours = lanes_of("fatwood") * options.repeats
    # Those with a kernel take longest, so they start first.
    peers = sorted((job for side in PEERS for job in lanes_of(side)), key=lambda job: job[1][-1].measures == ("cpp",))
    processors = sorted(os.sched_getaffinity(0))
    if options.cores:
        starts = range(0, len(processors) - options.cores + 1, options.cores)
        run.run_lanes(peers + ours, [processors[start : start + options.cores] for start in starts][: options.lanes])
        return
    with ThreadPoolExecutor(2 if options.together else 1) as sides:
        places = [processors] * (options.lanes or max(1, len(processors) // 2))
        list(sides.map(run.run_lanes, [ours, peers], [[processors], places]))


def measure_floor(folder: Path) -> Row:
    from torch.utils.cpp_extension import _get_cuda_arch_flags

    (folder / "bare.cu").write_text(GATE_KERNEL + "auto instance = gate_kernel<float>;\n")
    command = [find_nvcc(), *_get_cuda_arch_flags(), "-c", "bare.cu"]
    started = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True)
    return {"case": "floor", "title": "nvcc on the bare kernel", "unit": "s", "nvcc": time.perf_counter() - started}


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
    print("| case | torch | with ccache | with use_pch | fatwood | torch / fatwood | fatwood's build |")
    print("|---" * 7 + "|")
    for row in rows:
        figures = [f"{row[side]:.3g} {row['unit']}" if side in row else "" for side in (*PEERS, "fatwood")]
        ratio = f"{row['ratio']:.1f}x" if "ratio" in row else ""
        notes = f"the floor: {row['nvcc']:.3g} s" if "nvcc" in row else ", ".join(filter(None, row.get("notes", [])))
        print("|", " | ".join([row["title"], *figures, ratio, notes]), "|")


def parse_options() -> argparse.Namespace:
    cases = [*CASES, "floor"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=cases, default=cases)
    parser.add_argument("--sides", nargs="+", choices=list(LANES), default=list(LANES))
    parser.add_argument("--repeats", type=int, default=1, help="of fatwood's builds; the peers' run once")
    parser.add_argument("--cores", type=int, help="give every build this many cores of its own")
    parser.add_argument("--lanes", type=int, help="the most builds side by side (default: as the cores allow)")
    parser.add_argument("--together", action="store_true", help="run the peers beside fatwood, under the same load")
    parser.add_argument("--json", type=Path, help="write every measurement here")
    options = parser.parse_args()
    if any(number is not None and number < 1 for number in (options.repeats, options.cores, options.lanes)):
        parser.error("--repeats, --cores and --lanes must be at least 1")
    if (options.cores or 0) > len(os.sched_getaffinity(0)):
        parser.error(f"--cores is more than the {len(os.sched_getaffinity(0))} that this process may use")
    if "ccache" in options.sides and not shutil.which("ccache"):
        print("ccache is not on PATH, so its column stays empty.", file=sys.stderr)
        options.sides.remove("ccache")
    return options


def main() -> None:
    options = parse_options()
    if not torch.cuda.is_available():
        os.environ.setdefault("TORCH_CUDA_ARCH_LIST", "9.0")
    machine = describe_machine() | ({"cores": options.cores} if options.cores else {})
    print(json.dumps(machine), flush=True)

    with tempfile.TemporaryDirectory(prefix="fatwood-benchmark-") as temporary:
        run = Run(Path(temporary))
        floor = [measure_floor(run.folder)] if "floor" in options.cases else []
        try:
            measure(run, options)
        finally:
            rows = [run.row(case) for case in CASES if case in options.cases] + floor
            print_table(rows)
            if options.json:
                options.json.write_text(json.dumps({"machine": machine, "rows": rows}, indent=1))
    if run.failures:
        sys.exit("\n".join(run.failures))


if __name__ == "__main__":
    main()
