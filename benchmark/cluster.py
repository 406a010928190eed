"""Compiles one file with many kernels here, and then with a Ray cluster, and prints where the time went."""

import argparse
import json
import os
import subprocess
import sysconfig
import tempfile
import time
from collections import Counter
from pathlib import Path

import template_workload
from torch.utils import cpp_extension


def compile_and_print(folder: Path, way: str, variables: dict[str, str]) -> bytes:
    """Returns the object."""
    includes = [f"-isystem={path}" for path in (*cpp_extension.include_paths(), sysconfig.get_path("include"))]
    command = [
        "fatwood",
        "nvcc",
        *includes,
        *cpp_extension.COMMON_NVCC_FLAGS,
        "-std=c++20",
        "-arch=sm_90",
        "-c",
        "k.cu",
    ]
    report = folder / f"{way}.jsonl"
    environment = os.environ | variables | {"FATWOOD_CACHE_DIR": str(folder / way), "FATWOOD_REPORT": str(report)}
    start, before = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run(command, cwd=folder, env=environment, check=True)
    print(f"{way}: {time.perf_counter() - start:.1f} s, and {sum(os.times()[2:4]) - before:.1f} processor seconds here")
    counts: Counter[str] = Counter()
    seconds: Counter[str] = Counter()
    for step in json.loads(report.read_text())["units"][0]["steps"]:
        kind = step["name"].split()[0] + (" on Ray" if "on Ray" in step["name"] else "")
        counts[kind] += 1
        seconds[kind] += step["seconds"]
    for kind, count in counts.items():
        print(f"  {count:4} {kind:20} {seconds[kind]:6.1f} s")
    return (folder / "k.o").read_bytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("address", help="of a cluster whose workers are no children of this process")
    address = parser.parse_args().address
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "k.cu").write_text("#include <torch/types.h>\n" + template_workload.SOURCE)
        local = compile_and_print(folder, "local", {"FATWOOD_RAY_ADDRESS": ""})
        if compile_and_print(folder, "cluster", {"FATWOOD_RAY_ADDRESS": address}) != local:
            raise SystemExit("The objects differ.")
    print("The objects are equal.")


if __name__ == "__main__":
    main()
