"""An object from another folder is the one that the plain compiler would make here."""

import shutil
from pathlib import Path

import pytest
from support import run, write

PRINTING = "#include <cassert>\n#include <cstdio>\n#include <string>\n#include <library.h>\nint main() { %s; }\n"


@pytest.fixture
def compare(tmp_path, modes):
    """Compiles a.cpp in a folder, with its own store. Returns the mode, if the program prints the plain one's."""

    def build(folder, *flags, compiler="c++"):
        variables = [f"FATWOOD_REMOTE={tmp_path}/remote", f"FATWOOD_CACHE_DIR={tmp_path / folder}/store"]
        command = [compiler, "-isystem", tmp_path / "library", *flags, "-c", tmp_path / folder / "a.cpp", "-o", "a.o"]
        outcomes = []
        for launcher in [], ["fatwood"]:
            assert run("env", "-C", folder, *variables, *launcher, *command).returncode == 0
            assert run("c++", f"{folder}/a.o", "-o", "program").returncode == 0
            result = run("./program")
            outcomes.append(result.stdout + result.stderr)
        assert outcomes[0] == outcomes[1]
        return modes()[0]

    write("library/library.h", '#define HERE std::string(__FILE__)\n#define WIDE L"" __FILE__\n')
    return build


@pytest.mark.parametrize(
    ("statement", "flag", "mode"),
    [
        ("assert(false)", "-O2", "cached"),
        ("assert(false)", "-fmacro-prefix-map=%s/one=/mapped", "sliced"),
        ("puts(HERE.c_str())", "-O2", "sliced"),
        ('printf("%ls", WIDE)', "-O0", "sliced"),
        ('puts(ROOT "/a.cpp.json")', '-DROOT="%s/one"', "cached"),  # the step alone, for the text is the same
    ],
)
def test_only_the_path_in_a_check_is_changed(statement, flag, mode, compare, tmp_path):
    for folder in "one", "two":
        write(f"{folder}/a.cpp", PRINTING % statement)
    flag = flag.replace("%s", str(tmp_path))
    assert compare("one", flag) == "sliced"
    assert compare("two", flag) == mode


@pytest.mark.parametrize(
    ("compiler", "function"),
    [
        ("c++", "int id(void (*)(), int value = sum(__builtin_FILE())) { return value; }"),
        ("clang++-22", "template <class T> int id(T) { return sum(__PRETTY_FUNCTION__); }"),
    ],
)
def test_a_path_that_the_compiler_gives_a_library_is_not_anothers(compiler, function, compare, program):
    write("library/library.h", "constexpr int sum(const char* s) { return *s ? *s + sum(s + 1) : 0; }\n" + function)
    for folder in "one", "two":
        write(f"{folder}/a.cpp", PRINTING % 'printf("%d", id([] {}))')
        assert compare(folder, "-O2", compiler=program(compiler)) != "cached"


@pytest.mark.parametrize("flag", ["-I", "-isystem"])
@pytest.mark.parametrize("name", ["vendor/value.h", "%s/one/vendor/value.h"])
def test_a_header_must_be_where_the_source_found_it(name, flag, compare, tmp_path):
    source = PRINTING % f'\n#if __has_include("{name}")\nputs("found");\n#endif\n'.replace("%s", str(tmp_path))
    for folder, headers in ("one", "one/vendor"), ("two", "outside"):
        shutil.rmtree("one", ignore_errors=True)
        write(f"{folder}/a.cpp", "#include <value.h>\n" + source)
        write(f"{headers}/value.h", "int value;")
        assert compare(folder, flag, tmp_path / headers) != "cached"


def test_libraries_that_lay_in_the_project_may_be_elsewhere(compare, tmp_path):
    for folder, headers, mode in ("one", "one/venv/include", "sliced"), ("two", "outside", "cached"):
        write(f"{folder}/a.cpp", "#include <value.h>\n" + PRINTING % "")
        write(f"{headers}/value.h", "int value;")
        assert compare(folder, "-isystem", tmp_path / headers) == mode


@pytest.mark.parametrize("second", ["one", "two"])
@pytest.mark.parametrize("twins", ["folders", "headers"])
def test_a_copy_that_becomes_a_link_is_noticed(twins, second, compare):
    def lay_out(folder):
        for name, value in ("x", 1), ("y", 2), ("z", 1):
            write(f"{folder}/{name}/value.h", f"#pragma once\nvalue += {value};\n")
        includes = ['"value.h"'] if twins == "folders" else ['"x/value.h"', '"z/value.h"']
        body = "".join(f"\n#include {name}" for name in includes)
        write(f"{folder}/a.cpp", PRINTING % f'int value = 0;{body}\nprintf("%d", value)')
        run("touch", "-d", "2001-01-01", f"{folder}/z/value.h")

    flags = ["-Ix", "-Iy", "-isystem", "z"] if twins == "folders" else []
    lay_out("one")
    compare("one", *flags)
    lay_out(second)
    shutil.rmtree(f"{second}/z")
    Path(second, "z").symlink_to("x")
    assert compare(second, *flags) != "cached"


def test_make_goes_on_when_the_builders_folder_is_gone(program, tmp_path, monkeypatch, modes):
    monkeypatch.setenv("FATWOOD_REMOTE", str(tmp_path / "remote"))
    for folder in "one", "two":
        monkeypatch.setenv("FATWOOD_CACHE_DIR", str(tmp_path / f"store of {folder}"))
        write(f"{folder}/a.cpp", "int f() { return 1; }")
        write(f"{folder}/Makefile", "a.o: a.cpp\n\tfatwood c++ -MMD -c a.cpp -o a.o\n-include a.d\n")
        assert run(program("make"), "-C", folder).returncode == 0
    assert modes() == ["cached"]
    shutil.rmtree("one")
    assert run("make", "-C", "two").returncode == 0
