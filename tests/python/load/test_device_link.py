"""Relocatable device code: a kernel in one file that calls a device function in another."""

import pytest
import torch
from support import module_source, write

import fatwood

CALLEE = "__device__ int scaled(int x) { return %d * x; }\n"
CALLER = """
__device__ int scaled(int x);
__device__ int result;
__global__ void kernel(int x) { result = scaled(x); }
long launch(int x) {
  kernel<<<1, 1>>>(x);
  return cudaMemcpyFromSymbol(&x, result, sizeof x) == cudaSuccess ? x : -1;
}
"""


def load_parts(name, callee):
    sources = [write("main.cpp", module_source("launch(7)", "long launch(int);")), write("caller.cu", CALLER)]
    return fatwood.load(name, [*sources, write("callee.cu", callee)], extra_cuda_cflags=["-rdc=true"])


def test_load_links_device_code_and_names_what_is_missing(name, nvcc, reports, modes):
    # The import fails for an undefined symbol unless the device code was linked.
    module = load_parts(name, CALLEE % 6)
    assert module.answer() == (42 if torch.cuda.is_available() else -1)
    assert modes() == ["sliced"] * 3
    assert [step["name"] for step in reports()[-1]["steps"]] == ["device link", "link"]
    assert load_parts(name, CALLEE % 6) is module
    assert modes() == ["cached"] * 3
    with pytest.raises(RuntimeError, match=r"Undefined reference to .*scaled"):
        load_parts(name, "")


def test_sliced_relocatable_code_is_nvccs_and_may_launch_kernels(name, nvcc, reports, monkeypatch):
    monkeypatch.setenv("FATWOOD_VERIFY", "1")
    child = "static __global__ void child() {}\n__device__ int scaled(int x) { child<<<1, 1>>>(); return 6 * x; }"
    assert load_parts(name, child).answer() == (42 if torch.cuda.is_available() else -1)
    assert [(unit["mode"], unit["verdict"]) for unit in reports()[-1]["units"]] == [("sliced", "same")] * 3
