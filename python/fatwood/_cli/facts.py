"""What only this Python can tell the `fatwood` program. Answers are names and values, each after a NUL."""

import ctypes
import importlib.util
import os
import platform
import runpy
import sys
import sysconfig
from pathlib import Path

from fatwood._cli.switch import switch_file
from fatwood._host.torch_facts import has_cxx11_abi, pybind11_abi, python_headers


def describe() -> dict[str, str]:
    """Python and its torch, without the seconds that importing torch takes."""
    spec = importlib.util.find_spec("torch")
    package = (
        os.path.dirname(spec.origin) if spec and spec.origin else os.path.join(sysconfig.get_path("platlib"), "torch")
    )
    version_file = os.path.join(package, "version.py")
    torch = runpy.run_path(version_file) if spec and os.path.exists(version_file) else {}
    release = torch.get("__version__", "0.0").split(".")[:2]
    # Only the imported torch knows its ABI, and from 2.9 on there is but one.
    is_old = bool(torch) and tuple(map(int, release)) < (2, 9)
    abi = {"cxx11_abi": str(int(has_cxx11_abi())), **dict(pybind11_abi())} if is_old else {}
    return {
        **abi,
        "python": platform.python_version(),
        "python_headers": python_headers(),
        "python_prefix": sys.prefix,
        "enabled": "yes" if switch_file().exists() else "",
        "package": package,
        "version": torch.get("__version__", ""),
        "release": ".".join(release),
        "cuda_version": torch.get("cuda") or "",
        "hip_version": torch.get("hip") or "",
    }


def run_probes(has_gpu: str, *libraries: str) -> dict[str, str]:
    """Loads each library beside torch, as an extension would be, and tells what went wrong with it."""
    if describe()["version"]:
        importlib.import_module("torch")
    outcome = {}
    for library in libraries:
        try:
            probe = ctypes.CDLL(library).probe
            probe.restype = ctypes.c_char_p
            outcome[library] = os.fsdecode(probe(bool(has_gpu)) or b"")
        except OSError as error:
            outcome[library] = str(error)
    for line in Path("/proc/self/maps").read_bytes().splitlines():
        if b"/libstdc++.so" in line:
            outcome["libstdc++"] = os.fsdecode(line[line.index(b"/") :])
    return outcome


def main() -> None:
    facts = describe() if sys.argv[1] == "describe" else run_probes(*sys.argv[2:])
    sys.stdout.flush()
    sys.stdout.buffer.write(os.fsencode("".join(f"\0{name}\0{value}" for name, value in facts.items()) + "\0"))
