"""Kernels that are compiled at their first use. That needs no GPU, and with one these tests run them too."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch
from many_kernels import ANSWERS, HAS_GPU, KERNELS, SOURCE, assert_answers, compiled, edited, load, ran
from support import run, run_python

pytestmark = pytest.mark.usefixtures("nvcc")
THIRD = "_Z5sizedILi3EEvPi"


@pytest.fixture(autouse=True)
def own_store(isolated, tmp_path, monkeypatch):
    monkeypatch.setenv("FATWOOD_CACHE_DIR", str(tmp_path / "store"))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=":")


def test_a_kernel_is_compiled_when_it_is_first_needed_and_kept(name, reports, monkeypatch):
    module = load(name, lazy=True)
    assert not ran(reports()[-1]) & {"cicc", "ptxas"}
    assert_answers(module, [3, 3])
    assert [compiled(report) for report in reports()] == [[], [THIRD]]

    monkeypatch.setenv("FATWOOD_LAZY", "1")
    run_python(f"import many_kernels as kernels; kernels.assert_answers(kernels.load({name!r}), [3])")
    assert [ran(report) for report in reports()[2:]] == [set(), set()]

    module = load(name, edited("own[*out] = N;", "own[*out] = N + 1;"))
    assert compiled(reports()[-1]) == [THIRD]
    assert module.answer(3) == (4 if HAS_GPU else -1)
    assert ran(reports()[-1]) == set()


def test_threads_get_every_kernel_and_what_kernels_share(name, reports, tmp_path):
    module = load(name, lazy=True)
    shutil.rmtree(tmp_path / "store")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda which: assert_answers(module, [which]), [1, 1, 1, 2, 101, 104]))
    assert [len(compiled(report)) for report in reports()] == [0, 1, 1, 1, 1]
    assert_answers(module, ANSWERS[::-1])
    assert len(reports()[-1]["units"][0]["kernels"]) == KERNELS


def test_a_late_error_is_raised_with_the_compilers_text(name):
    module = load(name, edited("own[*out] = N;", 'static_assert(N != 2, "not two"); own[*out] = N;'), lazy=True)
    for _ in range(2):
        with pytest.raises(RuntimeError, match=r'(?s)at its first use.*cuda\.cu\(8\): error: .*"not two"'):
            module.answer(2)
    assert_answers(module, [1])


def test_a_bundle_has_every_kernel(name, reports, tmp_path, monkeypatch):
    load(name, lazy=True)
    assert run("fatwood", "cache", "export", "all.bundle", name).returncode == 0
    assert len(compiled(reports()[-1])) == KERNELS
    monkeypatch.setenv("FATWOOD_CACHE_DIR", str(tmp_path / "another"))
    monkeypatch.setenv("FATWOOD_NO_COMPILE", "1")
    assert run("fatwood", "cache", "import", "all.bundle").returncode == 0
    before = len(reports())
    run_python(f"import many_kernels as kernels; kernels.assert_answers(kernels.load({name!r}, lazy=True))")
    assert len(reports()) == before + 1


GRAPHS = """
int* cell() { int* out = nullptr; cudaMalloc(&out, 4); cudaMemset(out, 0, 4); return out; }
long run(int which) {
  cudaSetDevice(which / 10);
  int* out = cell();
  void* arguments[] = {&out};
  cudaGraph_t graph = nullptr;
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  if (which % 10 == 1) {
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    sized<1><<<1, 1, 0, stream>>>(out);
    cudaStreamEndCapture(stream, &graph);
  } else if (which % 10 == 2) {
    cudaGraphNode_t node = nullptr;
    const cudaKernelNodeParams parameters = {(void*)sized<2>, 1, 1, 0, arguments};
    cudaGraphCreate(&graph, 0);
    cudaGraphAddKernelNode(&node, graph, nullptr, 0, &parameters);
  } else {
    const cudaLaunchConfig_t configuration = {1, 1, 0, stream};
    int blocks = 0;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, sized<4>, 32, 0);
    if (blocks > 0) cudaLaunchKernelEx(&configuration, sized<3>, out);
  }
  cudaGraphExec_t ready = nullptr;
  if (graph) cudaGraphInstantiate(&ready, graph), cudaGraphLaunch(ready, stream);
  int result = -1;
  const bool failed = cudaDeviceSynchronize() || cudaGetLastError() || cudaMemcpy(&result, out, 4, cudaMemcpyDefault);
  cudaSetDevice(0);
  return failed ? -1 : result + which / 10 * 10;
}
"""


@pytest.mark.parametrize("flags", [[], ["--default-stream=per-thread"]])
def test_graphs_queries_and_every_device_get_their_kernels(name, flags, reports):
    module = load(name, SOURCE.partition("long run(")[0] + GRAPHS, flags, lazy=True)
    assert_answers(module, [10 * device + way for device in range(torch.cuda.device_count() or 1) for way in (1, 2, 3)])
    assert sum(len(compiled(report)) for report in reports()) == (4 if HAS_GPU else 3)
