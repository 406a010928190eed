"""What a machine with an empty store takes from a remote when something has changed."""

import re
import shutil
import sys

import many_kernels
from rig import finish_chores
from support import module_source, run, write

import fatwood

CHECKED = '#include <cassert>\n#include "value.h"\nint %s(int x) { assert(x); return VALUE; }\n'


def tiers():
    """Hits and misses by tier, as `fatwood cache` shows them."""
    rows = re.findall(r"(?m)^ +(\d+) +(\d+) .*\d\.\d  (.*)$", run("fatwood", "cache").stdout)
    return {tier: (int(hits), int(misses)) for hits, misses, tier in rows}


def test_unchanged_sources_come_as_objects_even_in_another_folder(make_rig, modes, tmp_path):
    remote = tmp_path / "remote"

    def load(rig, last, value=10):
        rig.write_main("first(1) + second(1)", "int first(int), second(int);")
        rig.write("first.cpp", CHECKED % "first")
        rig.write("value.h", f"#define VALUE {value}\n")
        rig.write("second.cpp", f"int second(int) {{ return {last}; }}")
        return rig.load(rig.request("first.cpp", "second.cpp"), FATWOOD_REMOTE=remote)

    builder, editor, third = make_rig(), make_rig(), make_rig()
    assert load(builder, 1) == 11
    assert load(editor, 2) == 12
    assert (modes(), len(editor.compiles())) == (["cached", "cached", "sliced"], 1)
    library = (editor.tree / "built/rigged/rigged.so").read_bytes()
    assert bytes(editor.tree / "first.cpp") in library and bytes(builder.tree) not in library
    assert load(editor, 2, 20) == 22
    assert load(third, 2, 30) == 32
    assert modes() == ["cached", "sliced", "cached"]


def test_an_edit_to_a_kernel_compiles_its_shard_alone(nvcc, name, server, reports, tmp_path, monkeypatch):
    monkeypatch.setenv("FATWOOD_REMOTE", server.url)

    def build(machine, source):
        monkeypatch.setenv("FATWOOD_CACHE_DIR", str(tmp_path / machine / "store"))
        sources = [write(f"{machine}/a.cpp", many_kernels.MODULE), write(f"{machine}/k.cu", source)]
        options = {"extra_cuda_cflags": ["--extended-lambda"], "build_directory": str(tmp_path / machine)}
        [built] = fatwood.build_many([{"name": name, "sources": sources, **options}])
        finish_chores()
        return built

    build("one", many_kernels.SOURCE)
    built = build("two", many_kernels.edited("twice(50)", "twice(25) + 50"))
    assert many_kernels.compiled(reports()[-1]) == ["_Z8doublingPi"]
    assert many_kernels.ran(reports()[-1]).isdisjoint({"list", "cudafe++", "compile"})
    assert reports()[-1]["units"][0]["mode"] == "cached"
    assert tiers()[server.url][0] > many_kernels.KERNELS
    many_kernels.assert_answers(built.load())


def test_a_saved_prefix_travels_and_each_tier_is_counted(tmp_path, monkeypatch):
    remote = tmp_path / "remote"

    def build(machine, value):
        monkeypatch.setenv("FATWOOD_CACHE_DIR", str(tmp_path / machine))
        source = write("main.cpp", f"#include <vector>\nint main() {{ return std::vector<int>({value}).size(); }}")
        assert run("env", f"FATWOOD_REMOTE={remote}", "fatwood", "build", source, "-o", "main").returncode == 0
        assert run("./main").returncode == value

    build("one", 1)
    assert tiers()[str(remote)][0] == 0
    build("two", 2)
    assert tiers()[str(remote)][0] == 1, "the prefix"
    hits, misses = tiers()["store"]
    build("two", 2)
    assert tiers()["store"] == (hits + 1, misses)


def test_a_remote_for_products_gets_no_source_text(elsewhere, tmp_path):
    elsewhere(f"{tmp_path}/remote|products-only")
    assert len(list(tmp_path.glob("remote/ac/*"))) == 1


def test_setup_py_shares_its_objects(ninja, modes, tmp_path, monkeypatch):
    setup = """import fatwood, setuptools
from torch.utils.cpp_extension import CppExtension
setuptools.setup(name="m", ext_modules=[CppExtension("m", ["m.cpp"])], cmdclass={"build_ext": fatwood.BuildExtension})
"""
    write("setup.py", setup)
    write("m.cpp", module_source(1))
    monkeypatch.setenv("FATWOOD_REMOTE", str(tmp_path / "remote"))
    for machine, mode in ("one", "sliced"), ("two", "cached"):
        monkeypatch.setenv("FATWOOD_CACHE_DIR", str(tmp_path / machine))
        result = run(sys.executable, "setup.py", "build_ext")
        assert (result.returncode, modes()) == (0, [mode]), result.stderr
        shutil.rmtree("build")
