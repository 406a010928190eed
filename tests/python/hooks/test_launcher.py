import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import before_compiling, module_source, run, run_python, write

KERNEL = "namespace { __global__ void k() {} }\nint %s(bool launch) { if (launch) k<<<1, 1>>>(); return %s; }\n"


def modes_by_file(reports):
    return {Path(unit["source"]).name: unit["mode"] for line in reports() for unit in line["units"]}


def test_a_command_that_is_no_compile_runs_as_it_is():
    for arguments in ["--version"], ["--no-such-option"]:
        ours, plain = run("fatwood", "c++", *arguments), run("c++", *arguments)
        assert (ours.returncode, ours.stdout, ours.stderr) == (plain.returncode, plain.stdout, plain.stderr)
    assert "neither a command nor a compiler" in run("fatwood", "explian").stderr


def test_no_compile_refuses_a_compile_and_nothing_else(monkeypatch):
    write("a.cpp", "int a;")
    monkeypatch.setenv("FATWOOD_NO_COMPILE", "1")
    for flag in "-O1", "--coverage":
        assert "FATWOOD_NO_COMPILE" in run("fatwood", "c++", flag, "-c", "a.cpp").stderr
    assert not Path("a.o").exists()
    assert run("fatwood", "c++", "--version").returncode == 0


def test_a_signal_ends_the_compiler_too():
    write("a.cpp", "int a;")
    compiler = before_compiling("echo $$ > new; mv new pid; exec sleep 60")
    with subprocess.Popen(["fatwood", compiler, "-c", "a.cpp"]) as launcher:
        while not Path("pid").exists() and launcher.poll() is None:
            time.sleep(0.01)
        launcher.terminate()
    assert launcher.returncode == -signal.SIGTERM
    with pytest.raises(ProcessLookupError):
        os.kill(int(Path("pid").read_text()), 0)


@pytest.mark.every_torch
@pytest.mark.parametrize("use_ninja", [True, False])
def test_setup_py_builds_through_the_launcher(use_ninja, ninja, reports):
    write("main.cpp", module_source(12))
    write(
        "setup.py",
        f"""import fatwood, setuptools
setuptools.setup(name="made", ext_modules=[fatwood.CppExtension("made", ["main.cpp"])],
                 cmdclass={{"build_ext": fatwood.BuildExtension.with_options(use_ninja={use_ninja})}})""",
    )
    result = run(sys.executable, "setup.py", "build_ext", "--inplace")
    assert result.returncode == 0, result.stdout + result.stderr
    assert modes_by_file(reports) == {"main.cpp": "sliced"}
    assert run_python("import torch, made; print(made.answer())") == ["12"]


def test_objects_that_were_compiled_to_one_name_link_together(nvcc, reports):
    for function in "one", "two":
        write("k.cu", KERNEL % (function, 1))
        assert run("fatwood", nvcc, "-arch=sm_90", "-Xcompiler=-fPIC", "-c", "k.cu").returncode == 0
        Path("k.o").rename(f"{function}.o")
    assert [unit["mode"] for line in reports() for unit in line["units"]] == ["sliced"] * 2
    assert run("c++", "-shared", "one.o", "two.o", "-o", "both.so").stderr == ""


def test_cmake_builds_cuda_through_the_launcher_and_sees_a_changed_header(nvcc, ninja, reports):
    write("a.cu", '#include "value.h"\n' + KERNEL % ("a", "VALUE"))
    write("more/a.cu", KERNEL % ("b", "10"))
    write("value.h", "#define VALUE 1\n")
    write("main.cpp", "int a(bool), b(bool);\nint main() { return a(false) + b(false); }\n")
    write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.24)\nproject(p CXX CUDA)\nadd_executable(p main.cpp a.cu more/a.cu)\n",
    )
    launchers = [f"-DCMAKE_{language}_COMPILER_LAUNCHER={shutil.which('fatwood')}" for language in ("CXX", "CUDA")]
    # NVIDIA's wheels have their libraries where nvcc does not look.
    cuda = [f"-DCMAKE_CUDA_COMPILER={nvcc}", f"-DCMAKE_CUDA_FLAGS=-L{Path(nvcc).parents[1]}/lib"]
    result = run("cmake", "-B", "out", "-G", "Ninja", "-DCMAKE_CUDA_ARCHITECTURES=90", *cuda, *launchers)
    assert result.returncode == 0, result.stderr
    for value in 1, 2:
        write("value.h", f"#define VALUE {value}\n")
        result = run(ninja, "-C", "out")
        assert result.returncode == 0, result.stdout
        assert run("out/p").returncode == 10 + value
    assert [unit["mode"] for line in reports() for unit in line["units"]] == ["sliced"] * 4
    assert "no work to do" in run(ninja, "-C", "out").stdout
