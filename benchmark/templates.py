"""Times builds and edits of a file with 192 instantiations of one kernel. See docs/evidence.md."""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import template_workload as workload

# Each side's variables, and its edits after the build from an empty store.
SIDES: dict[str, tuple[dict[str, str], list[str]]] = {
    "fatwood": ({}, ["kernel", "host", "template"]),
    "lazy": ({"FATWOOD_LAZY": "1"}, ["template"]),
    "unsplit": ({"FATWOOD_SPLIT": "0"}, []),
    # Any edit has it compile the whole file.
    "torch": ({"TORCH_NO_COMPILER_WRAPPER": "1"}, ["template"]),
}


def processor_seconds() -> float:
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def time_one_load(side: str, edits: list[str]) -> None:
    """Prints the seconds and the processor's seconds up to the first right result."""
    import torch
    from torch.utils import cpp_extension

    import fatwood

    has_gpu = torch.cuda.is_available()
    if has_gpu:
        torch.zeros(1, device="cuda")
        # Its first comparison imports much of torch.
        torch.testing.assert_close(torch.ones(1), torch.ones(1))
    load_inline = cpp_extension.load_inline if side == "torch" else fatwood.load_inline
    start, before = time.perf_counter(), processor_seconds()
    module = load_inline("templates", workload.DECLARATIONS, workload.source_after(edits), functions=workload.FUNCTIONS)
    if has_gpu:
        workload.check(torch, module, edits, every_kernel=False)
    print(json.dumps([time.perf_counter() - start, processor_seconds() - before, has_gpu]))
    if has_gpu and side != "lazy":
        workload.check(torch, module, edits, every_kernel=True)


def measure(side: str, folder: Path) -> dict[str, tuple[float, float, bool]]:
    variables, edits = SIDES[side]
    places = {"FATWOOD_CACHE_DIR": str(folder / "store"), "TORCH_EXTENSIONS_DIR": str(folder / "extensions")}
    environment = {"TORCH_CUDA_ARCH_LIST": "9.0"} | os.environ | places | variables
    times = {}
    for count, case in enumerate(["empty", *edits]):
        command = [sys.executable, __file__, "--one-load", side, *edits[:count]]
        printed = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True, text=True).stdout
        times[case] = json.loads(printed.splitlines()[-1])
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sides", nargs="+", choices=list(SIDES), default=list(SIDES))
    parser.add_argument("--one-load", nargs="+", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.one_load:
        time_one_load(options.one_load[0], options.one_load[1:])
        return
    with tempfile.TemporaryDirectory() as folder:
        results = {side: measure(side, Path(folder, side)) for side in options.sides}
    for side, times in results.items():
        for case, (seconds, processor, ran) in times.items():
            stock = results.get("torch", {}).get("empty" if case == "empty" else "template")
            ratio = f", {stock[0] / seconds:.1f} times as fast as torch" if stock and side != "torch" else ""
            remark = "" if ran else ", not run for want of a GPU"
            print(f"{side:8} {case:9} {seconds:7.2f} s, {processor:6.1f} processor seconds{ratio}{remark}")


if __name__ == "__main__":
    main()
