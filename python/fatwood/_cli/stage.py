"""What `fatwood stage` starts. Its arguments are those of stage_kernel, each name followed by one value."""

import sys
import warnings
from typing import Any

from fatwood._load.kernel_repo import stage_kernel


def main() -> None:
    arguments: dict[str, Any] = {}
    for name, value in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
        if name in ("path", "backend", "verbose"):
            arguments[name] = value
        else:
            arguments.setdefault(name, []).extend(value.split(",") if name == "architectures" else [value])
    warnings.formatwarning = lambda message, *_, **__: f"fatwood: warning: {message}\n"
    try:
        print(stage_kernel(**arguments))
    except (ImportError, OSError, RuntimeError, ValueError) as error:
        sys.exit(f"fatwood: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
