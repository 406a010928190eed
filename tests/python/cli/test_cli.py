import pytest
from support import load_answer, module_source, run, write

import fatwood


def test_the_program_and_the_package_have_one_version():
    assert run("fatwood", "--version").stdout == f"fatwood {fatwood.__version__}\n"


@pytest.mark.every_torch
def test_run_builds_an_unchanged_script_through_fatwood(modes):
    write("main.cpp", module_source(12))
    write("my project/beside.py", "from torch.utils.cpp_extension import load")
    write("my project/script.py", "import beside\nprint(beside.load('ran', ['main.cpp']).answer())")
    result = run("fatwood", "run", "my project/script.py")
    assert result.stdout == "12\n", result.stderr
    assert modes() == ["sliced"]


@pytest.mark.parametrize("target", [["script.py"], ["-m", "script"]])
def test_run_passes_arguments_and_status_as_python_does(target):
    write("script.py", "import sys\nprint(__name__, __file__, sys.argv, sys.path, 'torch' in sys.modules)\nexit(3)")
    arguments = [*target, "--version", "--", "a b", "-m"]
    ours, pythons = run("fatwood", "run", *arguments), run("python3", *arguments)
    assert (ours.returncode, ours.stdout) == (3, pythons.stdout)


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        (["run"], "SCRIPT"),
        (["run", "gone.py"], "gone.py"),
        (["explain", "never_built"], "never_built"),
        ([], "explain"),
        (["explian"], "did you mean `fatwood explain`"),
        (["install", "-c", "a", "b"], "fatwood enable"),
        (["ls"], "fatwood run ls"),
    ],
)
def test_misuse_is_explained(arguments, text):
    result = run("fatwood", *arguments)
    assert result.returncode != 0
    assert text in result.stderr


def test_explain_names_the_header_that_caused_a_rebuild(name):
    write("main.cpp", module_source("VALUE", '#include "value.h"'))
    write("value.h", "#define VALUE 1\n")
    fatwood.load(name, "main.cpp")
    write("value.h", "#define VALUE 2\n")
    fatwood.load(name, "main.cpp")
    assert "value.h" in run("fatwood", "explain", name).stdout


def test_explain_gives_the_chain_that_keeps_a_declaration(name, tmp_path):
    write("library/library.h", "inline int inner() { return 1; }\ninline int outer() { return inner(); }\n")
    load_answer(name, "outer()", "#include <library.h>", extra_cflags=[f"-isystem '{tmp_path}/library'"])
    assert "outer" in run("fatwood", "explain", name, "inner").stdout
