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
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from workloads import GATE

BINDING = f"""{GATE.cpp}
torch::Tensor checked_gate(torch::Tensor x, torch::Tensor gate) {{
  TORCH_CHECK(x.sizes() == gate.sizes(), "the shapes differ");
  return apply_gate(x.contiguous(), gate.contiguous(), 1.0);
}}
"""

# The right text, and the wrong. Those in the binding come first, while the kernel's object is up to date.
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


def load(side: str, mistake: str) -> None:
    """Prints the seconds, and the lines that tell of an error in a source."""
    from torch.utils import cpp_extension

    import fatwood

    right, wrong = MISTAKES.get(mistake, ("", ""))
    in_binding = mistake.startswith("binding")
    cpp = BINDING.replace(right, wrong) if in_binding else BINDING
    cuda = GATE.cuda if in_binding else GATE.cuda.replace(right, wrong)
    load_inline = cpp_extension.load_inline if side == "torch" else fatwood.load_inline
    errors = []
    start = time.perf_counter()
    try:
        load_inline("gate", cpp, cuda, functions=["checked_gate"])
    except RuntimeError as error:
        errors = re.findall(r"(?:main\.cpp|cuda\.cu)[(:][\d:]+\)?: error.*", str(error))
    print(json.dumps([time.perf_counter() - start, errors]))


def measure(side: str, folder: Path) -> dict[str, tuple[float, list[str]]]:
    environment = {"TORCH_CUDA_ARCH_LIST": "9.0"} | os.environ | {"TORCH_NO_COMPILER_WRAPPER": "1"}
    environment |= {"FATWOOD_CACHE_DIR": str(folder / "store"), "TORCH_EXTENSIONS_DIR": str(folder)}

    def run(mistake: str) -> tuple[float, list[str]]:
        command = [sys.executable, __file__, "--load", side, mistake]
        seconds, errors = json.loads(subprocess.check_output(command, env=environment).splitlines()[-1])
        if bool(errors) != bool(mistake):
            sys.exit(f"{side} has the wrong verdict on {mistake or 'the right text'}")
        return seconds, errors

    run("")
    results: dict[str, tuple[float, list[str]]] = {}
    for mistake in MISTAKES:
        if results and not mistake.startswith("binding") and list(results)[-1].startswith("binding"):
            run("")
        results[mistake] = run(mistake)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--load", nargs=2, help=argparse.SUPPRESS)
    parser.add_argument("--together", action="store_true", help="run torch beside fatwood, under the same load")
    options = parser.parse_args()
    if options.load:
        load(*options.load)
        return
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2 if options.together else 1) as sides:
        ours, theirs = sides.map(lambda side: measure(side, Path(folder, side)), ("fatwood", "torch"))
    ratios = []
    for mistake, (seconds, errors) in ours.items():
        stock_seconds, stock_errors = theirs[mistake]
        ratios.append(stock_seconds / seconds)
        wording = "the same errors" if errors == stock_errors else f"{errors} for {stock_errors}"
        print(
            f"{mistake:31} {seconds:5.2f} s, torch {stock_seconds:5.1f} s, {ratios[-1]:4.1f} times as fast, {wording}"
        )
    print(f"median {statistics.median(ratios):.1f}, least {min(ratios):.1f}")


if __name__ == "__main__":
    main()
