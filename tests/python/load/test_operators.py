"""A library of operators is initialised once, and one that torch refuses leaves the process as it was."""

from pathlib import Path

import pytest
import torch

import fatwood

COUNTED = """#include <torch/library.h>
#include <cstdio>
static int counted = [] { FILE* log = fopen("log", "a"); fputs("x", log); return fclose(log); }();
static int64_t answer(int64_t) { return %d; }
"""

STABLE = """#include <torch/csrc/stable/library.h>
STABLE_TORCH_LIBRARY(%s, m) { m.def("f() -> ()"); }
"""


def load(name, source):
    options = {"no_implicit_headers": True, "is_python_module": False, "extra_ldflags": ["-Wl,--strip-all"]}
    return fatwood.load_inline(name, source, **options)


def test_a_stripped_library_runs_once_and_a_refused_one_overrides_nothing(name):
    implementation = f'TORCH_LIBRARY_IMPL({name}, CompositeExplicitAutograd, m) {{ m.impl("f", answer); }}\n'
    definition = f'TORCH_LIBRARY_FRAGMENT({name}, m) {{ m.def("f(int a) -> int"); }}\n'
    torch.ops.load_library(load(name, COUNTED % 1 + implementation + definition))
    assert Path("log").read_text() == "x"
    with pytest.raises(RuntimeError, match=f"the operator '{name}::f', which this process already has"):
        load(name, COUNTED % 2 + implementation + definition)
    assert getattr(torch.ops, name).f(0) == 1


@pytest.mark.every_torch
def test_a_stripped_library_of_the_stable_abi_is_refused_too(name):
    taken = torch.library.Library(name, "DEF")
    with pytest.raises(RuntimeError, match="Cannot load"):
        load(name, STABLE % name)
    del taken
