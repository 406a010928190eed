"""Sources and helpers for tests that need no torch header, and so compile in a moment."""

import resource
import shlex
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import fatwood

_MODULE = """#include <Python.h>
%s
static PyObject* answer(PyObject*, PyObject*) { return PyLong_FromLong(%s); }
static PyMethodDef functions[] = {{"answer", answer, METH_NOARGS, ""}, {}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "any", "", 0, functions};
#define INITIALISER_OF(name) PyInit_##name
#define INITIALISER(name) INITIALISER_OF(name)
PyMODINIT_FUNC INITIALISER(TORCH_EXTENSION_NAME)() { return PyModuleDef_Init(&module); }
"""


def module_source(expression, preamble=""):
    """A module whose answer() returns the expression. With a one-line preamble, that stands on line 3."""
    return _MODULE % (preamble, expression)


def load_answer(name, expression, preamble="", **options):
    return fatwood.load_inline(name, module_source(expression, preamble), no_implicit_headers=True, **options)


def write(path, text):
    path = Path(path).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return str(path)


def wrap_tool(tool, first):
    """A program that runs the shell text `first`, and then the tool."""
    path = write(f"wrappers/{Path(tool).name}", f'#!/bin/sh\n{first}\nexec {shlex.quote(shutil.which(tool))} "$@"\n')
    Path(path).chmod(0o755)
    return path


def before_compiling(script):
    """A C++ compiler that runs the shell text before each compile."""
    return wrap_tool("c++", f'case " $* " in *" -c "*) {script}; esac')


def child_faults():
    """A count that grows whenever a child of this process ends."""
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False)


def run_python(code):
    """Runs the code in a new process, and returns the words that it prints."""
    result = run(sys.executable, "-c", textwrap.dedent(code))
    assert result.returncode == 0, result.stderr
    return result.stdout.split()
