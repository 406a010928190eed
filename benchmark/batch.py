"""Kernels per minute: fatwood.build_many from an empty store, and stock torch in a process pool. Prints JSON."""

import argparse
import json
import multiprocessing
import os
import statistics
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path
from typing import Any

import torch
from kernels import Kernel
from memory import resident_bytes, status
from run import describe_machine

CORES = len(os.sched_getaffinity(0))


def rate(count: int, seconds: float) -> dict[str, Any]:
    return {"kernels": count, "seconds": round(seconds, 1), "per_minute": round(60 * count / seconds, 2)}


def build_with_torch(kernel: Kernel) -> tuple[float, float]:
    from torch.utils.cpp_extension import load_inline

    began = time.monotonic()
    load_inline(**kernel.request())
    return began, time.monotonic()


def measure_torch(count: int) -> dict[str, Any]:
    """From the start of the first build to the end of the last, so that the workers' imports do not count."""
    with multiprocessing.get_context("spawn").Pool(CORES) as pool:
        starts, ends = zip(*pool.map(build_with_torch, map(Kernel, range(count)), chunksize=1), strict=True)
    return rate(count, max(ends) - min(starts))


def measure_fatwood(count: int, report: Path) -> dict[str, Any]:
    import fatwood

    kernels = [Kernel(number) for number in range(count)]
    requests = [kernel.request() for kernel in kernels]
    samples = [resident_bytes(status("self"), "VmRSS")]
    done = threading.Event()

    def sample() -> None:
        while not done.wait(0.2):
            samples.append(resident_bytes(status("self"), "VmRSS"))

    threading.Thread(target=sample, daemon=True).start()
    began = time.monotonic()
    results = fatwood.build_many(requests)
    seconds = time.monotonic() - began
    done.set()

    for kernel, result in zip(kernels, results, strict=True):
        if isinstance(result, Exception):
            raise result
        kernel.check(torch, result.load())
    units = [unit for line in report.read_text().splitlines() for unit in json.loads(line)["units"]]
    steps: Counter[str] = Counter()
    for unit in units:
        for step in unit["steps"]:
            steps[f"{Path(unit['source']).name}: {step['name']}"] += step["seconds"]
    quarters = [samples[len(samples) * part // 4 : len(samples) * (part + 1) // 4] or samples for part in range(4)]
    return {
        **rate(count, seconds),
        "checked": "on the GPU" if torch.cuda.is_available() else "host code only",
        "modes": Counter(unit["mode"] for unit in units),
        "step_seconds_per_kernel": {name: round(total / count, 2) for name, total in steps.most_common()},
        "resident_mb_before": samples[0] >> 20,
        "resident_mb_median_by_quarter": [int(statistics.median(quarter)) >> 20 for quarter in quarters],
        "resident_mb_peak": max(samples) >> 20,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fatwood", type=int, default=6 * CORES, help="its number of kernels (default: 6 per core)")
    parser.add_argument("--torch", type=int, default=CORES, help="its number, or 0 (default: 1 per core)")
    options = parser.parse_args()
    if not torch.cuda.is_available():
        os.environ.setdefault("TORCH_CUDA_ARCH_LIST", "9.0")
    figures: dict[str, Any] = {"machine": describe_machine()}
    with tempfile.TemporaryDirectory(prefix="fatwood-benchmark-") as folder:
        os.environ.pop("FATWOOD_REMOTE", None)
        os.environ.update(FATWOOD_CACHE_DIR=f"{folder}/store", FATWOOD_REPORT=f"{folder}/report")
        os.environ.update(TORCH_EXTENSIONS_DIR=f"{folder}/ours", TORCH_NO_COMPILER_WRAPPER="1")
        if options.fatwood > 0:
            figures["fatwood"] = measure_fatwood(options.fatwood, Path(folder, "report"))
        os.environ["TORCH_EXTENSIONS_DIR"] = f"{folder}/stock"
        if options.torch > 0:
            figures["torch"] = measure_torch(options.torch)
    if options.fatwood > 0 and options.torch > 0:
        figures["ratio"] = round(figures["fatwood"]["per_minute"] / figures["torch"]["per_minute"], 1)
    print(json.dumps(figures, indent=1))


if __name__ == "__main__":
    main()
