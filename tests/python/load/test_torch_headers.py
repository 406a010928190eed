"""The fast path on torch's real headers. Each build here takes seconds, so there are few."""

import os

import pytest
import torch
from rig import finish_chores
from support import run, write

import fatwood

pytestmark = pytest.mark.every_torch

SCALE = """
#include <torch/extension.h>
#include <ATen/cuda/CUDAContext.h>

template <typename T>
__global__ void scale_kernel(const T* in, T* out, T factor, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = in[i] * factor;
}

torch::Tensor scale(torch::Tensor x, double factor) {
  TORCH_CHECK(x.is_cuda(), "x must be on the GPU, not the ", x.device());
  auto y = torch::empty_like(x);
  AT_DISPATCH_FLOATING_TYPES_AND_HALF(x.scalar_type(), "scale", [&] {
    scale_kernel<scalar_t><<<x.numel() / 128 + 1, 128, 0, at::cuda::getCurrentCUDAStream()>>>(
        x.data_ptr<scalar_t>(), y.data_ptr<scalar_t>(), factor, x.numel());
  });
  return y;
}
"""

OPERATORS = """
#include <torch/library.h>
static int64_t plus(int64_t x) { return x + %d; }
%s(%s, m) { m.def("plus(int x) -> int", &plus); }
"""


def load_scale(text=SCALE, **options):
    declaration = "torch::Tensor scale(torch::Tensor x, double factor);"
    return fatwood.load_inline("scale", declaration, text, functions="scale", **options)


def steps(report):
    return {step["name"] for unit in report["units"] for step in unit["steps"] if not step["cached"]}


def load_operators(name, step, macro, namespace):
    source = OPERATORS % (step, macro, namespace)
    return fatwood.load_inline(name, source, is_python_module=False, no_implicit_headers=True)


def test_a_cxx_extension_is_sliced_and_right(name, modes, reports):
    source = """
        std::vector<torch::Tensor> sum_and_product(torch::Tensor a, torch::Tensor b) {
          TORCH_CHECK_INDEX(a.dim() == 1, "a has the sizes ", a.sizes());
          return {a + b, a * b * torch::ones({1}, torch::requires_grad())};
        }
    """
    functions = {"sum_and_product": 'Two "results".\nIn a list.'}
    module = fatwood.load_inline(name, source, functions=functions)
    if torch.__version__ < "2.11" and "__PRETTY_FUNCTION__" in reports()[-1]["units"][0]["reason"]:
        # With these headers a store has to learn once how GCC spells the vector.
        module = fatwood.load_inline(name + "_again", source + "int more;", functions=functions)
    assert modes() == ["sliced"]
    results = module.sum_and_product(torch.tensor([2.0]), torch.tensor([3.0]))
    assert [result.item() for result in results] == [5, 6]
    assert [result.requires_grad for result in results] == [False, True]
    assert 'Two "results".\nIn a list.' in module.sum_and_product.__doc__
    with pytest.raises(IndexError, match=r"sizes \[2, 2\]"):
        module.sum_and_product(torch.eye(2), torch.eye(2))


def test_a_cuda_extension_is_sliced_and_its_host_code_runs(nvcc, modes, reports, capsys):
    module = load_scale(verbose=True)
    assert "preprocessed whole" not in capsys.readouterr().out
    assert modes() == ["sliced", "sliced"]
    with pytest.raises(RuntimeError, match="not the cpu"):
        module.scale(torch.ones(3), 2)
    first = steps(reports()[-1])

    load_scale(SCALE.replace("* factor;", "*\n factor + 1;"))
    edit = {step.split()[0] for step in steps(reports()[-1])}
    assert modes() == ["sliced", "sliced"]
    assert "scale_kernel" in run("fatwood", "show", "scale").stdout
    # scripts/matrix chooses other compilers, and not all of them have these shortcuts.
    if "CXX" not in os.environ:
        assert "cudafe++ opening" in first
        assert edit == {"preprocess", "slice", "lean", "ptxas", "fatbinary", "embed"}


@pytest.mark.thorough
def test_usual_kernels_share_precompiled_headers_and_are_the_same_program(nvcc, reports, monkeypatch, tmp_path):
    monkeypatch.setenv("FATWOOD_CACHE_DIR", str(tmp_path / "store"))
    monkeypatch.delenv("MAX_JOBS", raising=False)
    for factory in "zeros_like", "ones_like", "empty_like":
        load_scale(SCALE.replace("empty_like", factory))
        finish_chores()
    assert "precompile" not in steps(reports()[-2])
    assert "compile rest" in steps(reports()[-1])
    monkeypatch.setenv("FATWOOD_VERIFY", "1")
    load_scale()
    assert [unit["verdict"] for unit in reports()[-1]["units"]] == ["same", "same"]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU to run the kernel on")
def test_the_cuda_kernel_is_right(nvcc):
    x = torch.randn(1000, device="cuda")
    torch.testing.assert_close(load_scale().scale(x, 3), x * 3)


def test_a_second_library_of_one_namespace_raises_instead_of_aborting(name, modes):
    path = load_operators(name, 1, "TORCH_LIBRARY", name)
    assert modes() == ["sliced"]
    assert load_operators(name, 1, "TORCH_LIBRARY", name) == path
    torch.ops.load_library(path)
    for macro, repeated in ("TORCH_LIBRARY", f"namespace '{name}'"), ("TORCH_LIBRARY_FRAGMENT", f"'{name}::plus'"):
        with pytest.raises(RuntimeError, match=repeated):
            load_operators(name, 2, macro, name)
    assert getattr(torch.ops, name).plus(10) == 11


def test_a_program_that_uses_torch_runs_on_its_own(name):
    source = '#include <c10/core/Device.h>\n#include <iostream>\nint main() { std::cout << c10::Device("cuda:1"); }'
    program = fatwood.load(name, write("main.cpp", source), is_python_module=False, is_standalone=True)
    assert run(program).stdout == "cuda:1"
