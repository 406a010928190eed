import itertools
import json
import os
import shutil
import sys
from pathlib import Path

import pytest
import torch
from rig import Rig
from servers import Server
from support import run, run_python, write

_numbers = itertools.count()


@pytest.fixture(scope="session")
def shared_store(tmp_path_factory):
    """One store for all tests, so that each set of headers is preprocessed once."""
    return tmp_path_factory.mktemp("store")


@pytest.fixture(autouse=True)
def isolated(tmp_path, shared_store, monkeypatch):
    """Each test runs in a folder of its own, untouched by the developer's settings."""
    for variable in [key for key in os.environ if key.startswith(("FATWOOD_", "AWS_"))]:
        monkeypatch.delenv(variable)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FATWOOD_CACHE_DIR", str(shared_store))
    monkeypatch.setenv("FATWOOD_REPORT", str(tmp_path / "report.jsonl"))
    monkeypatch.setenv("TORCH_EXTENSIONS_DIR", str(tmp_path / "extensions"))
    monkeypatch.setenv("TORCH_NO_COMPILER_WRAPPER", "1")
    monkeypatch.setenv("TORCH_CUDA_ARCH_LIST", "native" if torch.cuda.is_available() else "9.0")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def name():
    """An extension name that this process has not loaded."""
    return f"extension{next(_numbers)}"


@pytest.fixture
def reports(tmp_path):
    path = tmp_path / "report.jsonl"
    return lambda: [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


@pytest.fixture
def modes(reports):
    """The mode of each file of the latest load."""
    return lambda: [unit["mode"] for unit in reports()[-1]["units"]]


def _require(found, what):
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
    return str(found)


@pytest.fixture
def require():
    return _require


@pytest.fixture
def nvcc():
    wheels = Path(torch.__file__).parent.parent / "nvidia/cu13"
    folders = [f"{os.environ.get('CUDA_HOME')}/bin", os.environ["PATH"], "/usr/local/cuda/bin", f"{wheels}/bin"]
    return _require(torch.version.cuda and shutil.which("nvcc", path=os.pathsep.join(folders)), "nvcc or a CUDA torch")


@pytest.fixture
def clang():
    return _require(shutil.which("clang++"), "clang++")


@pytest.fixture
def ninja():
    return _require(shutil.which("ninja"), "ninja, which stock torch needs,")


@pytest.fixture
def program():
    """Finds a program that the test needs."""
    return lambda name: _require(shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin"), name)


@pytest.fixture
def with_kernels(require, monkeypatch):
    """Runs code in a process that has imported a release of `kernels`, as installed by scripts/setup.sh."""

    def run_code(release, code):
        folder = Path(sys.prefix, "share", f"kernels-{release}")
        require(folder.exists(), f"kernels ({release})")
        monkeypatch.setenv("HF_HUB_OFFLINE", "1")
        return run_python(f"import pathlib, sys; sys.path.insert(0, {str(folder)!r}); import kernels\n{code}")

    return run_code


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with Server() as own:
        yield own


@pytest.fixture
def elsewhere(tmp_path, monkeypatch, modes):
    """Builds a small program as a machine with an empty store would. Returns its mode, and what was printed."""
    numbers = itertools.count()

    def build(remote, value=7, more="", **variables):
        folder = tmp_path / f"machine{next(numbers)}"
        source = write(folder / "main.cpp", f"int main() {{ return {value}; }} {more}")
        settings = {"FATWOOD_REMOTE": remote, "FATWOOD_CACHE_DIR": folder / "store", **variables}
        words = [f"{name}={text}" for name, text in settings.items()]
        result = run("env", "-C", folder, *words, "fatwood", "build", source, "-o", "main")
        assert result.returncode == 0, result.stderr
        assert run(folder / "main").returncode == value
        return modes()[0], result.stderr

    return build


@pytest.fixture
def make_rig(tmp_path):
    rigs = []

    def make(kind="module"):
        rigs.append(Rig(tmp_path / f"rig{len(rigs)}", kind))
        return rigs[-1]

    yield make
    for rig in rigs:
        rig.close()


@pytest.fixture(params=["module", *(pytest.param(kind, marks=pytest.mark.thorough) for kind in ("operators", "cuda"))])
def rig(request, make_rig):
    """One for each kind of extension."""
    if request.param == "cuda":
        request.getfixturevalue("nvcc")
    return make_rig(request.param)
