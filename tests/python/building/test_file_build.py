"""`fatwood build` and `fatwood.build`, for C++ and CUDA."""

import ctypes
from pathlib import Path

import pytest
from support import run, write

import fatwood


def test_the_ending_chooses_an_object_a_library_or_a_program(modes):
    write("some headers/value.h", "#define VALUE (BASE + 2)\n")
    write("value.cpp", '#include "value.h"\nextern "C" int value() { return VALUE; }\n')
    write("main.cpp", 'extern "C" int value();\nint main() { return value(); }\n')
    flags = ["-I", "some headers", "-DBASE=40"]
    assert run("fatwood", "build", *flags, "value.cpp", "-o", "out/value.o").returncode == 0
    assert modes() == ["sliced"]
    assert run("fatwood", "build", "main.cpp", "-o", "program", "--ldflags=out/value.o").returncode == 0
    assert run("./program").returncode == 42
    library = fatwood.build("value.cpp", "libvalue.so.1", extra_include_paths="some headers", extra_cflags="-DBASE=5")
    assert ctypes.CDLL(library).value() == 7


def test_an_empty_value_takes_no_argument():
    write("main.cpp", "int main() { return 5; }\n")
    assert run("fatwood", "build", "--ldflags=", "main.cpp", "--ck-dir=", "--cflags=", "-o", "program").returncode == 0
    assert run("./program").returncode == 5


def test_saved_temporaries_appear_beside_the_output_every_time():
    write("include/value.h", "")
    write("forced.h", "")
    write("main.cpp", "#include <value.h>\nint main() {}\n")
    for _ in range(2):
        fatwood.build("main.cpp", "out/program", save_temps=True, extra_cflags="-Iinclude -include forced.h")
        (saved,) = Path("out").glob("*.ii")
        saved.unlink()


def test_cuda_is_built_for_the_named_architecture(nvcc, modes):
    write("kernel.cu", '__global__ void one(int* p) { *p = 1; }\nextern "C" int answer() { return 3; }\n')
    result = run("fatwood", "build", "--arch", "sm_80", "kernel.cu", "-o", "kernel.so", "--resource-usage")
    assert "'_Z3onePi' for 'sm_80'" in result.stderr
    assert modes() == ["sliced"]
    assert ctypes.CDLL("./kernel.so").answer() == 3
    with pytest.raises(ValueError, match=r"Unknown CUDA arch \(1.0\).*builds for.* 9.0"):
        fatwood.build("kernel.cu", "kernel.so", arch="sm_10")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent.cpp -o out", "absent.cpp does not exist"),
        ("a.cpp -o a.cpp", "has the name of a source"),
        ("a.cpp -o .", "is not a file"),
        ("a.txt -o out", "a.txt is no source"),
        ("a.cpp -o out -O7", "'7' is no optimisation level"),
        ("a.cpp -o out --arch hopper", "Unknown arch (hopper). Name one such as sm_90"),
        ("a.cpp -o out --arch sm_x", "Unknown CUDA arch (sm_x)"),
        ("a.cpp -o out --arch sm_90,gfx90a", "cannot be for both"),
    ],
)
def test_a_bad_request_is_named(arguments, message):
    write("a.cpp", "int main() {}\n")
    write("a.txt", "")
    result = run("fatwood", "build", *arguments.split())
    assert (result.returncode, Path("a.cpp").read_text()) == (1, "int main() {}\n")
    assert message in result.stderr
