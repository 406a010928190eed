"""What must cause a new build, and what must not."""

import copy
import os
import shutil
import sys

import pytest
from handicaps import mount, needs_mounts
from rig import HOLD, HOLD_WHEN_DONE, load_answer, operators_source
from support import run

import fatwood

VALUE_HEADER = "#include <value.h>"
STANDALONE = {"is_standalone": True, "is_python_module": False}


def move_tree(rig):
    """Without the files' times or inodes, as from an archive."""
    old, rig.tree = rig.tree, rig.tree.with_name("elsewhere")
    shutil.copytree(old, rig.tree, copy_function=shutil.copy)
    shutil.rmtree(old)


@pytest.mark.parametrize("new_processes", [False, True])
def test_an_edited_header_and_then_a_shadowing_one_are_seen(rig, new_processes):
    rig.write_main("VALUE", "#include <top.h>")
    rig.write("first/top.h", VALUE_HEADER)
    request = rig.request(extra_include_paths=[rig.tree / "first", rig.tree / "second"])
    loader = rig if new_processes else rig.client()
    for value, folder in (1, "second"), (2, "second"), (3, "first"):
        rig.write(f"{folder}/value.h", f"#define VALUE {value}\n")
        assert loader.load(request) == value


def test_an_edit_that_keeps_size_and_time_is_seen(rig):
    for value in 1, 2:
        os.utime(rig.write_main(value), (86400, 86400))
        assert rig.load() == value


def test_undoing_an_edit_compiles_nothing(rig):
    client = rig.client()
    assert client.load(rig.request()) == 1
    rig.write_main(2)
    assert client.load(rig.request()) == 2
    rig.write_main(1)
    if rig.kind == "operators":  # the dispatcher has moved on, so the same process needs a third version
        client = rig.client()
    with rig.compiling_nothing():
        assert client.load(rig.request()) == 1


def test_another_compiler_behind_the_same_link_is_seen(rig):
    rig.write_main("VALUE")
    link = rig.tree / "g++"
    for value in 1, 2:
        compiler = rig.write_program(f"g++{value}", f'#!/bin/sh\nexec {shutil.which("c++")} -DVALUE={value} "$@"\n')
        link.unlink(missing_ok=True)
        link.symlink_to(compiler)
        assert rig.load(**rig.using(link)) == value


def test_a_variable_that_the_compiler_heeds_is_seen(rig):
    rig.write_main("VALUE", VALUE_HEADER)
    for value in 1, 2:
        assert rig.load(CPATH=rig.write(f"{value}/value.h", f"#define VALUE {value}\n").parent) == value
    if rig.kind == "cuda":
        assert rig.load(CPATH=rig.tree / "2", NVCC_APPEND_FLAGS=f"-I{rig.tree}/1") == 1


@pytest.mark.parametrize("slicing", ["1", "0"])
@pytest.mark.parametrize("hook", [HOLD, HOLD_WHEN_DONE], ids=["before", "after"])
def test_an_edit_during_the_build_is_seen_by_the_next_load(rig, hook, slicing):
    builder = rig.client(FATWOOD_SLICE=slicing)
    rig.hold(builder, hook=hook)
    rig.write_main(2)
    rig.release()
    assert builder.outcome() in (1, 2)
    # The compiler that was held before it read anything may have seen an edit that is now undone.
    value = 1 if hook == HOLD else 2
    rig.write_main(value)
    assert rig.load(FATWOOD_SLICE=slicing) == value


def test_touching_files_compiles_nothing(rig):
    assert rig.load() == 1
    rig.write_main(1)
    for path in rig.stored_files():
        os.utime(path, (0, path.stat().st_mtime + 3600))
    with rig.compiling_nothing():
        assert rig.load() == 1


def test_a_moved_tree_compiles_nothing_and_its_edits_are_seen(rig):
    def load(**variables):
        linking = [f"-L{rig.tree}", "-Wl,--as-needed", "-llarge"]
        return rig.load(rig.request(extra_include_paths=[rig.tree / "include"], extra_ldflags=linking), **variables)

    assert (
        run(
            "c++", "-shared", rig.write("large.cpp", "char large[99999] = {1};"), "-o", rig.tree / "liblarge.so"
        ).returncode
        == 0
    )
    # assert puts the source's path into its message, as TORCH_CHECK and TORCH_LIBRARY do.
    rig.write_main("(assert(&errno), VALUE)", f"#include <assert.h>\n#include <errno.h>\n{VALUE_HEADER}")
    rig.write("include/value.h", "#define VALUE 1\n")
    assert load() == 1
    move_tree(rig)
    assert load(FATWOOD_NO_COMPILE=1) == 1
    rig.write("include/value.h", "#define VALUE 2\n")
    assert load() == 2


def test_code_that_asks_for_its_own_path_learns_of_a_move(rig):
    rig.write_main("sizeof __FILE__")
    assert rig.load() == len(str(rig.tree / rig.main)) + 1
    move_tree(rig)
    assert rig.load() == len(str(rig.tree / rig.main)) + 1


def run_standalone(request):
    return run(fatwood.load(**request)).stderr


