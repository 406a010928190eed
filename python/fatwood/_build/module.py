"""Builds a shared library from a description of it."""

import os
import sys
import sysconfig
from typing import NamedTuple

import fatwood._engine as engine
from fatwood._host.arguments import Paths, StrPath, Texts, paths, texts
from fatwood._host.progress import HostWithProgress
from fatwood._host.torch_facts import describe_install, python_headers


class ModuleDescription(NamedTuple):
    name: str
    sources: tuple[str, ...]
    extra_cflags: tuple[str, ...]
    extra_cuda_cflags: tuple[str, ...]
    extra_ldflags: tuple[str, ...]
    extra_include_paths: tuple[str, ...]
    system_include_paths: tuple[str, ...]
    arch: tuple[str, ...]
    limited_api: str
    device_link: bool
    with_torch: bool
    flashinfer: bool
    directory: str
    # For a module without torch.
    python_headers: str
    python_prefix: str
    site_packages: str


def build_module(
    name: str,
    sources: Paths,
    output: StrPath,
    *,
    extra_cflags: Texts = None,
    extra_cuda_cflags: Texts = None,
    extra_ldflags: Texts = None,
    extra_include_paths: Paths = None,
    system_include_paths: Paths = None,
    arch: Texts = None,
    limited_api: str | None = None,
    device_link: bool = False,
    with_torch: bool = False,
    flashinfer: bool = False,
    verbose: bool = False,
) -> str:
    """Builds C++ and CUDA files into the shared library `output`, and returns its absolute path. Loads nothing.

    `limited_api` names the oldest Python that is to load it, such as "3.9". With `device_link`, kernels may call device
    functions of other files. With `flashinfer`, FlashInfer's variables count. A failed build raises RuntimeError.
    """
    description = ModuleDescription(
        name=name,
        sources=paths(sources),
        extra_cflags=texts("extra_cflags", extra_cflags),
        extra_cuda_cflags=texts("extra_cuda_cflags", extra_cuda_cflags),
        extra_ldflags=texts("extra_ldflags", extra_ldflags),
        extra_include_paths=paths(extra_include_paths),
        system_include_paths=paths(system_include_paths),
        arch=texts("arch", arch),
        limited_api=limited_api or "",
        device_link=bool(device_link),
        with_torch=bool(with_torch),
        flashinfer=bool(flashinfer),
        directory=os.getcwd(),
        python_headers=python_headers(),
        python_prefix=sys.prefix,
        site_packages=sysconfig.get_path("platlib"),
    )
    library = os.path.abspath(os.fsdecode(output))
    with HostWithProgress(name) as host:
        engine.build_module(description, library, describe_install() if with_torch else None, host, bool(verbose))
    return library
