"""`load` and `load_inline` under a torch that describes itself as ROCm."""

import contextlib
import shlex
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from kernel_repos import files_in, write_repo
from rocm import SkeletonRocm, code_objects, without_files
from support import module_source, run, write
from torch.utils import cpp_extension

import fatwood

KERNEL = """#include <cuda_runtime.h>
#include "beside.cuh"
__global__ void fill(int* p) { *p = value(); }
int launch(int* p) { if (p) fill<<<1, 1>>>(p); return VALUE + cudaErrorInvalidValue; }
"""
BESIDE = "#pragma once\n#include <inner/value.h>\n__device__ inline int value() { return VALUE; }\n"


@pytest.fixture(autouse=True)
def rocm_torch(monkeypatch):
    monkeypatch.setattr(torch.version, "hip", "6.4.0")
    monkeypatch.setattr(torch.version, "cuda", None)
    monkeypatch.setenv("PYTORCH_ROCM_ARCH", "gfx90a")
    for name in "ROCM_HOME", "ROCM_PATH":
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def skeleton(monkeypatch):
    return SkeletonRocm("a rocm").choose(monkeypatch)


@pytest.fixture
def libraries(program):
    """Flags with which a real ROCm links against this torch, which lacks two libraries."""
    program("hipcc")
    for name in "c10_hip", "torch_hip":
        write(f"stand-ins/lib{name}.a", "!<arch>\n")
    return [f"-L{Path('stand-ins').absolute()}"]


def record(name, **options):
    with contextlib.suppress(ImportError):  # the skeleton makes no real library
        fatwood.load(name, [write("host.cpp", ""), write("device.hip", "")], **options)


@pytest.mark.every_torch
@pytest.mark.parametrize(
    "options",
    [
        {
            "extra_cflags": ["-O2"],
            "extra_cuda_cflags": ["-O1", "--offload-arch=gfx908"],
            "extra_ldflags": ["-lhipblaslt"],
        },
        {"extra_cflags": ["--offload-arch=gfx1100", "-fgpu-rdc"], "extra_include_paths": ["/some/headers"]},
    ],
)
def test_the_commands_are_torchs(options, name, ninja, monkeypatch):
    rocm = SkeletonRocm("rocm")  # torch does not quote its paths
    for variable, value in (
        ("ROCM_HOME", rocm.home),
        ("CXX", rocm.home / "bin/c++"),
        ("PYTORCH_ROCM_ARCH", "gfx90a;gfx942"),
    ):
        monkeypatch.setenv(variable, str(value))
    monkeypatch.setattr(cpp_extension, "ROCM_HOME", str(rocm.home))
    monkeypatch.setattr(cpp_extension, "IS_HIP_EXTENSION", True)
    monkeypatch.setattr(cpp_extension, "COMMON_HIPCC_FLAGS", [*cpp_extension.COMMON_HIPCC_FLAGS[1:], "-DEDITED"])
    record(name, **options)

    lists = {key: [] for key in ("extra_cflags", "extra_cuda_cflags", "extra_sycl_cflags", "extra_include_paths")}
    linking = cpp_extension._prepare_ldflags(list(options.get("extra_ldflags", [])), True, False, False, False)
    cpp_extension._write_ninja_file_to_build_library(
        path="build.ninja",
        name=name,
        sources=["host.cpp", "device.hip"],
        **{**lists, **options, "extra_ldflags": linking},
        with_cuda=True,
        with_sycl=False,
        is_standalone=False,
    )
    host, device, link = (without_files(shlex.split(line)) for line in run(ninja, "-t", "commands").stdout.splitlines())
    assert without_files(rocm.last_call("bin/c++", "-c")) == host
    assert without_files(rocm.last_call("bin/hipcc", "-c")) == [*device, "-x", "hip"]
    linker = "bin/c++"
    if "-fgpu-rdc" in host:  # torch's own library would not load
        linker = "bin/hipcc"
        link[:3] = [str(rocm.home / linker), "-fgpu-rdc", "--hip-link", "--offload-arch=gfx1100", "-shared", link[2]]
        link[5:5] = ["-lstdc++", "-lm"]
    assert [word for word in without_files(rocm.last_call(linker, "-shared")) if "-fuse-ld" not in word] == link


