"""torch's `build_ext` command, with every compile going through `fatwood COMPILER ARGS`."""

import os
import re
import shlex
from contextlib import nullcontext
from pathlib import Path
from typing import Any
from unittest.mock import patch

from torch.utils import cpp_extension

import fatwood._host.stock as stock
from fatwood._engine import ninja_value
from fatwood._host.program import find_program
from fatwood._host.secrets import hiding_secrets
from fatwood._host.torch_facts import WINDOWS


class BuildExtension(cpp_extension.BuildExtension):  # type: ignore[misc]
    """Use it in setup.py as you would torch's: `cmdclass={"build_ext": fatwood.BuildExtension}`."""

    def build_extensions(self) -> None:
        # The launcher only saves time where it slices.
        if WINDOWS or stock.takes_every_call():
            with hiding_secrets():
                super().build_extensions()
            return
        launcher = find_program()
        runner = "call" if hasattr(self.compiler, "call") else "spawn"  # setuptools has renamed it
        write_ninja_file, spawn = cpp_extension._write_ninja_file, getattr(self.compiler, runner)

        def write_with_launcher(path: str, **arguments: Any) -> None:
            write_ninja_file(path, **arguments)
            word = ninja_value(os.fsencode(shlex.quote(launcher) + " "))
            text = re.sub(rb"(?m)^(cxx|nvcc) = ", lambda match: match[0] + word, Path(path).read_bytes())
            Path(path).write_bytes(text)

        def spawn_with_launcher(command: list[str], **options: Any) -> None:
            # The launcher needs the remotes' secrets, and keeps them from the compiler.
            with nullcontext() if "-c" in command else hiding_secrets():
                spawn([launcher, *command] if "-c" in command else command, **options)

        # torch compiles through ninja if it has that, and otherwise through distutils. It must not add ccache.
        with (
            patch.object(cpp_extension, "_write_ninja_file", write_with_launcher),
            patch.object(self.compiler, runner, spawn_with_launcher),
            patch.dict(os.environ, TORCH_NO_COMPILER_WRAPPER="1"),
        ):
            super().build_extensions()
