"""One call of `load` or `load_inline`, as the engine reads it."""

from typing import NamedTuple

from fatwood._host.arguments import texts

Functions = str | list[str] | dict[str, str] | None


class Inline(NamedTuple):
    cpp_sources: tuple[str, ...]
    cuda_sources: tuple[str, ...]
    functions: tuple[tuple[str, str], ...] | None
    translate_errors: bool
    implicit_headers: bool


class Call(NamedTuple):
    name: str
    sources: tuple[str, ...]
    inline: Inline | None
    extra_cflags: tuple[str, ...]
    extra_cuda_cflags: tuple[str, ...]
    extra_ldflags: tuple[str, ...]
    extra_include_paths: tuple[str, ...]
    build_directory: str
    with_cuda: bool | None
    is_python_module: bool
    is_standalone: bool
    lazy_compiler: str = ""


def docstrings(functions: Functions) -> tuple[tuple[str, str], ...] | None:
    if functions is None:
        return None
    if isinstance(functions, str | list):
        functions = {name: name for name in texts("functions", functions)}
    if not isinstance(functions, dict):
        raise ValueError(f"Expected 'functions' to be a list or dict, but was {type(functions)}")
    return tuple((str(name), str(docstring)) for name, docstring in functions.items())
