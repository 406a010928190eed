import copy
import importlib
import os
import sys
from pathlib import Path

import pytest
import torch
from support import before_compiling, load_answer, module_source, run, run_python, write

import fatwood


def test_files_become_a_module_in_the_build_directory(name, tmp_path, modes):
    write("main.cpp", module_source("other()", "long other();"))
    write("more/main.cpp", "long other() { return 7; }")
    module = fatwood.load(name, ["main.cpp", Path("more/main.cpp")])
    assert module.answer() == 7
    assert module.__file__ == str(tmp_path / "extensions" / name / f"{name}.so")
    assert os.path.isfile(module.__file__)
    assert modes()[0] == "sliced"


def test_the_module_can_be_imported_by_name(name):
    module = load_answer(name, 1)
    assert importlib.import_module(name) is module


def test_a_python_module_of_the_same_name_stays_in_sys_modules(name, monkeypatch):
    monkeypatch.setitem(sys.modules, name, copy)
    assert load_answer(name, 1).answer() == 1
    assert sys.modules[name] is copy


def test_inline_sources_are_written_for_people_to_read(name):
    load_answer(name, 1, build_directory="made/here")
    assert Path("made/here/main.cpp").read_text() == module_source(1)


def test_flags_are_shell_words(name):
    flags = ["-DA=1 -DB=20", "", "-DTEXT='\"a b\"'"]
    assert load_answer(name, "A + B + 100 * sizeof(TEXT)", extra_cflags=flags).answer() == 421


def test_the_callers_lists_stay_as_they_were(name):
    lists = {"cpp_sources": [module_source(1)], "extra_ldflags": ["-lm"], "extra_include_paths": ["."]}
    before = copy.deepcopy(lists)
    fatwood.load_inline(name, no_implicit_headers=True, **lists)
    assert lists == before


def test_relative_flags_and_origin_mean_the_build_directory(name):
    write("out/include/other.h", "long other();")
    source = write("other.cpp", "long other() { return 5; }")
    assert run("c++", "-shared", "-fPIC", source, "-o", f"out/lib{name}.so").returncode == 0
    flags = {"extra_cflags": ["-Iinclude"], "extra_ldflags": ["-L.", f"-l{name}", "-Wl,-rpath,'$$ORIGIN'"]}
    assert load_answer(name, "other()", "#include <other.h>", build_directory="out", **flags).answer() == 5


def test_a_standalone_program_runs(name):
    source = write("main.cpp", '#include <cstdio>\nint main() { std::puts("hello"); }')
    program = fatwood.load(name, source, is_python_module=False, is_standalone=True)
    assert os.path.basename(program) == name
    assert run(program).stdout == "hello\n"


def test_a_programs_path_runs_it_after_another_process_has_built_under_its_name(name):
    request = {"name": name, "is_python_module": False, "is_standalone": True, "build_directory": "out"}
    ours = fatwood.load(sources=write("one.cpp", "int main() { return 1; }"), **request)
    other = write("two.cpp", "int main() { return 2; }")
    [theirs] = run_python(f"import fatwood; print(fatwood.load(sources={other!r}, **{request}))")
    assert [run(path).returncode for path in (ours, theirs, f"out/{name}")] == [1, 2, 2]


def test_an_old_torch_has_its_own_abi_and_order_of_arguments(name, monkeypatch):
    monkeypatch.setattr(torch, "__version__", "2.6.0")
    monkeypatch.setattr(torch._C, "_GLIBCXX_USE_CXX11_ABI", False)
    monkeypatch.setattr(torch._C, "_PYBIND11_STDLIB", "abc", raising=False)
    source = write("a.cpp", module_source("sizeof PYBIND11_STDLIB + _GLIBCXX_USE_CXX11_ABI + TEN", "#include <ten.h>"))
    write("include/ten.h", "#define TEN 10\n")
    assert fatwood.load(name, source, None, None, None, ["include"]).answer() == 14


