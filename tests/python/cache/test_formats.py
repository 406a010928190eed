"""What commit 23b380a wrote still opens: a store, a bundle and a remote with one library, and a staged kernel repo."""

import os
import platform
import shutil
import tarfile
from pathlib import Path

import pytest
import torch
from support import run, write


@pytest.fixture(autouse=True)
def old(tmp_path):
    with tarfile.open(Path(__file__).with_name("version_1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="tar")


@pytest.fixture(params=["store", "bundle", "remote"])
def build(request, tmp_path, monkeypatch):
    """Builds the project with one of the three at hand, and returns the library."""
    program = shutil.which("fatwood")
    monkeypatch.setenv("FATWOOD_CACHE_DIR", str(tmp_path / ("store" if request.param == "store" else "new store")))
    if request.param == "bundle":
        assert run(program, "cache", "import", "bundle").stdout == "imported 1 build of 1 extension\n"
    if request.param == "remote":
        monkeypatch.setenv("FATWOOD_REMOTE", str(tmp_path / "remote"))
    monkeypatch.chdir("project")

    def run_build(path):
        command = [program, "build", "answer.cpp", "-o", "libanswer.so", "--cflags=-nostdinc"]
        result = run("env", "-u", "CXX", f"PATH={path}", *command)
        return result.stderr if result.returncode else Path("libanswer.so").read_bytes()

    return run_build


def test_a_machine_without_compilers_gets_the_old_library_while_it_fits(build):
    assert build("/nowhere") == Path("../libanswer.so").read_bytes()
    write("value.h", "#define VALUE 43\n")
    assert "value.h differs" in build("/nowhere")


def test_a_machine_with_compilers_builds_it_again(build, modes):
    assert build(os.environ["PATH"]).startswith(b"\x7fELF")
    assert modes() == ["sliced"]


@pytest.mark.skipif(
    platform.machine() != "x86_64" or not torch.__version__.startswith("2.11."), reason="it is for torch 2.11 on x86_64"
)
def test_a_staged_package_loads(with_kernels):
    use = "op = kernels.get_local_kernel(pathlib.Path('repo'), backend='cpu'); print(op.answer(), op.NAME)"
    assert with_kernels("newest", use) == ["42", "layers"]
