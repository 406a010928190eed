"""The `fatwood` program that came with this package."""

import os
import sysconfig


def find_program() -> str:
    import shutil

    folders = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    if program := shutil.which("fatwood", path=folders):
        return os.path.abspath(program)
    raise RuntimeError(f"The program 'fatwood' is in none of {folders}. Add the folder that pip put it in to PATH.")