def test_a_switch_is_0_or_1(name, monkeypatch):
    monkeypatch.setenv("FATWOOD_DISABLE", "false")
    with pytest.raises(ValueError, match="FATWOOD_DISABLE is 'false'; set it to 0 or 1"):
        load_answer(name, 1)
    assert "set it to 0 or 1" in run("fatwood", "c++", "-c", write("a.cpp", "")).stderr


def test_python_may_end_while_another_thread_builds(name, tmp_path, monkeypatch):
    monkeypatch.setenv("CXX", before_compiling(f"touch {tmp_path}/began; sleep 60"))
    source = write("main.cpp", "int answer() { return 1; }")
    words = run_python(f"""
        import os, sys, threading, time, fatwood
        class Late:
            def __del__(self, sleep=time.sleep, is_late=sys.is_finalizing, write=os.write):
                sleep(0.5)
                write(1, b"late" if is_late() else b"early")
        sys.modules["late"] = Late()
        threading.Thread(target=fatwood.load, args=({name!r}, [{source!r}]), daemon=True).start()
        for _ in range(600):
            time.sleep(0 if os.path.exists("began") else 0.1)""")
    assert words == ["late"]
    assert (tmp_path / "began").exists()


def test_a_plain_library_gives_its_path(name):
    path = fatwood.load_inline(name, "int unused;", is_python_module=False, no_implicit_headers=True)
    assert isinstance(path, str)
    assert path.endswith(f"/{name}.so")
    assert os.path.isfile(path)


@pytest.mark.parametrize(
    "save",
    [
        pytest.param(lambda text: text.replace("\n", "\r\n").encode(), id="crlf"),
        pytest.param(lambda text: text.encode("utf-8-sig"), id="byte-order-mark"),
        pytest.param(lambda text: text.encode("latin-1"), id="latin-1"),
        pytest.param(lambda text: text.rstrip().encode(), id="no-last-line-feed"),
    ],
)
def test_files_as_people_save_them_give_the_same_module(name, save, modes):
    write("my $files: #1/value.h", save("#pragma once\n#define VALUE \\\n  40 // größer\n"))
    source = write("my $files: #1/main.cpp", save(module_source("VALUE + __LINE__", '#include "value.h" // café')))
    assert fatwood.load(name, source, build_directory="my build").answer() == 43
    assert modes() == ["sliced"]


def test_clang_builds_too(name, clang, monkeypatch, modes):
    monkeypatch.setenv("CXX", clang)
    assert load_answer(name, "__clang__").answer() == 1
    assert modes() == ["sliced"]


def test_slicing_can_be_turned_off(name, monkeypatch, modes):
    monkeypatch.setenv("FATWOOD_SLICE", "0")
    assert load_answer(name, 3).answer() == 3
    assert modes() == ["plain"]


def test_only_a_verbose_build_prints_warnings(name, capfd):
    load_answer(name, 1, "#warning quiet one")
    assert capfd.readouterr() == ("", "")
    load_answer(name, 1, "#warning loud one", verbose=True)
    assert "loud one" in capfd.readouterr().out


@pytest.mark.every_torch
def test_an_unchanged_load_in_a_new_process_starts_and_imports_nothing(name, modes):
    fatwood.load(name, write("main.cpp", module_source(9)))
    printed = run_python(f"""
        import resource, sys, torch, fatwood
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        print(fatwood.load("{name}", "main.cpp").answer(), "torch.utils.cpp_extension" in sys.modules)
        print(resource.getrusage(resource.RUSAGE_CHILDREN) == before)
    """)
    assert printed == ["9", "False", "True"]
    assert modes() == ["cached"]


def test_the_link_runs_old_initialisers_and_heeds_ld_run_path(name, monkeypatch):
    starts = 'int n; void start() { n = 7; } __attribute__((used, section(".ctors"))) void (*entry)() = start;'
    assert load_answer(name, "n", starts).answer() == 7
    monkeypatch.setenv("LD_RUN_PATH", "/some/libraries")
    assert b"/some/libraries" in Path(load_answer(name, "1").__file__).read_bytes()
