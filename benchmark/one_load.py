"""One load in a fresh process: `one_load.py BUILDER WORKLOAD RESULT_FILE`. The harness sets the environment."""

import importlib
import json
import resource
import sys
import time
from pathlib import Path

import torch
from memory import peak_bytes, resident_bytes, status
from workloads import MISTAKE, WORKLOADS


def page_faults_of_children() -> int:
    """Grows whenever a child process, however brief, has run and been waited for."""
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt


def main(builder_name: str, workload_name: str, result_file: str) -> None:
    workload = WORKLOADS[workload_name]
    has_gpu = torch.cuda.is_available()
    if has_gpu:
        torch.cuda.init()  # any program that uses the kernel pays for this, with either builder
    own_before = resident_bytes(status("self"), "VmRSS")

    started = time.perf_counter()
    builder = importlib.import_module(builder_name)
    imported = time.perf_counter()
    faults_before = page_faults_of_children()
    module = None
    try:
        module = builder.load_inline(workload.name, workload.cpp, workload.cuda, functions=list(workload.functions))
    except RuntimeError as error:
        if workload.check or MISTAKE not in str(error):
            raise
    loaded = time.perf_counter()

    result = {
        "import_seconds": imported - started,
        "seconds": loaded - imported,
        "started_processes": page_faults_of_children() > faults_before,
        "own_growth_bytes": peak_bytes(status("self")) - own_before,
    }
    if workload.check is None:
        if module is not None:
            sys.exit(f"{builder_name} built a kernel that has a mistake")
        outcome = "error shown"
    elif workload.cuda and not has_gpu:
        outcome = "imported, not run"
    else:
        torch.manual_seed(0)
        workload.check(torch, module)
        outcome = "right"
    Path(result_file).write_text(json.dumps({**result, "outcome": outcome}))


if __name__ == "__main__":
    main(*sys.argv[1:])
