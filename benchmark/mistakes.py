"""Times ten everyday mistakes until their errors, with fatwood and with torch. See docs/evidence.md."""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from workloads import GATE

BINDING = f"""{GATE.cpp}
torch::Tensor checked_gate(torch::Tensor x, torch::Tensor gate) {{
  TORCH_CHECK(x.sizes() == gate.sizes(), "the shapes differ");
  return apply_gate(x.contiguous(), gate.contiguous(), 1.0);
}}
"""

# The right text, and the wrong.
MISTAKES = {
    "binding: a misspelt member": ("x.contiguous()", "x.contigous()"),
    "binding: an argument too few": (", 1.0);", ");"),
    "binding: a missing semicolon": ("1.0);", "1.0)"),
    "kernel: j for i": ("x[i]", "x[j]"),
    "kernel: no such overload": ("expf(-float(gate[i]))", "max(gate, 0.0f)"),
    "kernel: a missing parenthesis": ("(gate[i])));", "(gate[i]));"),
    "kernel: a host function": ("expf(-float(gate[i]))", "rand()"),
    "host: an argument too few": ("scale, count);", "count);"),
    "host: a tensor for a pointer": ("out.data_ptr<scalar_t>()", "out"),
    "host: a misspelt member": ("count = x.numel()", "count = x.nmuel()"),
}


KINDS = ("binding", "kernel", "host")
Results = dict[str, tuple[float, list[str]]]
OTHER = "another extension"


def load(side: str, mistake: str) -> None:
    """Prints the seconds, and the lines that tell of an error in a source."""
    from torch.utils import cpp_extension

    import fatwood

    right, wrong = MISTAKES.get(mistake, ("", ""))
    in_binding = mistake.startswith("binding")
    cpp = BINDING.replace(right, wrong) if in_binding else BINDING
    cuda = GATE.cuda if in_binding else GATE.cuda.replace(right, wrong)
    if mistake == OTHER:
        cpp, cuda = (text.replace("gate", "sieve") for text in (cpp, cuda))
    load_inline = cpp_extension.load_inline if side == "torch" else fatwood.load_inline
    name = "sieve" if mistake == OTHER else "gate"
    errors = []
    start = time.perf_counter()
    try:
        load_inline(name, cpp, cuda, functions=[f"checked_{name}"])
    except RuntimeError as error:
        errors = re.findall(r"(?:main\.cpp|cuda\.cu)[(:][\d:]+\)?: error.*", str(error))
    print(json.dumps([time.perf_counter() - start, errors]))


def measure(side: str, folder: Path, kinds: Sequence[str] = KINDS, *, is_used: bool = False) -> Results:
    """Each kind of mistake follows a right build, so that the other file is up to date."""
    environment = {"TORCH_CUDA_ARCH_LIST": "9.0"} | os.environ | {"TORCH_NO_COMPILER_WRAPPER": "1"}
    environment |= {"FATWOOD_CACHE_DIR": str(folder / "store"), "TORCH_EXTENSIONS_DIR": str(folder)}

    def run(mistake: str) -> tuple[float, list[str]]:
        command = [sys.executable, __file__, "--load", side, mistake]
        seconds, errors = json.loads(subprocess.check_output(command, env=environment).splitlines()[-1])
        if bool(errors) != (mistake in MISTAKES):
            sys.exit(f"{side} has the wrong verdict on {mistake or 'the right text'}")
        return seconds, errors

    if is_used:
        run(OTHER)
    results: Results = {}
    for kind in kinds:
        run("")
        results |= {mistake: run(mistake) for mistake in MISTAKES if mistake.startswith(kind)}
    return results


def measure_fatwood(folder: Path) -> dict[str, Results]:
    return {
        "a store's first extension": measure("fatwood", folder / "new"),
        "a store that has seen another": measure("fatwood", folder / "used", is_used=True),
    }


def report(ours: Results, theirs: Results) -> None:
    ratios = []
    for mistake, (seconds, errors) in ours.items():
        stock_seconds, stock_errors = theirs[mistake]
        ratios.append(stock_seconds / seconds)
        wording = "the same errors" if errors == stock_errors else f"{errors} for {stock_errors}"
        print(
            f"{mistake:31} {seconds:5.2f} s, torch {stock_seconds:5.1f} s, {ratios[-1]:4.1f} times as fast, {wording}"
        )
    print(f"median {statistics.median(ratios):.1f}, least {min(ratios):.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--load", nargs=2, help=argparse.SUPPRESS)
    parser.add_argument("--together", action="store_true", help="run torch beside fatwood, under the same load")
    options = parser.parse_args()
    if options.load:
        load(*options.load)
        return
    lanes = ThreadPoolExecutor(1 + len(KINDS) if options.together else 1)
    with tempfile.TemporaryDirectory() as folder, lanes:
        ours = lanes.submit(measure_fatwood, Path(folder))
        parts = lanes.map(lambda kind: measure("torch", Path(folder, kind), [kind]), KINDS)
        theirs = {mistake: result for part in parts for mistake, result in part.items()}
        for store, results in ours.result().items():
            print(store)
            report(results, theirs)


if __name__ == "__main__":
    main()
