"""HIP files under a real compiler. No kernel is run."""

import ctypes
import re
from pathlib import Path

import pytest
from rocm import SkeletonRocm, code_objects
from support import run, write

import fatwood

RUNTIME = "#include <hip/hip_runtime.h>\n"
SCALE = """
template <class T> __global__ void scale(T* p, T by) { p[threadIdx.x] *= sqrt(by); }
extern "C" int %s(float* p) { if (p) scale<<<1, 64>>>(p, 2.f); return 7; }
"""


@pytest.fixture(autouse=True)
def hipcc(program, monkeypatch):
    for name in "ROCM_HOME", "ROCM_PATH", "PYTORCH_ROCM_ARCH":
        monkeypatch.delenv(name, raising=False)
    return program("hipcc")


def test_sliced_code_objects_are_those_of_hipcc(hipcc, reports):
    write("scale.hip", RUNTIME + SCALE % "launch")
    flags = ["-fuse-cuid=none", "--offload-arch=gfx90a", "--offload-arch=gfx1030"]
    library = fatwood.build("scale.hip", "scale.so", extra_cuda_cflags=flags)
    (unit,) = reports()[-1]["units"]
    assert unit["mode"] == "sliced"
    assert unit["kept_tokens"] < unit["tokens"] / 4
    assert ctypes.CDLL(library).launch(None) == 7
    assert run(hipcc, "-std=c++17", "-fPIC", *flags, "-c", "scale.hip", "-o", "plain.o").returncode == 0
    assert set(code_objects(library)) == {"gfx90a", "gfx1030"}
    assert code_objects(library) == code_objects("plain.o")


def test_objects_and_files_without_kernels_link_into_a_program(modes):
    for name in "first", "second":
        write(f"{name}/scale.hip", RUNTIME + SCALE % name)
        fatwood.build(f"{name}/scale.hip", f"{name}/scale.o", arch="gfx90a")
    write(
        "main.cpp",
        RUNTIME + 'extern "C" int first(float*), second(float*);\nint main() { return first(0) + second(0); }',
    )
    fatwood.build("main.cpp", "program", arch="gfx90a", extra_ldflags="first/scale.o second/scale.o")
    assert modes() == ["sliced"]
    assert run("./program").returncode == 14


def test_relocatable_device_code_is_linked_by_rocm(monkeypatch):
    rocm = SkeletonRocm("rocm")  # Debian's hipcc may find an lld that is too old for this
    monkeypatch.setenv("ROCM_HOME", str(rocm.home))
    fatwood.build(write("a.hip", ""), "joined.so", arch="gfx90a", extra_cflags="-fgpu-rdc")
    assert rocm.last_call("bin/hipcc", "-shared")[1:4] == ["-fgpu-rdc", "--hip-link", "--offload-arch=gfx90a"]


def test_a_bundle_serves_another_store_for_the_same_architecture_only(monkeypatch):
    write("scale.hip", RUNTIME + SCALE % "launch")
    built = Path(fatwood.build("scale.hip", "bundled.so", arch="gfx90a")).read_bytes()
    assert run("fatwood", "cache", "export", "bundle", "bundled.so").returncode == 0
    monkeypatch.setenv("FATWOOD_CACHE_DIR", "other store")
    monkeypatch.setenv("FATWOOD_NO_COMPILE", "1")
    assert run("fatwood", "cache", "import", "bundle").returncode == 0
    assert Path(fatwood.build("scale.hip", "elsewhere/bundled.so", arch="gfx90a")).read_bytes() == built
    with pytest.raises(RuntimeError, match="FATWOOD_NO_COMPILE is 1"):
        fatwood.build("scale.hip", "bundled.so", arch="gfx908")


def test_the_launcher_slices_for_hipcc(hipcc, modes):
    write("scale.cu", RUNTIME + SCALE % "launch")
    command = [hipcc, "-std=c++17", "-fuse-cuid=none", "--offload-arch=gfx90a", "-c", "scale.cu", "-o"]
    assert run("fatwood", *command, "ours.o").returncode == 0
    assert modes() == ["sliced"]
    assert run(*command, "plain.o").returncode == 0
    assert code_objects("ours.o") == code_objects("plain.o")


