"""One build in a fresh process: `one_load.py SIDE WORKLOAD FOLDER`. The harness sets the environment."""

import importlib
import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import torch
from memory import peak_bytes, resident_bytes, status
from workloads import WORKLOADS, Workload

SETUP = """from setuptools import setup
from {builder} import BuildExtension, CUDAExtension
setup(name={name!r}, version="1", py_modules=[], ext_modules=[CUDAExtension({name!r}, {sources!r})],
      cmdclass={{"build_ext": BuildExtension}})
"""


def page_faults_of_children() -> int:
    """Grows whenever a child process, however brief, has run and been waited for."""
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt


def mirror_torch(folder: Path) -> str:
    """A tree of links to torch, since use_pch writes beside torch/extension.h, and other builds remove that."""
    real, mirror = Path(torch.__file__).parent, folder / "torch"
    for inner in "include", "torch", None:
        if not mirror.exists():
            mirror.mkdir()
            for entry in real.iterdir():
                if entry.name != inner and not entry.name.startswith("extension.h."):
                    (mirror / entry.name).symlink_to(entry)
        real, mirror = real / str(inner), mirror / str(inner)
    return str(folder / "torch")


def load(builder: Any, workload: Workload, sources: list[str], use_pch: bool) -> Any:
    if sources:
        return builder.load(workload.name, sources)
    functions = list(workload.functions)
    return builder.load_inline(workload.name, workload.cpp, workload.cuda, functions=functions, use_pch=use_pch)


def pip_install(builder: Any, workload: Workload, folder: Path) -> tuple[Any, float]:
    """Returns the module, and the seconds from the start of ninja to the end of its last compile."""
    package, site = folder / "sources", folder / "site"
    setup = SETUP.format(builder=builder.__name__, name=workload.name, sources=list(workload.files))
    (package / "setup.py").write_text(setup)
    options = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir", "--target", str(site)]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, package], check=True)
    compiles = next(package.rglob(".ninja_log")).read_text().splitlines()[1:]
    sys.path.insert(0, str(site))
    return importlib.import_module(workload.name), max(int(line.split()[1]) for line in compiles) / 1000


def check(workload: Workload, module: Any) -> str:
    if workload.uses_cuda and not torch.cuda.is_available():
        return "imported, not run"
    torch.manual_seed(0)
    workload.check(torch, module)
    return "right"


def main(side: str, workload_name: str, folder: Path) -> None:
    workload = WORKLOADS[workload_name]
    (folder / "sources").mkdir(exist_ok=True)
    sources = [str(folder / "sources" / name) for name in workload.files]
    for source, text in zip(sources, workload.files.values(), strict=True):
        Path(source).write_text(text)
    if side == "pch":
        vars(importlib.import_module("torch.utils.cpp_extension"))["_TORCH_PATH"] = mirror_torch(folder)
    if torch.cuda.is_available():
        torch.cuda.init()  # any program that uses the kernel pays for this, with either builder
    own_before = resident_bytes(status("self"), "VmRSS")

    started = time.perf_counter()
    builder = importlib.import_module("fatwood" if side == "fatwood" else "torch.utils.cpp_extension")
    if workload_name == "gate-edited-again":
        load(builder, WORKLOADS["gate-edited"], sources, use_pch=False)
    imported = time.perf_counter()
    faults_before = page_faults_of_children()
    if workload_name == "package":
        module, compile_seconds = pip_install(builder, workload, folder)
    else:
        module, compile_seconds = load(builder, workload, sources, use_pch=side == "pch"), None
    result = {
        "import_seconds": imported - started,
        "seconds": time.perf_counter() - imported,
        "compile_seconds": compile_seconds,
        "started_processes": page_faults_of_children() > faults_before,
        "own_growth_bytes": peak_bytes(status("self")) - own_before,
    }
    (folder / "result.json").write_text(json.dumps({**result, "outcome": check(workload, module)}))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
