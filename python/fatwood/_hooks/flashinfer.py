"""Takes the place of the function through which FlashInfer runs ninja."""

import functools
import inspect
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from fatwood._engine import is_disabled, ninja_path, run_ninja_file
from fatwood._host.progress import HostWithProgress
from fatwood._host.secrets import hiding_secrets

# It imports run_ninja by name, so a patch of the module that defines the function would do nothing.
FLASHINFER_CORE = "flashinfer.jit.core"
_KNOWN_PARAMETERS = {"workdir", "ninja_file", "verbose", "max_jobs"}


def patch_flashinfer(module: ModuleType) -> None:
    original = getattr(module, "run_ninja", None)
    if original is None or hasattr(original, "_builds_with_fatwood") or sys.platform != "linux":
        return
    signature = inspect.signature(original)
    with_ninja = hiding_secrets()(original)

    @functools.wraps(original)
    def run_ninja(*positional: Any, **named: Any) -> None:
        arguments = dict(signature.bind(*positional, **named).arguments)
        if is_disabled() or not {"workdir", "ninja_file"} <= arguments.keys() <= _KNOWN_PARAMETERS:
            with_ninja(*positional, **named)
        else:
            _build(with_ninja, arguments)

    run_ninja._builds_with_fatwood = True  # type: ignore[attr-defined]
    module.run_ninja = run_ninja  # type: ignore[attr-defined]


def _build(original: Callable[..., None], arguments: dict[str, Any]) -> None:
    folder, file = Path(arguments["workdir"]).resolve(), Path(arguments["ninja_file"]).resolve()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with HostWithProgress(file.parent.name) as host:
            left = run_ninja_file(
                file, folder, host, bool(arguments.get("verbose")), max(arguments.get("max_jobs") or 0, 0)
            )
    except (RuntimeError, OSError, ValueError) as error:
        # FlashInfer's callers know a failed build by this type and these words, whatever the cause.
        raise RuntimeError(f"Ninja build failed. Ninja output:\n{error}") from None

    if left == [file]:
        original(**arguments)
    elif left:
        with tempfile.NamedTemporaryFile(suffix=".ninja") as listing:
            for path in left:
                listing.write(b"subninja " + ninja_path(os.fsencode(path)) + b"\n")
            listing.flush()
            original(**{**arguments, "ninja_file": Path(listing.name)})
