import os
import sys

import pytest
import torch
from kernel_repos import files_in, write_python_repo, write_repo
from support import run, write

import fatwood


@pytest.mark.every_torch
def test_a_repo_gives_its_package_and_stays_untouched(modes, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    repo = write_repo("a repo", "long answer() { return 6 * 7; }", light=False)
    before = files_in(repo)
    package = fatwood.load_kernel(repo)
    assert (package.answer(), package.NAME) == (42, "layers")
    assert modes() == ["sliced", "sliced"]
    namespace, name = package.add_op_namespace_prefix("answer").split("::")
    assert getattr(getattr(torch.ops, namespace), name)() == 42
    assert fatwood.load_kernel(repo) is package
    assert modes() == ["cached", "cached"]
    assert files_in(repo) == before


@pytest.mark.parametrize("light", [True, pytest.param(False, marks=pytest.mark.thorough)])
def test_every_kind_of_edit_loads_again(light):
    repo = write_repo("repo", '#include "../far/away.h"\nlong answer() { return FAR; }', light=light)
    write(repo / "far/away.h", "#define FAR 1")
    packages = [fatwood.load_kernel(repo)]
    write(repo / "far/away.h", "#define FAR 2")  # not listed in build.toml
    packages.append(fatwood.load_kernel(repo))
    assert fatwood.load_kernel(repo) is packages[-1]
    write(repo / "kernel/answer.cpp", "long answer() { return 3; }")
    packages.append(fatwood.load_kernel(repo))
    write(repo / "torch-ext/my_op/layers/__init__.py", "NAME = 'edited'")
    packages.append(fatwood.load_kernel(repo))
    assert [package.answer() for package in packages] == [1, 2, 3, 3]
    assert [package.NAME for package in packages] == ["layers"] * 3 + ["edited"]
    assert len({package.add_op_namespace_prefix("") for package in packages}) == 4


def test_two_versions_do_not_share_a_templates_statics():
    code = (
        "template <class T> struct Box { static inline T value = %d; };\nlong answer() { return Box<long>::value++; }"
    )
    assert [fatwood.load_kernel(write_repo("repo", code % number)).answer() for number in (10, 20)] == [10, 20]


def test_the_spelling_of_build_toml_makes_no_difference(modes):
    repo = write_repo("repo", "long answer() { return 7; }")
    package = fatwood.load_kernel(repo)
    text = (repo / "build.toml").read_bytes()
    write(repo / "build.toml", b"\xef\xbb\xbf# caf\xe9\r\n" + text.replace(b"\n", b"\r\n").replace(b'"', b"'"))
    assert fatwood.load_kernel(repo) is package
    assert modes() == ["cached", "cached"]


def test_extra_flags_and_libraries_reach_their_tools():
    write("outside/number.h", "extern long number;")
    assert run("c++", "-c", "-fPIC", write("number.cpp", "long number = 5;")).returncode == 0
    assert run("ar", "rcs", "libnumber.a", "number.o").returncode == 0
    repo = write_repo("repo", '#include "number.h"\nlong answer() { return number * TIMES; }')
    options = {"extra_cflags": "-DTIMES=3", "extra_include_paths": "outside", "extra_ldflags": f"-L{os.getcwd()}"}
    assert fatwood.load_kernel(repo, libraries="number", **options).answer() == 15


def test_cuda_libraries_are_found_without_being_named(nvcc, modes):
    code = """extern "C" int cublasGetProperty(int, int*);
    __global__ void fill(int* out) { *out = FROM_TABLE; }
    long answer() { int major = 0; cublasGetProperty(0, &major); return major; }"""
    package = fatwood.load_kernel(write_repo("repo", code, "cuda", 'cuda-flags = ["-DFROM_TABLE=1"]'))
    assert modes() == ["sliced", "sliced"]
    assert package.answer() == int(torch.version.cuda.split(".")[0])
    needed = run("readelf", "-d", package.library).stdout
    assert "libcublas.so" in needed
    assert "libcufft" not in needed


def test_a_python_only_repo_has_a_namespace_too():
    code = """import torch
from ._ops import add_op_namespace_prefix, ops
@torch.library.custom_op(add_op_namespace_prefix("shift"), mutates_args=())
def shift(x: torch.Tensor) -> torch.Tensor:
    return x + %d
"""
    for number in 1, 2:
        package = fatwood.load_kernel(write_python_repo("repo", code % number))
        assert package.ops.shift(torch.zeros(1)).item() == number


def test_errors_name_their_cause():
    with pytest.raises(FileNotFoundError, match=r"There is no .*build\.toml"):
        fatwood.load_kernel(".")
    with pytest.raises(ImportError, match="pip install helion"):
        fatwood.load_kernel(write_python_repo("python", "", 'python-depends = ["helion"]'))
    with pytest.warns(UserWarning, match="line 4: general.colour is an unknown key"):
        fatwood.load_kernel(write_python_repo("python", "", 'colour = "red"'))
    with pytest.raises(RuntimeError, match=r"answer\.cpp:1.*undeclared"):
        fatwood.load_kernel(write_repo("broken", "long answer() { return undeclared; }"))
    with pytest.raises(ValueError, match=r"torch 9\.0 or newer"):
        fatwood.load_kernel(write_repo("future", torch_table='minver = "9.0"'))
