import os
import signal
import threading
from pathlib import Path

import pytest
from support import load_answer, module_source, wrap_tool, write

import fatwood


@pytest.mark.parametrize("verbose", [False, True])
def test_a_compile_error_has_the_compilers_message_and_the_users_line(name, verbose, reports):
    source = write("mine.cpp", module_source("no_such_name"))
    with pytest.raises(RuntimeError, match=rf"(?s)Error building extension '{name}'.*mine\.cpp:3:.*no_such_name"):
        fatwood.load(name, source, verbose=verbose)
    assert [report["name"] for report in reports()] == [name]


def test_the_call_after_a_failure_tries_again(name):
    for _ in range(2):
        with pytest.raises(RuntimeError, match=r"late\.h"):
            load_answer(name, "VALUE", "#include <late.h>", extra_include_paths=["."])
    write("late.h", "#define VALUE 4\n")
    module = load_answer(name, "VALUE", "#include <late.h>", extra_include_paths=["."])
    assert (module.answer(), module.__name__) == (4, name)


def test_a_message_that_is_not_utf8_still_arrives(name):
    with pytest.raises(RuntimeError, match="out of order"):
        fatwood.load(name, write("main.cpp", b"#error caf\xe9 out of order\n"))


def test_a_link_error_names_the_library(name):
    with pytest.raises(RuntimeError, match=r"(?s)Error building extension.*no_such_library"):
        load_answer(name, 1, extra_ldflags=["-lno_such_library"])


def test_an_undefined_symbol_is_an_import_error(name):
    with pytest.raises(ImportError, match="never_defined"):
        load_answer(name, "never_defined()", "long never_defined();")


def test_a_missing_source_is_named_and_reported(name, tmp_path, reports):
    with pytest.raises(FileNotFoundError, match=str(tmp_path / "gone.cpp")):
        fatwood.load(name, ["gone.cpp"])
    assert len(reports()) == 1


def test_a_missing_compiler_is_named_with_where_we_looked(name, monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    with pytest.raises(RuntimeError, match=r"(?s)no-such-compiler.*/usr/bin"):
        load_answer(name, 1)


@pytest.mark.parametrize(
    ("arguments", "error", "text"),
    [
        ({"sources": []}, AssertionError, "At least one source"),
        ({"sources": ["."]}, ValueError, "not a file"),
        ({"is_standalone": True}, ValueError, "mutually exclusive"),
        ({"extra_cflags": [3]}, TypeError, "extra_cflags"),
        ({"extra_cflags": ["-DA='open"]}, ValueError, "never closed"),
        ({"name": "../outside"}, ValueError, "name"),
        ({"build_directory": "main.cpp"}, OSError, r"main\.cpp"),
    ],
)
def test_bad_arguments_are_named(name, arguments, error, text):
    with pytest.raises(error, match=text):
        fatwood.load(**{"name": name, "sources": write("main.cpp", ""), **arguments})


def test_functions_may_not_be_a_tuple(name):
    with pytest.raises(ValueError, match="list or dict"):
        fatwood.load_inline(name, "", functions=("f",))


def test_ctrl_c_stops_the_compiler_and_the_next_load_works(name, tmp_path, monkeypatch):
    os.mkfifo("compiling")
    stall = f"[ -p '{tmp_path}/compiling' ] && exec sleep 600 > '{tmp_path}/compiling'"
    monkeypatch.setenv("CXX", wrap_tool("c++", stall))

    def interrupt():
        # This thread runs only if the build has released the GIL. The pipe opens with the compiler and ends with it.
        with Path("compiling").open() as pipe:
            os.kill(os.getpid(), signal.SIGINT)
            pipe.read()

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs start with it ignored
    interrupter = threading.Thread(target=interrupt, daemon=True)
    interrupter.start()
    with pytest.raises(KeyboardInterrupt):
        load_answer(name, 1)
    signal.signal(signal.SIGINT, previous)
    interrupter.join(60)
    assert not interrupter.is_alive()
    os.remove("compiling")
    assert load_answer(name, 1).answer() == 1
