"""Builds files that have nothing to do with torch."""

import os
import sys
from typing import NamedTuple

from fatwood._host.arguments import Paths, StrPath, Texts, paths, texts
from fatwood._engine import build_files
from fatwood._host.host import Host


class FileBuild(NamedTuple):
    sources: tuple[str, ...]
    output: str
    directory: str
    arch: tuple[str, ...] = ()
    ck_dir: str | None = None
    extra_cflags: tuple[str, ...] = ()
    extra_cuda_cflags: tuple[str, ...] = ()
    extra_ldflags: tuple[str, ...] = ()
    extra_include_paths: tuple[str, ...] = ()
    std: str = ""
    opt_level: str = ""
    debug: bool = False
    save_temps: bool = False
    resource_usage: bool = False
    flush_denormals: bool | None = None
    fast_math: bool | None = None
    inductor_options: tuple[str, ...] | None = None
    python_prefix: str = sys.prefix
    variables: dict[str, str] = {}  # noqa: RUF012 (never changed); these override the environment


def build(
    sources: Paths,
    output: StrPath,
    *,
    arch: Texts = None,
    ck_dir: StrPath | None = None,
    extra_cflags: Texts = None,
    extra_cuda_cflags: Texts = None,
    extra_ldflags: Texts = None,
    extra_include_paths: Paths = None,
    std: str | None = None,
    opt_level: int | str | None = None,
    debug: bool = False,
    save_temps: bool = False,
    resource_usage: bool = False,
    flush_denormals: bool | None = None,
    fast_math: bool | None = None,
    verbose: bool = False,
) -> str:
    """Builds C++, CUDA or HIP files as `fatwood build` does, and returns the output's absolute path.

    The output is an object if it ends in `.o`, a shared library if in `.so`, and otherwise a program. `arch` names
    GPUs, such as "sm_90" or "gfx90a". With `ck_dir` the options are those of Inductor for Composable Kernel.
    A failed build raises RuntimeError.
    """
    job = FileBuild(
        sources=paths(sources),
        output=os.fsdecode(output),
        directory=os.getcwd(),
        arch=texts("arch", arch),
        ck_dir=None if ck_dir is None else os.fsdecode(ck_dir),
        extra_cflags=texts("extra_cflags", extra_cflags),
        extra_cuda_cflags=texts("extra_cuda_cflags", extra_cuda_cflags),
        extra_ldflags=texts("extra_ldflags", extra_ldflags),
        extra_include_paths=paths(extra_include_paths),
        std=std or "",
        opt_level="" if opt_level is None else str(opt_level).removeprefix("-O"),
        debug=bool(debug),
        save_temps=bool(save_temps),
        resource_usage=bool(resource_usage),
        flush_denormals=None if flush_denormals is None else bool(flush_denormals),
        fast_math=None if fast_math is None else bool(fast_math),
    )
    warnings = build_files(job, Host(), bool(verbose))
    if resource_usage and not verbose:
        print(warnings, end="", file=sys.stderr)
    return os.path.join(job.directory, job.output)
