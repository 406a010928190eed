"""Every caller gets the code that it asked for, whatever else is built under that name."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from support import load_answer, module_source, write

import fatwood


def test_an_unchanged_load_returns_the_same_module(name, modes):
    assert load_answer(name, 1) is load_answer(name, 1)
    assert modes() == ["cached"]


def test_changed_code_becomes_the_next_version(name):
    first, second = load_answer(name, 1), load_answer(name, 2)
    assert (first.answer(), second.answer()) == (1, 2)
    assert (first.__name__, second.__name__) == (name, f"{name}_v1")
    assert sys.modules[name] is sys.modules[f"{name}_v1"] is second


def test_a_header_edit_is_seen_and_its_reversal_compiles_nothing(name, modes):
    write("main.cpp", module_source("VALUE", '#include "value.h"'))
    for value in 1, 2, 1:
        write("value.h", f"#define VALUE {value}\n")
        assert fatwood.load(name, "main.cpp").answer() == value
    assert modes() == ["cached"]


def test_a_version_does_not_take_another_extensions_name(name):
    load_answer(f"{name}_v1", 1)
    load_answer(name, 2)
    assert load_answer(name, 3).__name__ == f"{name}_v2"


def test_threads_under_one_name_each_get_their_own(name):
    values = [1, 2, 3, 1, 2, 3]
    with ThreadPoolExecutor(len(values)) as pool:
        modules = list(pool.map(lambda value: load_answer(name, value), values))
    assert [module.answer() for module in modules] == values
    assert len(set(modules)) == 3


def test_processes_in_one_build_directory_each_get_their_own(name):
    code = f"import sys, fatwood; print(fatwood.load_inline('{name}', sys.argv[1], no_implicit_headers=True).answer())"
    children = [
        subprocess.Popen([sys.executable, "-c", code, module_source(n)], stdout=subprocess.PIPE) for n in (1, 2)
    ]
    assert [int(child.communicate()[0]) for child in children] == [1, 2]


def test_a_removed_library_appears_again(name):
    path = load_answer(name, 1).__file__
    os.remove(path)
    load_answer(name, 1)
    assert os.path.isfile(path)