@pytest.mark.parametrize(("new", "named"), [("t", "{}/main.cpp"), ("elsewhere", "/./main.cpp")])
def test_an_assertion_does_not_name_the_folder_that_its_tree_has_left(make_rig, new, named):
    rig = make_rig()
    rig.write(rig.main, "#include <assert.h>\nint main() { assert(0); }\n")
    old = rig.tree
    assert f"{old}/main.cpp:2" in rig.client().call(run_standalone, rig.request(**STANDALONE))
    rig.tree = old.rename(old.with_name(new))
    with rig.compiling_nothing():
        message = rig.client().call(run_standalone, rig.request(**STANDALONE))
    assert named.format(rig.tree) in message.replace("//", "/")
    assert str(old) not in message


def mount_and_load(image, folder, request):
    mount("-o", "loop,ro", image, folder)
    return load_answer(request)


@pytest.mark.thorough
@needs_mounts
def test_another_image_with_the_same_inodes_and_times_is_seen(make_rig, program):
    rig = make_rig()
    rig.write_main("VALUE", VALUE_HEADER)
    folder = rig.write("mounted/other", "").parent
    for value in 1, 2:
        files = rig.write("image/value.h", f"#define VALUE {value}\n").parent
        assert run(program("mksquashfs"), files, f"{value}.image", "-all-time", "1").returncode == 0
        request = rig.request(extra_include_paths=[folder])
        assert rig.client().call(mount_and_load, f"{value}.image", folder, request) == value


def test_operators_that_cannot_be_kept_are_loaded_once(make_rig):
    rig = make_rig("operators")
    rig.write(rig.main, operators_source(1, namespace="rigged"))
    rig.hook("env -i true")
    client = rig.client()
    assert [client.load(rig.request()) for _ in range(2)] == [1, 1]
    assert len(rig.compiles()) == 2


@pytest.mark.thorough
@needs_mounts
def test_another_processor_is_seen_by_native_builds_alone(make_rig):
    rig = make_rig()
    native = rig.request(extra_cflags=["-march=native"])
    assert rig.load() == rig.load(native) == 1
    elsewhere = rig.client(FATWOOD_NO_COMPILE=1)
    elsewhere.call(mount, "--bind", rig.write("cpuinfo", "vendor_id : other\n"), "/proc/cpuinfo")
    assert elsewhere.load(rig.request()) == 1
    elsewhere = rig.client(FATWOOD_NO_COMPILE=1)
    assert elsewhere.load(native) == 1
    elsewhere.call(mount, "--bind", rig.tree / "cpuinfo", "/proc/cpuinfo")
    with pytest.raises(RuntimeError, match="FATWOOD_NO_COMPILE"):
        elsewhere.load(native)


def test_odd_characters_in_paths_hide_no_edit(rig):
    # nvcc itself cannot read a source whose path has a dollar.
    folder = rig.tree / ("a b:c#d" if rig.kind == "cuda" else "a b:c$d#e")
    rig.main = folder / rig.main
    rig.write_main("VALUE", VALUE_HEADER)
    request = rig.request(extra_include_paths=[folder / "include"], build_directory=folder / "built")
    for value in 1, 2:
        rig.write(folder / "include/value.h", f"#define VALUE {value}\n")
        assert rig.load(request, FATWOOD_CACHE_DIR=rig.tree / "a b:c$d#e/store") == value


def test_sources_of_one_name_are_all_linked(rig):
    parts = {"x/part.cpp": "int a = 1;", "y/part.cpp": "int b = 10;", "x/part.cc": "int c = 100;"}
    for path, text in parts.items():
        rig.write(path, text)
    rig.write_main("a + b + c", "extern int a, b, c;")
    assert rig.load(rig.request(*parts)) == 111


def load_and_look_around(request):
    before = copy.deepcopy(request)
    load_answer(request)
    return request == before, request["name"] in sys.modules


def test_a_load_registers_the_module_and_leaves_the_callers_lists_alone(rig):
    lists = {"extra_cflags": ["-O1"], "extra_ldflags": ["-ldl"], "extra_include_paths": ["here"]}
    for request in rig.request(**lists), rig.inline(1, **lists):
        assert rig.client().call(load_and_look_around, request) == (True, rig.kind != "operators")


def test_a_changed_library_is_linked_again_though_nothing_is_compiled(rig):
    rig.write_main("value", "extern int value;")
    for value in 1, 2:
        assert (
            run("c++", "-fPIC", "-c", rig.write("value.cpp", f"int value = {value};"), "-o", "value.o").returncode == 0
        )
        before = rig.compiles()
        assert rig.load(rig.request(extra_ldflags=[os.path.abspath("value.o")])) == value
    assert rig.compiles() == before


@pytest.mark.every_torch
def test_a_library_that_hides_its_namespace_cannot_abort_the_process_either(make_rig):
    rig = make_rig("operators")
    client = rig.client()
    rig.write(rig.main, operators_source(1, namespace="rigged"))
    assert client.load(rig.request(extra_ldflags=["-s"])) == 1
    rig.write(rig.main, operators_source(2, namespace="rigged"))
    with pytest.raises(RuntimeError, match="already has"):
        client.load(rig.request(extra_ldflags=["-s"]))
    rig.write_main(3)
    assert client.load(rig.request(extra_ldflags=["-s"])) == 3
