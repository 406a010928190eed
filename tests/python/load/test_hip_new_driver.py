"""HIP under Clang's new offload driver, whose device passes make bitcode. No kernel is run."""

import ctypes
from pathlib import Path

import pytest
from rocm import code_objects
from support import run, write

import fatwood

# Debian's HIP headers and device libraries are too old for this Clang.
RUNTIME = """
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
struct dim3 { unsigned x, y, z; dim3(unsigned x = 1) : x(x), y(1), z(1) {} };
extern "C" int __hipPushCallConfiguration(dim3, dim3, unsigned long = 0, void* = 0);
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);
__device__ inline int twice(int x) { return 2 * x; }
inline int unused() { return 1; }
"""
SOURCE = """#include <runtime.h>
template <class T> __global__ void scale(T* p) { *p = %s(*p); }
extern "C" int launch(int* p) { if (p) scale<<<1, 64>>>(p); return 7; }
"""
FLAGS = ["--offload-new-driver", "-nogpuinc", "-nogpulib", "-fhip-new-launch-api", "-isystem", "library"]


@pytest.fixture(autouse=True)
def clang(program, monkeypatch):
    compiler = Path(program("clang++-22")).resolve().with_name("clang")
    program("clang-linker-wrapper-22")
    write("rocm/include/hip/hip_runtime.h", "")
    write("library/runtime.h", RUNTIME)
    Path("rocm/llvm").symlink_to(compiler.parents[1])
    monkeypatch.setenv("ROCM_HOME", str(Path("rocm").absolute()))
    return compiler


def test_it_is_sliced_and_has_the_plain_compilers_code(clang, reports, monkeypatch):
    monkeypatch.setenv("FATWOOD_VERIFY", "1")
    write("scale.hip", SOURCE % "twice")
    command = [clang, *FLAGS, "-O3", "-fuse-cuid=none", "--offload-arch=gfx942,gfx90a", "-c", "scale.hip", "-o"]
    result = run("fatwood", *command, "ours.o")
    assert (result.returncode, result.stderr) == (0, "")
    [unit] = reports()[-1]["units"]
    assert (unit["mode"], unit["verdict"]) == ("sliced", "same")
    assert "link devices" in [step["name"] for step in unit["steps"]]
    assert run(*command, "plain.o").returncode == 0
    assert code_objects("ours.o") == code_objects("plain.o")


def test_a_kernel_that_the_passes_name_differently_is_compiled_whole(reports):
    write("library/first.h", "auto on_host = [] { return 1; };")
    source = """#include <runtime.h>
    #include <first.h>
    auto on_device = [] { return 2; };
    template <class F> __global__ void apply(F f, int* p) { *p = f(); }
    void go(int* p) { apply<<<1, 1>>>(on_device, p); }
    """
    fatwood.build(write("lambdas.hip", source), "lambdas.o", arch="gfx942", extra_cuda_cflags=FLAGS)
    assert "made no kernel for" in reports()[-1]["units"][0]["reason"]


def test_relocatable_code_is_linked_across_files(program):
    program("hipcc")  # for HIP's runtime
    sources = [
        write("use.hip", "#include <runtime.h>\n__device__ int other(int);\n" + SOURCE.split("\n", 1)[1] % "other"),
        write("other.hip", "#include <runtime.h>\n__device__ int other(int x) { return x + 1; }"),
    ]
    library = fatwood.build(
        sources, "joined.so", arch="gfx942", extra_cuda_cflags=[*FLAGS, "-fgpu-rdc"], extra_ldflags="-nogpulib"
    )
    assert ctypes.CDLL(library).launch(None) == 7
    assert b"scale" in code_objects(library)["gfx942"]
