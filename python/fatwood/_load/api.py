"""The functions that stand in for torch's. Callers pass arguments by position, so the order is torch's."""

import functools
import os
from collections.abc import Callable
from typing import Any, ParamSpec

import fatwood._host.stock as stock
from fatwood._engine import is_lazy
from fatwood._host.arguments import Paths, StrPath, Texts, paths, texts
from fatwood._host.program import find_program
from fatwood._host.torch_facts import default_build_directory, release
from fatwood._load.call import Call, Functions, Inline, docstrings
from fatwood._load.versions import build_and_load

_Parameters = ParamSpec("_Parameters")


def _in_torchs_order(function: Callable[_Parameters, Any]) -> Callable[_Parameters, Any]:
    """Before 2.7 torch has no parameters for SYCL, so those that follow them stand at other positions."""
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    old_names = [name for name in names if "sycl" not in name]

    @functools.wraps(function)
    def call(*positional: Any, **named: Any) -> Any:
        if release() >= (2, 7):
            return function(*positional, **named)
        given = dict(zip(old_names, positional, strict=False))
        if len(given) < len(positional):
            raise TypeError(f"{function.__name__}() takes {len(old_names)} arguments, but {len(positional)} were given")
        absent = {name: None for name in names if name not in old_names and name not in named}
        untyped: Callable[..., Any] = function
        return untyped(**given, **absent, **named)

    return call


@_in_torchs_order
def load(
    name: str,
    sources: Paths,
    extra_cflags: Texts = None,
    extra_cuda_cflags: Texts = None,
    extra_sycl_cflags: Texts = None,
    extra_ldflags: Texts = None,
    extra_include_paths: Paths = None,
    build_directory: StrPath | None = None,
    verbose: bool = False,
    with_cuda: bool | None = None,
    with_sycl: bool | None = None,
    is_python_module: bool = True,
    is_standalone: bool = False,
    keep_intermediates: bool = True,
    *,
    lazy: bool | None = None,
) -> Any:
    """Builds C++ and CUDA files into an extension, and loads it. The arguments are those of torch's `load`.

    Returns the module. With `is_python_module=False` the library's operators are registered and its path is returned;
    with `is_standalone=True` as well, the path of a program. A failed build raises RuntimeError.

    With `lazy`, which by default is FATWOOD_LAZY, each CUDA kernel is compiled when it is first needed.
    """
    return _dispatch("load", dict(locals()))


@_in_torchs_order
def load_inline(
    name: str,
    cpp_sources: Texts,
    cuda_sources: Texts = None,
    sycl_sources: Texts = None,
    functions: Functions = None,
    extra_cflags: Texts = None,
    extra_cuda_cflags: Texts = None,
    extra_sycl_cflags: Texts = None,
    extra_ldflags: Texts = None,
    extra_include_paths: Paths = None,
    build_directory: StrPath | None = None,
    verbose: bool = False,
    with_cuda: bool | None = None,
    with_sycl: bool | None = None,
    is_python_module: bool = True,
    with_pytorch_error_handling: bool = True,
    keep_intermediates: bool = True,
    use_pch: bool = False,
    no_implicit_headers: bool = False,
    *,
    lazy: bool | None = None,
) -> Any:
    """Like `load`, for sources given as strings. The arguments are those of torch's `load_inline`.

    Each name in `functions` becomes a function of the module, and must be declared in `cpp_sources`.
    """
    return _dispatch("load_inline", dict(locals()))


@_in_torchs_order
def _jit_compile(
    name: str,
    sources: Paths,
    extra_cflags: Texts,
    extra_cuda_cflags: Texts,
    extra_sycl_cflags: Texts,
    extra_ldflags: Texts,
    extra_include_paths: Paths,
    build_directory: StrPath,
    verbose: bool,
    with_cuda: bool | None,
    with_sycl: bool | None,
    is_python_module: bool,
    is_standalone: bool,
    keep_intermediates: bool = True,
) -> Any:
    """`load` without defaults. Some projects call it, and tell torch's releases apart by its TypeError."""
    return _dispatch("_jit_compile", dict(locals()))


def _dispatch(function: str, arguments: dict[str, Any]) -> Any:
    lazy = arguments.get("lazy")
    call = make_call(function, arguments)
    if call is not None and (is_lazy() if lazy is None else lazy):
        call = call._replace(lazy_compiler=find_program())
    return stock.call(function, arguments) if call is None else build_and_load(call, bool(arguments["verbose"]))


def make_call(function: str, arguments: dict[str, Any]) -> Call | None:
    """Returns None if the call is one for torch's own builder, and leaves the arguments fit for that."""
    arguments.pop("lazy", None)
    return _inline_call(arguments) if function == "load_inline" else _files_call(arguments)


def _inline_call(arguments: dict[str, Any]) -> Call | None:
    with_sycl = arguments["with_sycl"]
    if stock.takes_every_call() or (arguments["sycl_sources"] if with_sycl is None else with_sycl):
        return None
    inline = Inline(
        cpp_sources=texts("cpp_sources", arguments["cpp_sources"]),
        cuda_sources=texts("cuda_sources", arguments["cuda_sources"] or None),
        functions=docstrings(arguments["functions"]),
        translate_errors=bool(arguments["with_pytorch_error_handling"]),
        implicit_headers=not arguments["no_implicit_headers"],
    )
    return _make_call(arguments, (), inline)


def _files_call(arguments: dict[str, Any]) -> Call | None:
    sources = paths(arguments["sources"])
    arguments["sources"] = list(sources)
    with_sycl = arguments["with_sycl"]
    if stock.takes_every_call() or (
        any(path.endswith(".sycl") for path in sources) if with_sycl is None else with_sycl
    ):
        return None
    if arguments["is_python_module"] and arguments["is_standalone"]:
        raise ValueError("`is_python_module` and `is_standalone` are mutually exclusive.")
    if not sources:
        raise AssertionError("At least one source is required, but `sources` is empty.")
    return _make_call(arguments, sources, None)


def _make_call(arguments: dict[str, Any], sources: tuple[str, ...], inline: Inline | None) -> Call:
    name, with_cuda = arguments["name"], arguments["with_cuda"]
    if not isinstance(name, str):
        raise TypeError(f"name must be a string, but is {name!r}")
    return Call(
        name=name,
        sources=tuple(map(os.path.abspath, sources)),
        inline=inline,
        extra_cflags=texts("extra_cflags", arguments["extra_cflags"]),
        extra_cuda_cflags=texts("extra_cuda_cflags", arguments["extra_cuda_cflags"]),
        extra_ldflags=texts("extra_ldflags", arguments["extra_ldflags"]),
        extra_include_paths=tuple(os.path.abspath(path.strip()) for path in paths(arguments["extra_include_paths"])),
        build_directory=os.path.abspath(arguments["build_directory"] or default_build_directory(name)),
        with_cuda=None if with_cuda is None else bool(with_cuda),
        is_python_module=bool(arguments["is_python_module"]),
        is_standalone=bool(arguments.get("is_standalone")),
    )
