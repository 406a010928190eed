"""Files that flags have the compilers write or read besides the object: their names, and what a hit does to them."""

import shutil
from pathlib import Path

import pytest
from support import run, write

import fatwood

LOOP = (
    "static int twice(int n) { return 2 * n; }\nint main(int count, char**) { return count > 1 ? twice(count) : 0; }\n"
)


def names_in(folder):
    return {path.name for path in Path(folder).iterdir() if not path.name.startswith(".")}


def test_they_have_their_usual_names_and_a_hit_puts_them_back(name, modes):
    write("flags", "-Wa,-al=listing")
    compiling = ["--coverage -g -gsplit-dwarf -fstack-usage @../flags"]
    linking = ["--coverage -Wl,-Map=symbols"]
    sources = [write("a.cpp", "int a() { return 1; }"), write("more/a.cpp", "int b() { return 2; }")]
    wanted = {f"{stem}.{suffix}" for stem in ("a", "a-2") for suffix in ("gcno", "dwo", "su")} | {"listing", "symbols"}
    notes = set()
    for mode in "plain", "cached":
        fatwood.load(name, sources, compiling, extra_ldflags=linking, build_directory="out", is_python_module=False)
        assert modes() == [mode, mode]
        assert names_in("out") == wanted | {f"{name}.so", "compile_commands.json"}
        notes.add(Path("out/a.gcno").read_bytes())
        shutil.rmtree("out")
    assert len(notes) == 1


def test_those_of_an_earlier_text_come_back_with_it(modes):
    for function in "first", "second", "first":
        fatwood.build(write("a.cpp", f"void {function}() {{}}"), "out/b.o", extra_cflags="-fstack-usage")
        assert function in Path("out/b.su").read_text()
    assert modes() == ["cached"]
    fatwood.build("a.cpp", "out/c.o", extra_cflags="-fstack-usage")
    assert names_in("out") == {"b.o", "b.su", "c.o", "c.su"}


def test_nvcc_keeps_its_files_after_a_hit_too(nvcc, modes):
    write("k.cu", "__global__ void k() {}")
    for mode in "plain", "cached":
        fatwood.build("k.cu", "k.o", arch="sm_90", extra_cuda_cflags="--keep")
        assert modes() == [mode]
        Path("k.ptx").unlink()


def test_a_moved_tree_gets_its_own_map():
    write("here/a.cpp", "int main() {}")
    for folder in "here", "there":
        Path("here").rename(folder)
        assert run("env", "-C", folder, "fatwood", "build", "a.cpp", "-o", "a", "--ldflags=-Wl,-Map=m").returncode == 0
        Path(folder, "m").unlink()


@pytest.mark.parametrize("place", ["", "=profiles"])
def test_a_profile_is_found_and_a_new_one_compiles_again(place, modes):
    def build(*flags):
        options = {"extra_cflags": flags, "extra_ldflags": flags, "opt_level": 2}
        return fatwood.build(write("a.cpp", LOOP), "program", **options)

    for arguments in [], ["more"]:
        run(build(f"-fprofile-generate{place}"), *arguments)
        for mode in "plain", "cached":
            build(f"-fprofile-use{place}", "-Werror=missing-profile")
            assert modes() == [mode]
