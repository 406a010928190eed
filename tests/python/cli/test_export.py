"""Plans for other tools, tried with those tools."""

import ctypes
import importlib.util
import json
import os
import time
from pathlib import Path

import pytest
from support import load_answer, module_source, run, write

import fatwood

ODD = "a b:c$d"


def succeed(*command):
    result = run(*command)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def edit(path, text):
    """Later than any output, even where the clock of files is coarse."""
    write(path, text)
    time.sleep(0.02)
    os.utime(path)


def test_ninja_builds_namesakes_in_odd_folders_and_follows_headers(ninja):
    write(f"{ODD}/include/value.h", "#define VALUE 1\n")
    write(f"{ODD}/one/part.cpp", "#include <value.h>\nint part() { return VALUE; }\n")
    write(f"{ODD}/two/part.cpp", "#include <stdio.h>\nint part();\nint main() { printf(TEXT, part()); }\n")
    sources = [f"{ODD}/one/part.cpp", f"{ODD}/two/part.cpp"]
    flags = ["-D", 'TEXT="$a; %d"', f"--cflags='-I{ODD}/include'", "-o", f"out {ODD}/program"]
    succeed("fatwood", "export", f"out {ODD}/build.ninja", *sources, *flags)
    build = [ninja, "-C", f"out {ODD}"]
    succeed(*build)
    assert succeed(f"out {ODD}/program") == "$a; 1"
    assert "no work to do" in succeed(*build)
    edit(f"{ODD}/include/value.h", "#define VALUE 2\n")
    assert "[2/2]" in succeed(*build)
    assert succeed(f"out {ODD}/program") == "$a; 2"


def test_ninja_links_device_code_from_odd_folders(ninja, nvcc):
    write(f"{ODD}/value.h", "#define VALUE 5\n")
    kernel = "__device__ int f() { return 1; }\n__global__ void k(int* x) { *x = f(); }\n"
    write(f"{ODD}/k.cu", f'#include "value.h"\n{kernel}extern "C" int answer() {{ return VALUE; }}\n')
    write(f"{ODD}/m.toml", 'name = "m"\nsources = ["k.cu"]\ndevice_link = true\n')
    succeed("fatwood", "export", f"out {ODD}/build.ninja", f"{ODD}/m.toml", "--arch", "sm_90")
    succeed(ninja, "-C", f"out {ODD}")
    assert ctypes.CDLL(f"out {ODD}/m.so").answer() == 5
    assert "no work to do" in succeed(ninja, "-C", f"out {ODD}")
    edit(f"{ODD}/value.h", "#define VALUE 6\n")
    assert "[3/3]" in succeed(ninja, "-C", f"out {ODD}", "-n")


def test_the_latest_build_of_an_extension_is_exported_under_its_own_name(name, ninja):
    load_answer(name, 1)
    load_answer(name, 2)
    succeed("fatwood", "export", "out/build.ninja", name)
    succeed(ninja, "-C", "out")
    spec = importlib.util.spec_from_file_location(f"exported.{name}", f"out/{name}.so")
    assert importlib.util.module_from_spec(spec).answer() == 2


def test_clangd_opens_what_load_leaves(name, program):
    write(f"{ODD}/value.h", "#define VALUE FLAG\n")
    source = write("main.cpp", module_source("VALUE", "#include <value.h>"))
    fatwood.load(name, source, extra_cflags=["-DFLAG=1"], extra_include_paths=[ODD])
    check = [program("clangd"), f"--check={source}", "--check-lines=1"]
    succeed(*check, f"--compile-commands-dir=extensions/{name}")
    assert run(*check).returncode != 0
    succeed("fatwood", "export", "compile_commands.json", name)
    assert Path("compile_commands.json").read_text() == Path(f"extensions/{name}/compile_commands.json").read_text()


def test_clangd_reads_cuda_without_meeting_nvccs_options(nvcc, program):
    write("k.cu", "__global__ void k(int* x) { *x = threadIdx.x + FLAG; }\nstatic_assert(FLAG == 3);\n")
    succeed("fatwood", "export", "compile_commands.json", "k.cu", "--arch", "sm_90", "-DFLAG=3", "--fast-math")
    [entry] = json.loads(Path("compile_commands.json").read_text())
    assert entry["file"] == os.path.abspath("k.cu")
    output = run(program("clangd"), "--check=k.cu", "--check-lines=1").stderr
    assert "All checks completed" in output
    # A Clang may be too old for the toolkit's own headers, so only errors about the command and this file count.
    assert not [line for line in output.splitlines() if "[drv_" in line or "FLAG'" in line or "static_assert" in line]


def test_load_leaves_another_tools_database_alone(name):
    theirs = write("build/compile_commands.json", "[]")
    load_answer(name, 1, build_directory="build")
    assert Path(theirs).read_text() == "[]"


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        (["a.cpp", "b.cpp"], "Name build.ninja or compile_commands.json"),
        (["build.ninja", "never_built"], "nothing of that name has been built"),
        (["build.ninja", "never_built", "-g"], "--debug does not go with the name of a build"),
        (["build.ninja", "gone.cpp"], "gone.cpp does not exist"),
        (["build.ninja", "a|b.cpp"], "cannot hold the '|'"),
        (["build.ninja", "a.cpp", "-DA=1\nbuild evil: phony"], "cannot hold the line break"),
    ],
)
def test_misuse_of_export_is_explained_and_writes_nothing(arguments, text):
    for file in "a.cpp", "a|b.cpp":
        write(file, "int x;")
    result = run("fatwood", "export", *arguments)
    assert result.returncode == 1
    assert text in result.stderr
    assert (Path("a.cpp").read_text(), os.path.exists("build.ninja")) == ("int x;", False)
