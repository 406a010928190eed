"""What doctor finds, and that failed builds and loads give the same hints."""

import os
import re
from pathlib import Path

import pytest
import torch
from support import load_answer, run, wrap_tool, write

import fatwood


def pose_as_a_later_gcc(monkeypatch):
    monkeypatch.setenv("CC", wrap_tool("g++", 'set -- -U__GNUC__ -D__GNUC__=99 -w "$@"'))


def pose_as_torch(monkeypatch, cuda):
    """Spares the import of the real one, too."""
    write("site/torch/__init__.py", "")
    write("site/torch/version.py", f"__version__ = '2.11.0'\ncuda = {cuda!r}\n")
    os.symlink(Path(torch.__file__).parent / "lib", "site/torch/lib")
    monkeypatch.setenv("PYTHONPATH", os.path.abspath("site"), prepend=os.pathsep)


@pytest.mark.thorough
def test_a_sound_installation_has_no_problem(nvcc):
    result = run("fatwood", "doctor")
    assert result.returncode == 0, result.stdout + result.stderr
    for line in rf"torch +{re.escape(torch.__version__)}", r"C\+\+ probe +loaded and ran", "CUDA probe +loaded":
        assert re.search(f"^{line}", result.stdout, re.MULTILINE), result.stdout


def test_each_mismatch_is_told_with_its_fix(nvcc, monkeypatch):
    pose_as_a_later_gcc(monkeypatch)
    pose_as_torch(monkeypatch, cuda="9.2")
    newer = write("libstdc++.so.6", "GLIBCXX_3.4.99")
    monkeypatch.setenv("CXX", wrap_tool("c++", f'case "$1" in -print-file-name=libstdc++*) echo {newer}; exit;; esac'))
    monkeypatch.setenv("CUDA_HOME", str(Path(nvcc).resolve().parent.parent))
    result = run("fatwood", "doctor")
    assert (result.returncode, result.stderr) == (1, "fatwood: found 3 problems\n"), result.stdout
    for text in [
        r"torch +2\.11\.0 for CUDA 9\.2",
        r"compiler +.*wrappers/c\+\+",
        r"nvcc +release \d",
        "GPUs? ",
        f"store +{os.environ['FATWOOD_CACHE_DIR']}",
        r"C\+\+ probe +built, sliced",
        r"C\+\+ probe +loaded and ran",
        "problem: torch was built for CUDA 9.2.*CUDA_HOME",
        r"hint: nvcc's host compiler is too new.*CC=g\+\+-\d",
        r"problem: Python loads .*GLIBCXX_3\.4\.99.*conda install",
    ]:
        assert re.search(f"^{text}", result.stdout, re.MULTILINE), f"no {text} in\n{result.stdout}"


def test_a_build_error_carries_the_hint(name, nvcc, monkeypatch):
    pose_as_a_later_gcc(monkeypatch)
    with pytest.raises(RuntimeError, match=r"(?s)unsupported GNU version.*\nhint: .*too new.*CC=g\+\+-\d"):
        fatwood.load(name, write("k.cu", ""))


def test_an_import_error_carries_the_hint(name):
    # The module is linked against a libstdc++ that has a version which the loaded one lacks.
    write("later.cpp", 'extern "C" long later() { return 1; }')
    write("later.map", "GLIBCXX_3.4.99 { later; };")
    run("c++", "-shared", "later.cpp", "-Wl,--version-script=later.map,-soname,libstdc++.so.6", "-o", "later.so")
    with pytest.raises(ImportError, match=r"(?s)GLIBCXX_3\.4\.99' not found.*\nhint: .*conda install"):
        load_answer(name, "later()", 'extern "C" long later();', extra_ldflags=[os.path.abspath("later.so")])
