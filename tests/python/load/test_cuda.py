"""CUDA without torch's headers. These compile, link and import, and need no GPU."""

import os
from pathlib import Path

import pytest
import torch
from support import load_answer, run_python, write
from torch.utils import cpp_extension

import fatwood

KERNEL = "__global__ void kernel(int* out) { *out = 1; }\nlong from_cuda() { return %s; }"


def load_cuda(name, expression, **options):
    return load_answer(name, "from_cuda()", "long from_cuda();", cuda_sources=KERNEL % expression, **options)


def test_each_listed_architecture_is_built(name, nvcc, monkeypatch, modes):
    monkeypatch.setenv("TORCH_CUDA_ARCH_LIST", "8.0 9.0a+PTX")
    assert load_cuda(name, "(long[]){__CUDA_ARCH_LIST__}[1]").answer() == 900
    assert modes() == ["sliced", "sliced"]


def test_a_modules_own_gencode_wins(name, nvcc):
    flags = ["-gencode arch=compute_86,code=sm_86"]
    assert load_cuda(name, "__CUDA_ARCH_LIST__", extra_cuda_cflags=flags).answer() == 860


def test_visible_gpus_are_the_default(name, nvcc, monkeypatch):
    monkeypatch.delenv("TORCH_CUDA_ARCH_LIST")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda index: (99, 0))
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_80", "sm_89", "compute_89"])
    assert load_cuda(name, "__CUDA_ARCH_LIST__").answer() == 890


def test_no_gpu_and_no_list_names_the_variable(name, nvcc, monkeypatch):
    monkeypatch.setenv("TORCH_CUDA_ARCH_LIST", "")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    with pytest.raises(IndexError, match="TORCH_CUDA_ARCH_LIST"):
        load_cuda(name, 1)


@pytest.mark.parametrize(("item", "advice"), [("ninety", "look like"), ("99.9", r"builds for .*9\.0")])
def test_an_unknown_architecture_is_a_value_error(name, nvcc, item, advice, monkeypatch):
    monkeypatch.setenv("TORCH_CUDA_ARCH_LIST", item)
    with pytest.raises(ValueError, match=rf"Unknown CUDA arch \({item}\).*{advice}"):
        load_cuda(name, 1)


def test_common_flags_edited_in_place_count(name, nvcc, monkeypatch):
    monkeypatch.setattr(cpp_extension, "COMMON_NVCC_FLAGS", list(cpp_extension.COMMON_NVCC_FLAGS))
    cpp_extension.COMMON_NVCC_FLAGS.append("-DEDITED=8")
    assert load_cuda(name, "EDITED").answer() == 8


def test_a_mistake_in_a_kernel_is_shown_with_its_line(name, nvcc):
    with pytest.raises(RuntimeError, match=r"(?s)Error building extension.*cuda\.cu\(2\).*no_such_name"):
        load_cuda(name, "no_such_name")


def test_a_wrong_cuda_home_is_named(nvcc, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_HOME", str(tmp_path / "nowhere"))
    printed = run_python("""
        import fatwood
        try:
            fatwood.load_inline("any", "", "int x;")
        except OSError as error:
            print(error)
    """)
    assert "CUDA_HOME" in printed
    assert f"{tmp_path}/nowhere/bin/nvcc." in printed


def test_a_toolkit_with_only_versioned_libraries_links(name, nvcc, tmp_path, monkeypatch):
    real = os.path.dirname(os.path.dirname(os.path.realpath(nvcc)))
    wheels = os.path.join(os.path.dirname(torch.__path__[0]), "nvidia", "cu13", "lib")
    if not os.path.exists(f"{real}/include/cuda_runtime.h") or not os.path.exists(wheels):
        pytest.skip("needs torch's CUDA 13 wheels, and an nvcc that is no wrapper")
    os.mkdir("home")
    for part, target in ("bin", f"{real}/bin"), ("include", f"{real}/include"), ("lib", wheels):
        os.symlink(target, f"home/{part}")
    monkeypatch.setattr(cpp_extension, "CUDA_HOME", str(tmp_path / "home"))
    assert load_cuda(name, "cudaGetErrorName(cudaSuccess)[0]").answer() == ord("c")


@pytest.mark.parametrize(("statement", "mode"), [("assert(out);", "sliced"), ("*out = 1;", "cached")])
def test_a_moved_kernel_is_compiled_again_only_if_it_names_its_file(name, nvcc, modes, statement, mode):
    write("before/k.cu", f"#include <cassert>\n__global__ void kernel(int* out) {{ {statement} }}")
    run_python(f"import fatwood; fatwood.load({name!r}, 'before/k.cu', is_python_module=False)")
    os.rename("before", "after")
    library = Path(fatwood.load(name, "after/k.cu", is_python_module=False)).read_bytes()
    assert modes() == [mode]
    assert b"before/k.cu" not in library
