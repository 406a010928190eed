"""Modules that are described directly. The rules for their flags are tested in tests/engine/frontend."""

import ctypes
import importlib.util

import pytest
from support import module_source, run, write

import fatwood

MODULE_FILE = """# Caf\xe9
name = "gate"
sources = ["src/gate.cpp"]
extra_cflags = ["-DPLUS=1 -DTORCH_EXTENSION_NAME=gate"]
extra_include_paths = ["own"]
system_include_paths = ["third party"]
limited_api = "3.9"
"""


def import_file(name, path):
    spec = importlib.util.spec_from_file_location(name, path)
    return importlib.util.module_from_spec(spec)


def test_a_file_and_a_call_describe_the_same_module(modes, monkeypatch):
    write("my op/own/own.h", "#define OWN 10\n")
    write("my op/third party/library.h", "inline int value() { return 100; }\n")
    preamble = "#include <own.h>\n#include <library.h>"
    write("my op/src/gate.cpp", module_source("Py_LIMITED_API + value() + OWN + PLUS", preamble))
    write("my op/gate.toml", b"\xef\xbb\xbf" + MODULE_FILE.replace("\n", "\r\n").encode("latin-1"))
    result = run("fatwood", "build", "my op/gate.toml", "-o", "out/gate.so")
    assert (result.returncode, modes()) == (0, ["sliced"]), result.stderr
    assert import_file("gate", "out/gate.so").answer() == 0x03090000 + 111

    monkeypatch.chdir("my op")
    fatwood.build_module(
        "gate",
        "src/gate.cpp",
        "../again.so",
        extra_cflags=["-DPLUS=1", "-DTORCH_EXTENSION_NAME=gate"],
        extra_include_paths="own",
        system_include_paths=["third party"],
        limited_api="3.9",
    )
    assert modes() == ["cached"]


@pytest.mark.every_torch
def test_a_module_may_link_torch(name):
    shim = "#include <torch/csrc/inductor/aoti_torch/c/shim.h>"
    source = write("main.cpp", module_source("aoti_torch_dtype_float32()", shim))
    assert import_file(name, fatwood.build_module(name, source, f"{name}.so", with_torch=True)).answer() == 6


@pytest.mark.thorough
def test_a_module_without_torch_links_device_code(nvcc):
    write("a.cu", '__device__ int f();\n__global__ void k(int* x) { *x = f(); }\nextern "C" int answer() { return 5; }')
    write("b.cu", "__device__ int f() { return 1; }")
    library = fatwood.build_module("comm", ["a.cu", "b.cu"], "comm.so", arch="sm_90", device_link=True)
    assert ctypes.CDLL(library).answer() == 5


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        (["m.toml", "-o", "m.so", "-O3"], "--opt-level does not go with a module file"),
        (["m.toml", "a.cpp", "-o", "m.so"], "stands alone"),
        (["m.toml", "-o", "a.cpp"], "must end in .so"),
        (["m.toml", "-o", "m.so"], "gone.cpp does not exist"),
        (["gone.toml", "-o", "m.so"], "gone.toml"),
    ],
)
def test_misuse_of_a_module_file_is_explained(arguments, text):
    write("m.toml", 'name = "m"\nsources = ["gone.cpp"]\n')
    result = run("fatwood", "build", *arguments)
    assert result.returncode == 1
    assert text in result.stderr
