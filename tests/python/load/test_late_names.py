"""Modules whose names are written into an object that was compiled without them."""

import pytest
import torch
from support import run, write

import fatwood

pytestmark = pytest.mark.every_torch


def compiled(reports):
    steps = reports()[-1]["units"][0]["steps"]
    return [step["name"] for step in steps if step["name"].startswith("compile") and not step["cached"]]


def test_bindings_with_one_signature_share_their_compile(name, reports):
    definitions = write(
        "definitions.cpp",
        """#include <stdexcept>
        long twice(long x, bool) { return 2 * x; }
        long a_much_longer_name_than_that(long x, bool fails) {
          return fails ? throw std::out_of_range("far") : -x;
        }""",
    )
    assert run("c++", "-fPIC", "-c", definitions, "-o", "definitions.o").returncode == 0
    linking = {"extra_ldflags": [definitions.replace(".cpp", ".o")]}
    first = fatwood.load_inline(name, "long twice(long x, bool unused);", functions="twice", **linking)
    longer = "a_much_longer_name_than_that"
    second = fatwood.load_inline(
        f"{name}_b", f"long {longer}(long, bool fails);", functions={longer: "Help."}, **linking
    )
    assert [step["name"] for step in reports()[-1]["units"][0]["steps"]] == ["preprocess host", "compile"]
    assert not compiled(reports)
    assert (first.twice(4, False), getattr(second, longer)(4, False)) == (8, -4)
    assert (first.__name__, second.__name__, first.twice.__module__) == (name, f"{name}_b", name)
    assert first.twice.__doc__.endswith("-> int\n\ntwice\n")
    assert getattr(second, longer).__doc__.startswith(f"{longer}(arg0: ")
    assert getattr(second, longer).__doc__.endswith("\n\nHelp.\n")
    with pytest.raises(RuntimeError, match="far"):
        getattr(second, longer)(4, True)
    with pytest.raises(TypeError, match=r"twice\(\): incompatible function arguments"):
        first.twice(torch.ones(2), None)

    # The C library has one too, so this is an overload.
    with pytest.raises(RuntimeError, match="unresolved overloaded function"):
        fatwood.load_inline(f"{name}_c", "long gamma(long, bool);", functions="gamma")


@pytest.mark.parametrize(
    ("own_name", "is_shared"),
    [
        ('"-"', True),
        pytest.param("__func__", False, marks=pytest.mark.thorough),
        pytest.param("sizeof(__func__)", False, marks=pytest.mark.thorough),
    ],
)
def test_an_edit_in_a_running_process_leaves_the_bindings_object(name, reports, own_name, is_shared):
    binding = f"""#include <pybind11/pybind11.h>
        int value();
        PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {{
          m.def("value", [] {{ return value(); }});
          m.attr("own") = {own_name};
        }}"""
    for version, suffix in enumerate(["", "_v1"]):
        sources = [write("binding.cpp", binding), write("value.cpp", f"int value() {{ return {version}; }}")]
        module = fatwood.load(name, sources)
        assert (module.value(), module.__name__) == (version, name + suffix)
        function = f"pybind11_init_{name}{suffix}"
        assert module.own == {'"-"': "-", "__func__": function, "sizeof(__func__)": len(function) + 1}[own_name]
    assert bool(compiled(reports)) != is_shared


@pytest.mark.thorough
def test_a_header_of_a_shared_binding_reads_its_own_line(name, tmp_path):
    for blank in 0, 5:
        write(
            "where.h",
            "inline int here(int n = __builtin_LINE()) { return n; }" + "\n" * blank + "int g() { return here(); }",
        )
        assert run("sh", "-c", "echo 'int g(); int f() { return g(); }' | c++ -fPIC -xc++ -c - -o f.o").returncode == 0
        places = {"extra_include_paths": [str(tmp_path)], "extra_ldflags": [str(tmp_path / "f.o")]}
        module = fatwood.load_inline(f"{name}{blank}", "#include <where.h>\nint f();", functions="f", **places)
        assert module.f() == 1 + blank


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("header", "answer", "docstring"),
    [
        ('inline void q() { extern int f() __asm__("other"); }', 2, "f"),
        ("#define def(name, function, text) def(name, function, #function)", 1, "torch::wrap_pybind_function(f)"),
    ],
)
def test_a_binding_is_not_shared_if_a_header_meddles_with_its_names(name, tmp_path, header, answer, docstring):
    write("f.cpp", 'int f() { return 1; } extern "C" int other() { return 2; }')
    assert run("c++", "-fPIC", "-c", "f.cpp").returncode == 0
    write("mine.h", header + "\n")
    places = {"extra_include_paths": [str(tmp_path)], "extra_ldflags": [str(tmp_path / "f.o")]}
    module = fatwood.load_inline(name, "#include <mine.h>\nint f();", functions="f", **places)
    assert (module.f(), module.f.__doc__.splitlines()[-1]) == (answer, docstring)


@pytest.mark.thorough
def test_a_default_argument_gets_the_real_name_of_the_modules_function(name):
    source = """#include <pybind11/pybind11.h>
        int length(std::string_view function = __builtin_FUNCTION()) { return function.size(); }
        PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.attr("length") = length(); }"""
    module = fatwood.load(name, [write("binding.cpp", source)], extra_cflags=["-O2"])
    assert module.length == len(f"pybind11_init_{name}")
