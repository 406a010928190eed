"""Small Hugging Face kernel repos."""

from pathlib import Path

from support import write

_BINDING = """#include <torch/library.h>
#include "registration.h"
int64_t answer();
TORCH_LIBRARY_EXPAND(TORCH_EXTENSION_NAME, ops) {
#if defined(%s)
  ops.def("answer() -> int", &answer);
#endif
}
REGISTER_EXTENSION(TORCH_EXTENSION_NAME)
"""

# Registers nothing, and so compiles in a moment. Its package calls the library through ctypes.
_LIGHT_BINDING = """#include "../torch-ext/registration.h"
long answer();
extern "C" long light_answer() { return answer(); }
REGISTER_EXTENSION(TORCH_EXTENSION_NAME)
"""

_PACKAGE = """from ._ops import add_op_namespace_prefix, ops
from .layers import NAME

def answer():
    return ops.answer()
"""

_LIGHT_PACKAGE = """import ctypes, pathlib
from ._ops import add_op_namespace_prefix, ops
from .layers import NAME

(library,) = pathlib.Path(__file__).parent.glob("*.so")
answer = ctypes.CDLL(str(library)).light_answer
"""


def write_repo(folder, code="long answer() { return 42; }", backend="cpu", table="", torch_table="", light=True):
    """`code` defines answer(), which the package offers. `table` continues the kernel's table."""
    source = "kernel/answer.cpp" if backend == "cpu" else "kernel/answer.cu"
    write(
        f"{folder}/build.toml",
        f'[general]\nname = "my-op"\nversion = 2\nlicense = "MIT"\nbackends = ["{backend}"]\n'
        f'[torch]\nsrc = ["torch-ext/binding.cpp"]\n{torch_table}\n'
        f'[kernel.answer]\nbackend = "{backend}"\ndepends = ["torch"]\nsrc = ["{source}"]\n{table}\n',
    )
    write(f"{folder}/{source}", code)
    write(f"{folder}/torch-ext/binding.cpp", _LIGHT_BINDING if light else _BINDING % f"{backend.upper()}_KERNEL")
    write(f"{folder}/torch-ext/my_op/__init__.py", _LIGHT_PACKAGE if light else _PACKAGE)
    write(f"{folder}/torch-ext/my_op/layers/__init__.py", "NAME = 'layers'\n")
    return Path(folder).absolute()


def write_python_repo(folder, code, general=""):
    write(
        f"{folder}/build.toml",
        f'[general]\nname = "in-python"\nbackends = ["cpu", "cuda"]\n{general}\n[torch-noarch]\n',
    )
    write(f"{folder}/torch-ext/in_python/__init__.py", code)
    return Path(folder).absolute()


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}
