"""The builds behind each measurement. A lane is a series of them in one sandbox; lanes do not depend on each other."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import torch
from memory import run_watching_descendants

Load = dict[str, Any]  # what one_load.py measured, and fatwood's report of it


class Build(NamedTuple):
    workload: str
    measures: tuple[str, ...] = ()  # none if it only prepares the sandbox


Lane = list[Build]

UNCHANGED = [Build("gate", ("unchanged",))] * 3
EMPTY, EDIT = Build("gate", ("empty", "second", "new")), Build("gate-edited", ("edit",))
NOTEBOOK = Build("gate-edited-again", ("notebook",))
PROJECT, PACKAGE, CPP = Build("project", ("project",)), Build("package", ("pip",)), Build("running-maximum", ("cpp",))

# Neither torch nor ccache shares anything between extensions, so an earlier one would only cost time.
LANES: dict[str, list[Lane]] = {
    "fatwood": [
        [Build("gate", ("empty",)), *UNCHANGED, EDIT, NOTEBOOK],
        [Build("row-sums"), Build("row-means", ("second",)), Build("gate", ("new",))],
        [Build("squares"), Build("shifted"), CPP],
        [PROJECT],
        [PACKAGE],
    ],
    "torch": [[EMPTY, *UNCHANGED, EDIT], [Build("gate-edited"), NOTEBOOK], [PROJECT], [PACKAGE], [CPP]],
    "ccache": [[EMPTY, EDIT], [CPP]],
    "pch": [[Build("clipped-total"), CPP, Build("gate", ("new",))], [Build("gate"), EDIT]],
}


def lanes_for(side: str, wanted: set[str]) -> list[Lane]:
    """Each lane without the builds that no wanted measurement needs. Those that fill the sandbox stay."""
    lanes = []
    for lane in LANES[side]:
        needed = [number for number, build in enumerate(lane) if wanted.intersection(build.measures)]
        kept = [
            build if number in needed else Build(build.workload)
            for number, build in enumerate(lane[: max(needed, default=-1) + 1])
            if number in needed or number == 0 or set(build.measures) <= {"second"}
        ]
        if kept:
            lanes.append(kept)
    return lanes


def find_nvcc() -> str:
    from torch.utils.cpp_extension import CUDA_HOME

    return f"{CUDA_HOME}/bin/nvcc" if CUDA_HOME else f"{torch.__path__[0]}/../nvidia/cu13/bin/nvcc"


class Sandbox:
    """A build folder and a cache, both empty at first. Every build in it is a new process."""

    def __init__(self, side: str, parent: Path) -> None:
        self.side = side
        self.folder = Path(tempfile.mkdtemp(dir=parent))
        self.environment = {
            **os.environ,
            "CCACHE_DIR": str(self.folder / "ccache"),
            "FATWOOD_CACHE_DIR": str(self.folder / "store"),
            "FATWOOD_REPORT": str(self.folder / "report.jsonl"),
            "TORCH_EXTENSIONS_DIR": str(self.folder / "extensions"),
            "TORCH_NO_COMPILER_WRAPPER": "1",
        }
        if side == "ccache":
            # torch wants CXX to be one word. Under a compiler's name, ccache runs the one of that name on PATH.
            disguise = self.folder / Path(os.environ.get("CXX", "c++")).name
            disguise.symlink_to(str(shutil.which("ccache")))
            self.environment.update(CXX=str(disguise), PYTORCH_NVCC=shlex.join(["ccache", find_nvcc()]))

    def run(self, build: Build) -> Load:
        report = self.folder / "report.jsonl"
        report.write_text("")
        script = Path(__file__).with_name("one_load.py")
        command = [sys.executable, str(script), self.side, build.workload, str(self.folder)]
        watched = {}
        if "empty" in build.measures:
            peak, largest = run_watching_descendants(command, self.environment)
            watched = {"largest_child_bytes": peak, "largest_child": largest}
        else:
            subprocess.run(command, env=self.environment, check=True)
        load: Load = {**json.loads((self.folder / "result.json").read_text()), **watched}
        load["reports"] = [json.loads(line) for line in report.read_text().splitlines()]
        print(f"{self.side}: {build.workload} in {load['seconds']:.3f} s, {load['outcome']}", file=sys.stderr)
        return load
