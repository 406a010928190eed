"""A ROCm that only records its calls, and a reader for what a real one makes."""

import shlex
import struct
from pathlib import Path

from support import write

# Compilers run side by side, and a line takes more than one write.
_RECORDER = """#!/bin/sh
case " $* " in *" -### "*) exit 1 ;; esac
{ flock 1; printf '%%s\\t' "$0" "$@"; echo; } >> %s
while [ $# -gt 0 ]; do [ "$1" = -o ] && echo "made by $0" > "$2"; shift; done
exit 0
"""


class SkeletonRocm:
    """Its compilers list no steps, so each gets the plain command."""

    def __init__(self, folder, gpus="gfx90a"):
        self.home = Path(folder).absolute()
        self.log = self.home / "calls"
        write(self.home / "include/hip/hip_runtime.h", "")
        for tool in "bin/hipcc", "llvm/bin/clang", "bin/c++":
            self.add_program(tool, _RECORDER % shlex.quote(str(self.log)))
        self.set_gpus(gpus)

    def choose(self, monkeypatch):
        monkeypatch.setenv("ROCM_HOME", str(self.home))
        monkeypatch.setenv("CXX", str(self.home / "bin/c++"))
        return self

    def add_program(self, name, text):
        Path(write(self.home / name, text)).chmod(0o755)

    def set_gpus(self, gpus):
        self.add_program("llvm/bin/amdgpu-arch", f"#!/bin/sh\nprintf '%s\\n' {gpus}\n")

    def last_call(self, tool, having):
        calls = [line.split("\t")[:-1] for line in self.log.read_text().splitlines()]
        return [call for call in calls if call[0] == str(self.home / tool) and having in call][-1]


def without_files(command):
    """A command less its sources, its objects and what says where outputs go."""
    words, kept = iter(command), []
    for word in words:
        if word in ("-o", "-MF"):
            next(words)
        elif word not in ("-c", "-MD", "-MMD", "-Xlinker") and not word.startswith(("-iquote", "--dependency-file")):
            kept += [] if word.endswith((".cpp", ".cu", ".hip", ".o")) else [word]
    return kept


def code_objects(path):
    """The code objects in a file's first fat binary, by architecture."""
    data = Path(path).read_bytes()
    magic = b"__CLANG_OFFLOAD_BUNDLE__"
    start = data.index(magic)
    (count,), position, found = struct.unpack_from("<Q", data, start + len(magic)), start + len(magic) + 8, {}
    for _ in range(count):
        offset, size, length = struct.unpack_from("<3Q", data, position)
        target = data[position + 24 : position + 24 + length].decode()
        position += 24 + length
        if "amdhsa" in target:
            found[target.split("--")[1]] = data[start + offset : start + offset + size]
    return found