def test_without_a_list_the_visible_gpus_count(skeleton, name, monkeypatch):
    monkeypatch.delenv("PYTORCH_ROCM_ARCH")
    gpus = []
    monkeypatch.setattr(torch.cuda, "device_count", lambda: len(gpus))
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda index: SimpleNamespace(gcnArchName=gpus[index]))
    with pytest.raises(RuntimeError, match=r"No AMD GPU is visible.*PYTORCH_ROCM_ARCH=gfx90a"):
        record(name)
    gpus += ["gfx942:sramecc+:xnack-", "gfx90a:xnack-", "gfx942:sramecc+:xnack-"]
    record(name)
    chosen = [flag for flag in skeleton.last_call("bin/hipcc", "-c") if "offload-arch" in flag]
    assert chosen == ["--offload-arch=gfx90a", "--offload-arch=gfx942"]


def test_a_bad_architecture_or_a_missing_rocm_is_named(skeleton, name, monkeypatch):
    monkeypatch.setenv("PYTORCH_ROCM_ARCH", "gfx90a;mi300")
    with pytest.raises(ValueError, match=r"Unknown ROCm arch \(mi300\). Name one such as"):
        record(name)
    (skeleton.home / "include/hip/hip_runtime.h").unlink()
    with pytest.raises(OSError, match=r"ROCM_HOME is .*a rocm, but there is no .*hip_runtime.h. Point it"):
        record(name)


def test_hipcc_on_the_path_leads_to_rocm(skeleton, name, monkeypatch):
    monkeypatch.delenv("ROCM_HOME")
    Path("bin").mkdir()
    Path("bin/hipcc").symlink_to(skeleton.home / "bin/hipcc")
    monkeypatch.setenv("PATH", str(Path("bin").absolute()), prepend=":")
    record(name)
    assert f"-L{skeleton.home}/lib" in skeleton.last_call("bin/c++", "-lamdhip64")


class Project:
    def __init__(self, name, libraries, spell=str.encode):
        self.name, self.libraries = name, libraries
        self.sources = [
            write("my tree/src/kernel.cu", spell(KERNEL)),
            write("my tree/src/module.cpp", spell(module_source("launch(nullptr)", "int launch(int*);"))),
        ]
        write("my tree/src/beside.cuh", spell(BESIDE))
        write("my tree/include/inner/value.h", spell("#define VALUE (10 + cudaSuccess)\n"))

    def load(self):
        return fatwood.load(
            self.name, self.sources, extra_include_paths=["my tree/include"], extra_ldflags=self.libraries
        )


def snapshot(folder):
    return {path: path.stat().st_mtime_ns for path in [Path(folder), *Path(folder).rglob("*")]}


@pytest.mark.every_torch
def test_cuda_sources_are_translated_once_and_left_alone(name, libraries, modes, monkeypatch):
    from torch.utils.hipify import hipify_python

    translated, preprocessor = [], hipify_python.preprocessor
    monkeypatch.setattr(
        hipify_python, "preprocessor", lambda *given: translated.append(given[1]) or preprocessor(*given)
    )
    project = Project(name, libraries)
    before = snapshot("my tree")
    module = project.load()
    assert (module.answer(), modes()) == (11, ["sliced", "sliced"])
    assert b"_Z4fillPi.kd" in code_objects(module.__file__)["gfx90a"]
    assert snapshot("my tree") == before

    translated.clear()
    assert project.load() is module
    assert (translated, modes()) == ([], ["cached", "cached"])
    write("my tree/include/inner/value.h", f"#define VALUE (20 + cudaSuccess)  // {name}\n")
    assert project.load().answer() == 21
    assert [Path(path).name for path in translated] == ["_value.h"]


