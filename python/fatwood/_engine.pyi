from collections.abc import Callable
from pathlib import Path

from fatwood._call import Call
from fatwood._files import FileBuild
from fatwood._host import Host
from fatwood._kernel_repo import Job
from fatwood._module import ModuleDescription
from fatwood._torch import Install

version: str

class Version:
    module_name: str
    digest: str

class Registrations:
    libraries: set[str]
    any: bool

class Extension:
    version: Version
    visible: Path
    loadable: Path
    registrations: Registrations

class Kernel:
    ops_name: str
    backend: str
    folder: Path
    library: Extension | None
    python_dependencies: list[str]
    needs_other_kernels: bool

def build_kernel(job: Job, install: Install, host: Host, loaded: dict[str, str], verbose: bool, /) -> Kernel: ...
def build(
    call: Call, install: Install, host: Host, loaded: list[Version], unused_name: str, verbose: bool, again: bool, /
) -> Extension: ...
def build_batch(
    calls: list[tuple[Call, bool]],
    install: Install,
    host: Host,
    seconds_each: float | None,
    ended: Callable[[int, Exception | None], None],
    /,
) -> None: ...
def build_files(job: FileBuild, host: Host, verbose: bool, /) -> str: ...
def find(call: Call, install: Install, host: Host, again: bool, /) -> bool: ...
def describe_compilers(call: Call, install: Install, host: Host, /) -> list[str]: ...
def export_extension(call: Call, install: Install, host: Host, /) -> bytes: ...
def import_extension(bundle: bytes, /) -> None: ...
def report_failure(name: bytes, error: bytes, /) -> None: ...
def tool_variables() -> list[str]: ...
def load_operators(library: Path, /) -> str | None: ...
def is_on(switch: str, /) -> bool: ...
def secret_variables() -> list[str]: ...
def hint_for(output: bytes, /) -> str: ...
def build_module(
    description: ModuleDescription, output: str, install: Install | None, host: Host, verbose: bool, /
) -> None: ...
def run_ninja_file(file: Path, folder: Path, host: Host, verbose: bool, jobs: int, /) -> list[Path]: ...
