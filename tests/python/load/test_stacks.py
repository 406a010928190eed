"""What turns on the releases of torch and nvcc, and needs none of torch's headers."""

import os

import many_kernels
import pytest
from support import module_source, run, run_python, write

pytestmark = pytest.mark.every_torch


def test_disable_hands_a_load_to_this_torch(ninja, monkeypatch, reports):
    monkeypatch.setenv("FATWOOD_DISABLE", "1")
    write("main.cpp", module_source(8))
    assert run_python("import fatwood; print(fatwood.load('stock', ['main.cpp']).answer())") == ["8"]
    assert reports() == []


@pytest.mark.parametrize(("flags", "variable"), [(["--threads", "4"], ""), (["-t0"], "--threads=2")])
def test_nvccs_threads_leave_a_file_sliced(nvcc, flags, variable, modes, monkeypatch):
    monkeypatch.setenv("NVCC_PREPEND_FLAGS", variable)
    write("k.cu", "__global__ void k(float* x) { *x = 1; }")
    targets = ["-gencode=arch=compute_80,code=sm_80", "-gencode=arch=compute_90,code=sm_90"]
    result = run("fatwood", nvcc, *targets, *flags, "-c", "k.cu")
    assert (result.returncode, result.stderr, modes()) == (0, "", ["sliced"])


@pytest.mark.skipif("CXX" not in os.environ, reason="test_split.py has the usual compilers; scripts/matrix sets CXX")
def test_kernels_are_split_and_have_nvccs_code(nvcc, reports, monkeypatch):
    monkeypatch.setenv("FATWOOD_VERIFY", "1")
    write("k.cu", many_kernels.SOURCE)
    host = ["-ccbin", os.environ["CXX"]]
    result = run("fatwood", nvcc, *host, "-std=c++17", "-arch=sm_80", "--extended-lambda", "-c", "k.cu")
    [unit] = reports()[-1]["units"]
    assert (result.returncode, unit["verdict"], len(unit["kernels"])) == (0, "same", many_kernels.KERNELS)
