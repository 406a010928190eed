"""Times `fatwood build` and plain hipcc on a kernel that includes torch's tensor headers. See docs/evidence.md."""

import argparse
import json
import os
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from torch.utils import cpp_extension
from workloads import GATE_KERNEL, GATE_LAUNCHER

# Any torch will do, for these headers are the same in all its builds.
HEADERS = "#include <torch/types.h>\n#include <hip/hip_runtime.h>\n"
SOURCE = HEADERS + GATE_KERNEL + GATE_LAUNCHER.replace(", 0, at::cuda::getCurrentCUDAStream()", "")


def timed(command: list[str], store: Path) -> tuple[float, float]:
    """The seconds that pass, and the processor's seconds."""
    variables = {"FATWOOD_CACHE_DIR": str(store), "FATWOOD_REPORT": str(store.with_suffix(".jsonl"))}
    start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, env=os.environ | variables)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - start, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def fat_binary(path: Path) -> bytes:
    section = path.with_suffix(".hipfb")
    subprocess.run(["objcopy", "-O", "binary", "--only-section=.hip_fatbin", path, section], check=True)
    return section.read_bytes()


def measure_round(folder: Path, hipcc: list[str], flags: list[str]) -> dict[str, tuple[float, float]]:
    source, ours, plain, store = folder / "gate.hip", folder / "ours.o", folder / "plain.o", folder / "store"
    build = ["fatwood", "build", str(source), "-o", str(ours), f"--cuda-cflags={shlex.join(flags)}"]
    source.write_text(SOURCE)
    times = {"fatwood, empty store": timed(build, store)}
    # Other names and other code, so that only the saved headers are of use.
    source.write_text(SOURCE.replace("gate", "sieve").replace("1.0f", "2.0f"))
    times["fatwood, new kernel"] = timed(build, store)
    times["hipcc"] = timed([*hipcc, "-O3", "-fPIC", *flags, "-c", str(source), "-o", str(plain)], store)
    modes = [json.loads(line)["units"][0]["mode"] for line in store.with_suffix(".jsonl").read_text().splitlines()]
    if modes != ["sliced", "sliced"] or fat_binary(ours) != fat_binary(plain):
        sys.exit(f"The device code differs from hipcc's, or was not sliced: {modes}")
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arch", default="gfx90a", help="architectures, with commas between")
    parser.add_argument("--hipcc", default="hipcc", help="the command for the compiler that fatwood finds")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    flags = [word for folder in cpp_extension.include_paths() for word in ("-isystem", folder)]
    flags += [*cpp_extension.COMMON_HIP_FLAGS, *cpp_extension.COMMON_HIPCC_FLAGS, "-std=c++17"]
    # Each side would make up an identifier of its own, which some releases put into the code object.
    flags += ["-cuid=gate", *(f"--offload-arch={name}" for name in options.arch.split(","))]

    rounds = defaultdict(list)
    for _ in range(options.rounds):
        with tempfile.TemporaryDirectory() as folder:
            for side, seconds in measure_round(Path(folder), shlex.split(options.hipcc), flags).items():
                rounds[side].append(seconds)
    medians = {side: [statistics.median(column) for column in zip(*rows, strict=True)] for side, rows in rounds.items()}
    peer_wall, peer_processor = medians["hipcc"]
    print("| build | seconds | hipcc's over these | processor seconds | hipcc's over these |\n|---|---|---|---|---|")
    for side, (wall, processor) in medians.items():
        print(f"| {side} | {wall:.1f} | {peer_wall / wall:.1f} | {processor:.1f} | {peer_processor / processor:.1f} |")
    print("The fat binaries are equal, byte for byte.")


if __name__ == "__main__":
    main()
