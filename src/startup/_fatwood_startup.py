"""Runs as any Python 3 starts, whatever its packages. So it imports nothing that is not there anyway."""

import os
import sys

FOLDER = os.path.dirname(os.path.abspath(__file__))
_PATCHED = ("torch.utils.cpp_extension", "flashinfer.jit.core", "torch._inductor.codecache")
_BACKENDS = ("setuptools.build_meta", "scikit_build_core.build", "mesonpy")


def watch_imports(also_of_builds: bool) -> None:
    if not any(isinstance(finder, _Watcher) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Watcher(also_of_builds))  # type: ignore[arg-type]


def restore_pythonpath(folder: str) -> None:
    """Where the preloaded library will put the folder there again, for each Python that this one starts."""
    first, *rest = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    if first != folder or "FATWOOD_STARTUP" not in os.environ or "/python" not in sys.executable:
        return
    if rest:
        os.environ["PYTHONPATH"] = os.pathsep.join(rest)
    else:
        del os.environ["PYTHONPATH"]


def _builds_a_package(module: str) -> bool:
    arguments = getattr(sys, "argv", None) or [""]
    return module in _BACKENDS or (
        module == "setuptools" and (arguments[0].endswith("setup.py") or "bdist_wheel" in arguments)
    )


def _intercept_compilers() -> None:
    """What `fatwood run` does for its command."""
    program = os.path.normpath(os.path.join(FOLDER, "../../bin/fatwood"))
    if "FATWOOD_RUN" in os.environ or sys.platform != "linux":
        return
    import subprocess

    listing = subprocess.run([program, "run", "/usr/bin/env", "-0"], stdout=subprocess.PIPE, check=False).stdout
    for line in os.fsdecode(listing).split("\0")[:-1]:
        name, _, value = line.partition("=")
        os.environ[name] = value


class _Watcher:
    def __init__(self, also_of_builds: bool) -> None:
        self._also_of_builds = also_of_builds
        self._has_installed = False

    def find_spec(self, name: str, path: object = None, target: object = None) -> object:
        if self._also_of_builds and _builds_a_package(name):
            self._also_of_builds = False
            _intercept_compilers()
        if name not in _PATCHED or self._has_installed:
            return None
        self._has_installed = True
        try:
            from fatwood._hooks.install import install
        except ImportError:
            return None  # another environment's Python, whose compilers are intercepted all the same
        install()
        import importlib.util

        return importlib.util.find_spec(name)
