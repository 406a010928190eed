"""Builds with Inductor's options, by `fatwood.build` and through `install()`."""

import ctypes
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from rocm import SkeletonRocm, code_objects, without_files
from support import run, run_python, write
from torch._inductor import codecache, config, exc
from torch._inductor.codegen.rocm.compile_command import rocm_compile_command

import fatwood
import fatwood._host.stock
from fatwood._hooks.inductor import patch_codecache

INSTANCE = """#include "ck/ck.hpp"
__global__ void instance(float* p) { *p = ck::twice(*p); }
extern "C" __attribute__((visibility("default"))) int answer() { return ck::twice(%s); }
"""

# Ours, and Inductor's for the same.
OPTIONS = [
    ({}, {}),
    ({"opt_level": 3, "debug": True}, {"compile_opt_level": "-O3", "is_debug": True}),
    ({"save_temps": True, "fast_math": False}, {"save_temps": True, "use_fast_math": False}),
    (
        {"resource_usage": True, "flush_denormals": False},
        {"print_kernel_resource_usage": True, "flush_denormals": False},
    ),
]


@pytest.fixture(autouse=True)
def ck_dir(monkeypatch):
    for name in "ROCM_HOME", "ROCM_PATH", "PYTORCH_ROCM_ARCH":
        monkeypatch.delenv(name, raising=False)
    twice = "namespace ck { template <class T> __host__ __device__ T twice(T x) { return x + x; } }\n"
    return str(Path(write("ck/include/ck/ck.hpp", "#include <hip/hip_runtime.h>\n" + twice)).parents[2])


@pytest.fixture
def skeleton(monkeypatch):
    return SkeletonRocm("rocm").choose(monkeypatch)


@pytest.mark.every_torch
@pytest.mark.parametrize("ending", ["o", "so", "exe"])
@pytest.mark.parametrize(("ours", "inductors"), OPTIONS)
def test_the_arguments_are_inductors(ours, inductors, ending, skeleton, ck_dir):
    settings = {"arch": ["gfx90a", "gfx942"], "rocm_home": str(skeleton.home), "ck_dir": ck_dir, **inductors}
    with config.patch({f"rocm.{key}": value for key, value in settings.items()}):
        expected = without_files(rocm_compile_command(["a.cpp"], "out", ending, ["-DEXTRA"]).split(" "))
    standard = next(word for word in expected if word.startswith("-std="))
    fatwood.build(
        write("a.cpp", ""),
        f"out.{ending}",
        arch=settings["arch"],
        ck_dir=ck_dir,
        extra_cflags="-DEXTRA",
        std=standard.removeprefix("-std="),
        **ours,
    )
    # Inductor compiles and links in one call.
    linking = [word for word in expected if word.startswith(("-L", "-l", "-shared"))]
    compiling = [word for word in expected if word not in linking]
    assert without_files(skeleton.last_call("llvm/bin/clang", "-c")) == [*compiling, "-x", "hip"]
    if ending != "o":
        assert set(linking) <= set(skeleton.last_call("bin/c++", "-lamdhip64"))


def test_native_means_the_gpus_that_are_there_now(skeleton, ck_dir):
    write("a.cpp", "")
    for gpu in "gfx90a", "gfx942":
        skeleton.set_gpus(f"{gpu} {gpu}")
        assert run("fatwood", "build", "a.cpp", "-o", "a.o", "--arch", "native", "--ck-dir", ck_dir).returncode == 0
        assert [word for word in skeleton.last_call("llvm/bin/clang", "-c") if "arch" in word] == [
            f"--offload-arch={gpu}"
        ]


def test_a_missing_folder_is_named(skeleton):
    with pytest.raises(FileNotFoundError, match=r"elsewhere is no Composable Kernel folder.*--ck-dir"):
        fatwood.build(write("a.cpp", ""), "a.o", arch="gfx90a", ck_dir="elsewhere")


@pytest.fixture
def code_cache(program, ck_dir, monkeypatch):
    home = str(Path(program("hipcc")).resolve().parents[1])
    monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", str(Path("inductor").absolute()))
    # Unlike install(), this is undone afterwards.
    monkeypatch.setattr(codecache.ROCmCodeCache, "compile", vars(codecache.ROCmCodeCache)["compile"])
    monkeypatch.setattr(fatwood._host.stock, "replaced", {})
    patch_codecache(codecache)
    with config.patch({"rocm.arch": ["gfx90a"], "rocm.rocm_home": home, "rocm.ck_dir": ck_dir}):
        yield codecache.ROCmCodeCache


@pytest.mark.every_torch
def test_inductor_builds_through_the_engine_from_several_threads(code_cache, ck_dir, reports):
    from torch._inductor.config import rocm

    settings = {f"rocm.{key}": getattr(rocm, key) for key in ("arch", "rocm_home", "ck_dir")}

    def build(number):
        with config.patch(settings):  # a patch may hold for one thread only
            return code_cache.compile(INSTANCE % "VALUE", "so", [f"-DVALUE={number}"])

    with ThreadPoolExecutor(4) as pool:
        built = list(pool.map(build, [1, 2, 1, 2]))
    assert [ctypes.CDLL(output).answer() for output, _, _ in built] == [2, 4, 2, 4]
    assert sorted(report["units"][0]["mode"] for report in reports()) == ["cached", "cached", "sliced", "sliced"]
    assert b"_Z8instancePf.kd" in code_objects(built[0][0])["gfx90a"]
    assert code_cache.cache[built[0][1]].input_path == built[0][2]


def test_inductor_gets_its_own_kind_of_error(code_cache):
    with pytest.raises(exc.CUDACompileError, match=r"absent.hpp' file not found"):
        code_cache.compile('#include "absent.hpp"\n', "o")


def test_install_reaches_inductor_whenever_it_is_imported():
    # Importing the real one afresh takes many seconds.
    write("torch/__init__.py", "")
    write("torch/_inductor/codecache.py", "class ROCmCodeCache:\n    compile = classmethod(lambda cls: None)\n")
    code = "import fatwood; fatwood.install(); from torch._inductor.codecache import ROCmCodeCache as cache\n"
    assert run_python(code + "print(cache.compile.__module__)") == ["fatwood._hooks.inductor"]