def test_files_as_other_systems_save_them_are_translated_alike(name, libraries):
    def spell(text):
        return b"\xef\xbb\xbf" + (text + "// café\n").replace("\n", "\r\n").encode("latin-1")

    assert Project(name, libraries, spell).load().answer() == 11


def test_a_header_is_one_file_however_it_is_reached(name, libraries):
    project = Project(name, libraries)
    Path("my tree/include/linked").symlink_to("../src")
    write(
        "my tree/src/kernel.cu",
        KERNEL + '#include <linked/beside.cuh>\n#include "../include/linked/../src/beside.cuh"\n',
    )
    assert project.load().answer() == 11


def test_diagnostics_name_the_original_files_and_lines(name, libraries):
    project = Project(name, libraries)
    # hipify puts an #include before both files.
    write("my tree/src/beside.cuh", "\n__global__ void first() { wrong_in_header; }\n")
    write("my tree/src/kernel.cu", '#include "beside.cuh"\n\n__global__ void second() { wrong_in_source; }\n')
    with pytest.raises(RuntimeError) as failure:
        project.load()
    folder = Path("my tree/src").absolute()
    assert f"{folder}/beside.cuh:2:27: error: use of undeclared identifier 'wrong_in_header'" in str(failure.value)
    assert f"{folder}/kernel.cu:3:28: error: use of undeclared identifier 'wrong_in_source'" in str(failure.value)
    assert "mirrors" not in str(failure.value)


def test_translation_can_be_turned_off(name, libraries, monkeypatch):
    kernel = '#include <hip/hip_runtime.h>\n__global__ void k() {}\nint length() { return sizeof "“cudaFree”"; }'
    module = module_source("length()", "int length();")
    for setting, answer in ("1", len("“hipFree”".encode()) + 1), ("0", len("“cudaFree”".encode()) + 1):
        monkeypatch.setenv("FATWOOD_HIPIFY", setting)
        built = fatwood.load_inline(name, module, kernel, no_implicit_headers=True, extra_ldflags=libraries)
        assert built.answer() == answer


@pytest.mark.thorough
def test_a_kernel_with_torchs_headers_has_the_same_code(name, libraries, monkeypatch, reports):
    if run("hipcc", "--offload-arch=gfx90a", "-E", write("probe.hip", "#include <thrust/complex.h>\n")).returncode:
        pytest.skip("torch's headers need rocThrust, which is not installed")
    monkeypatch.setenv("FATWOOD_VERIFY", "1")
    kernel = """
    template <class T> __global__ void negate(T* p) { p[threadIdx.x] = -p[threadIdx.x]; }
    int64_t run(torch::Tensor x) {
      if (x.is_cuda()) negate<<<1, x.numel()>>>(x.data_ptr<float>());
      return x.numel();
    }"""
    module = fatwood.load_inline(name, "int64_t run(torch::Tensor);", kernel, functions="run", extra_ldflags=libraries)
    assert module.run(torch.ones(5)) == 5
    assert [(unit["mode"], unit["verdict"]) for unit in reports()[-1]["units"]] == [("sliced", "same")] * 2


@pytest.mark.every_torch
def test_a_kernel_repo_is_translated_loaded_and_staged(libraries, modes):
    code = """#include <cuda_runtime.h>
    __global__ void fill(int* out) { *out = FROM_TABLE; }
    long answer() { return cudaErrorInvalidValue + ROCM_KERNEL; }"""
    repo = write_repo("a repo", code, "rocm", 'hip-flags = ["-DFROM_TABLE=1"]\nrocm-archs = ["gfx908", "gfx90a"]')
    sources = files_in(repo)
    package = fatwood.load_kernel(repo, extra_ldflags=libraries)
    assert modes() == ["sliced", "sliced"]
    assert package.answer() == 2
    assert list(code_objects(package.library)) == ["gfx90a"]
    assert files_in(repo) == sources

    folder = fatwood.stage_kernel(repo, extra_ldflags=libraries)
    assert "-rocm64-" in folder.name
    assert sorted(code_objects(next(folder.glob("*.so")))) == ["gfx908", "gfx90a"]