@pytest.mark.parametrize(
    ("flags", "mode"),
    [("", "sliced"), pytest.param("-fno-eliminate-unused-debug-types", "plain", marks=pytest.mark.thorough)],
)
def test_a_header_that_only_the_device_reads_counts(flags, mode, modes):
    write("value.hip", RUNTIME + '#if __HIP_DEVICE_COMPILE__\n#include "body.h"\n#endif\n__global__ void k(int* p) {}')
    for name in "before", "after":
        write("body.h", f"__global__ void {name}() {{}}\n")
        library = fatwood.build("value.hip", "value.so", arch="gfx90a", extra_cflags=flags)
        assert modes() == [mode]
        assert name.encode() in code_objects(library)["gfx90a"]


# What would leave the device without code or data that the host counts on, or with other code.
TRAPS = {
    "a device variable that only host code names": (
        "",
        "__device__ int expected;\nvoid set(int v) { (void)hipMemcpyToSymbol(HIP_SYMBOL(expected), &v, 4); }",
    ),
    "a kernel that a library launches": (
        "template <class F> __global__ void expected(F f) { f(); }\n"
        "template <class F> void launch(F f) { expected<<<1, 1>>>(f); }\n"
        "inline void unused() {}",
        "void go(int* p) { launch([=] __device__() { *p = 1; }); }",
    ),
    "functions that a pragma gives to the device": (
        "#pragma clang force_cuda_host_device begin\ninline int first() { return 1; }\n"
        "inline int twice(int x) { return 2 * x; }\n#pragma clang force_cuda_host_device end",
        "__global__ void expected(int* p) { *p = twice(*p); }",
    ),
    "arithmetic that the compiler turns into calls": (
        "#include <complex>",
        "__global__ void expected(std::complex<float>* p) { *p = p[1] * p[2]; }",
    ),
    "overloads for each side": (
        "__host__ inline int side() { return 1; }\n__device__ inline int side() { return 2; }",
        "__global__ void expected(int* p) { *p = side(); }\nint on_host() { return side(); }",
    ),
}


@pytest.mark.parametrize("trap", TRAPS)
def test_slicing_keeps_the_device_code(trap, monkeypatch, reports):
    monkeypatch.setenv("FATWOOD_VERIFY", "1")
    library, use = TRAPS[trap]
    write("library/lib.h", library + "\n")
    write("use.hip", f"{RUNTIME}#include <lib.h>\n{use}\n")
    built = fatwood.build("use.hip", "use.so", arch="gfx90a", extra_cflags="-isystem library")
    (unit,) = reports()[-1]["units"]
    assert (unit["mode"], unit["verdict"]) == ("sliced", "same")
    assert b"expected" in code_objects(built)["gfx90a"]


def test_a_kernel_that_the_passes_name_differently_is_compiled_whole(reports):
    # Clang numbers the lambdas of a namespace, and the device's slice has no use for the first.
    write("library/first.h", "auto on_host = [] { return 1; };")
    source = """
    #include <first.h>
    auto on_device = [] { return 2; };
    template <class F> __global__ void apply(F f, int* p) { *p = f(); }
    void go(int* p) { apply<<<1, 1>>>(on_device, p); }
    """
    write("lambdas.hip", RUNTIME + source)
    library = fatwood.build("lambdas.hip", "lambdas.so", arch="gfx90a", extra_cuda_cflags=["-isystem", "library"])
    (unit,) = reports()[-1]["units"]
    assert unit["mode"] == "plain"
    assert "made no kernel for" in unit["reason"]
    (kernel,) = set(re.findall(rb"(_Z5apply\w+)\.kd", code_objects(library)["gfx90a"]))
    assert Path(library).read_bytes().count(kernel + b"\0") > code_objects(library)["gfx90a"].count(kernel + b"\0")


def test_resource_usage_is_printed_from_the_store_too(modes):
    write("scale.hip", RUNTIME + SCALE % "launch")
    for mode in "sliced", "cached":
        result = run("fatwood", "build", "scale.hip", "-o", "scale.o", "--arch", "gfx90a", "--resource-usage")
        assert re.search(r"scale.hip:3:\d+: remark: +VGPRs", result.stderr)
        assert modes() == [mode]


def test_an_architecture_that_the_compiler_lacks_is_named_with_those_that_it_has():
    write("empty.hip", "")
    with pytest.raises(ValueError, match=r"(?s)gfx999.*builds for .*gfx90a.*Name another architecture"):
        fatwood.build("empty.hip", "empty.o", arch="gfx999")
