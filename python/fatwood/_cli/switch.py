"""`fatwood enable` and `fatwood disable`: one file that Python reads as it starts."""

import sys
import sysconfig
from pathlib import Path


def switch_file() -> Path:
    return Path(sysconfig.get_path("purelib"), "fatwood.pth")


def main() -> None:
    """Takes the folder of the start-up modules, or nothing to switch off."""
    try:
        if len(sys.argv) > 1:
            folder = ascii(sys.argv[1])
            # It does nothing once fatwood is uninstalled.
            switch_file().write_text(
                f"import os, sys; os.path.exists(os.path.join({folder}, '_fatwood_startup.py')) and ("
                f"sys.path.append({folder}), __import__('_fatwood_startup').watch_imports(True), sys.path.pop())\n"
            )
        else:
            switch_file().unlink(missing_ok=True)
    except OSError as error:
        sys.exit(f"fatwood: {error}. Use a virtual environment of your own, or `fatwood run`.")
    print(f"fatwood is {'on' if len(sys.argv) > 1 else 'off'} for {sys.prefix}")
