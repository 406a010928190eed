"""How fatwood and torch.utils.cpp_extension get along."""

import inspect
import os
import warnings
from pathlib import Path

import pytest
import torch
from support import load_answer, module_source, run_python, wrap_tool, write
from torch.utils import cpp_extension

import fatwood

pytestmark = pytest.mark.every_torch


@pytest.mark.parametrize("function", ["load", "load_inline", "_jit_compile", "_get_build_directory"])
def test_signatures_are_torchs(function):
    def parameters(module):
        return [(p.name, p.default, p.kind) for p in inspect.signature(getattr(module, function)).parameters.values()]

    own = [] if function.startswith("_") else [("lazy", None, inspect.Parameter.KEYWORD_ONLY)]
    assert parameters(fatwood) == parameters(cpp_extension) + own


def test_the_default_build_directory_is_torchs(tmp_path, monkeypatch):
    monkeypatch.delenv("TORCH_EXTENSIONS_DIR")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    ours = fatwood._get_build_directory("any", verbose=False)
    assert os.path.isdir(ours)
    assert ours == cpp_extension._get_build_directory("any", verbose=False)


def test_other_names_are_torchs():
    assert fatwood.COMMON_NVCC_FLAGS is cpp_extension.COMMON_NVCC_FLAGS
    assert not hasattr(fatwood, "no_such_name")


def test_compiler_flags_are_torchs(name, nvcc, ninja, tmp_path, monkeypatch):
    if not os.path.exists(f"{cpp_extension.CUDA_HOME}/bin/nvcc"):
        pytest.skip("stock torch does not find this machine's CUDA toolkit")
    record = f'case " $* " in *" -c "*) printf "%s\\n" "$@" > "{tmp_path}/${{0##*/}}.words"; exit 1; esac'
    monkeypatch.setenv("CXX", wrap_tool("c++", record))
    monkeypatch.setenv("PYTORCH_NVCC", wrap_tool(nvcc, record))
    monkeypatch.setenv("CC", "gcc")
    monkeypatch.setenv("TORCH_CUDA_ARCH_LIST", "Ampere 9.0a")
    monkeypatch.setenv("FATWOOD_SLICE", "0")
    flags = {"extra_cflags": ["-O2 -DA='\"a b\"'"], "extra_cuda_cflags": ["-O3"], "extra_include_paths": ["in c"]}

    def flags_seen(builder, source, tool):
        with pytest.raises(RuntimeError):
            builder.load(name, [write(source, f"// {source}")], with_cuda=True, **flags)
        words = Path(f"{tool}.words").read_text().splitlines()
        os.remove(f"{tool}.words")
        outputs = {index + 1 for index, word in enumerate(words) if word in ("-o", "-MF")}
        ignored = ("-M", "-o", "-c", "-DTORCH_EXTENSION_NAME=")
        return [w for i, w in enumerate(words) if i not in outputs and (w == "-ccbin" or not w.startswith(ignored))]

    for source, tool in ("a.cpp", "c++"), ("a.cu", "nvcc"):
        assert flags_seen(fatwood, source, tool) == flags_seen(cpp_extension, source, tool)


def test_a_pinned_cxx17_is_replaced_only_if_torch_refuses_it(name):
    refused = torch.__version__ >= "2.14"
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        module = load_answer(name, "__cplusplus", extra_cflags=["-std=c++17"])
    assert module.answer() == (202002 if refused else 201703)
    assert len([warning for warning in caught if "c++17" in str(warning.message)]) == refused


def test_disabling_hands_the_call_to_torch_and_versions_stay_apart(name, ninja, monkeypatch, reports):
    first = load_answer(name, 1)
    monkeypatch.setenv("FATWOOD_DISABLE", "1")
    second = load_answer(name, 2)
    assert len(reports()) == 1
    monkeypatch.setenv("FATWOOD_DISABLE", "0")
    modules = [first, second, load_answer(name, 3)]
    assert [module.answer() for module in modules] == [1, 2, 3]
    assert [module.__name__ for module in modules] == [name, f"{name}_v1", f"{name}_v2"]


def test_sycl_is_handed_to_torch(name, monkeypatch):
    monkeypatch.setattr(cpp_extension, "load", lambda **arguments: arguments["sources"])
    monkeypatch.setattr(cpp_extension, "load_inline", lambda **arguments: arguments["sycl_sources"])
    assert fatwood.load(name, ["a.sycl"]) == ["a.sycl"]
    assert fatwood.load_inline(name, "", sycl_sources="kernel") == "kernel"


def test_install_reaches_functions_imported_earlier(ninja, reports):
    write("main.cpp", module_source(6))
    printed = run_python("""
        import os
        from torch.utils.cpp_extension import load as early
        import fatwood
        fatwood.install()
        fatwood.install()
        from torch.utils.cpp_extension import _get_build_directory, _import_module_from_library, _jit_compile, load
        print(early("early", ["main.cpp"]).answer())
        folder = _get_build_directory("private", verbose=False)
        _jit_compile("private", ["main.cpp"], None, None, None, None, None, folder, False, None, None, True, False)
        print(_import_module_from_library("private", folder, True).answer())
        os.environ["FATWOOD_DISABLE"] = "1"
        print(load("stock", ["main.cpp"]).answer())
    """)
    assert printed == ["6", "6", "6"]
    assert [report["name"] for report in reports()] == ["early", "private"]
