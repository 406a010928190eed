"""Builds random programs with the plain compiler and through the launcher, and compares what they print."""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from generator import Program, generate

PRINTF = 'extern "C" int printf(const char*, ...);\n'
# What the launches have in common. They add to one cell on the device.
CUDA_HELPERS = """#include <cstdio>
inline int* memory = nullptr;
inline int* cell() { if (!memory) cudaMalloc(&memory, 4); cudaMemset(memory, 0, 4); return memory; }
inline int drain() { int n = 0; cudaMemcpy(&n, memory, 4, cudaMemcpyDeviceToHost); return n - cudaGetLastError(); }
inline int fetch(const void* symbol) {
  int n = 0; cudaMemcpyFromSymbol(&n, symbol, 4, 0, cudaMemcpyDeviceToHost); return n - cudaGetLastError(); }
"""
REJECTED = "a compile error"


def write_sources(folder: Path, programs: list[Program], source: str, cuda: bool) -> None:
    library = "\n".join(line for program in programs for line in program.library)
    user = "#include <lib.h>\n"
    for program in programs:
        user += "\n".join([*program.user, f"void ask{program.suffix}() {{", *program.questions, "}\n"])
    user += f"int main() {{ {' '.join(f'ask{program.suffix}();' for program in programs)} }}\n"
    (folder / "lib").mkdir(parents=True)
    (folder / "lib/lib.h").write_text(f"{CUDA_HELPERS if cuda else PRINTF}{library}\n")
    (folder / source).write_text(user)
    (folder / "other.cpp").write_text("\n".join(line for program in programs for line in program.other))


class Trial:
    """One file of programs."""

    def __init__(self, first_seed: int, options: argparse.Namespace, work: Path) -> None:
        choices = random.Random(first_seed)
        self.compiler: str = choices.choice(options.compilers)
        self.cuda = Path(self.compiler).name == "nvcc"
        self.flags = ["-std=c++20", "-w", choices.choice(["-O0", "-O0", "-O2"]), "-isystem", "lib"]
        self.flags += ["-Wno-non-pod-varargs"] if "clang" in self.compiler else []
        self.source = "main.cu" if self.cuda else "main.cpp"
        self.folder = work / str(first_seed)
        self.link_flags: list[str] = options.link_flag
        self.runtime = [] if options.gpu else ["-cudart=none", str(work / "runtime.o")]
        self.environment = {**os.environ, "FATWOOD_CACHE_DIR": str(work / "store"), "FATWOOD_REPORT": "report"}
        mistaken = choices.randrange(40) == 0
        seeds = range(first_seed, first_seed + options.per_file)
        self.programs = [generate(seed, self.cuda, mistaken and seed == first_seed) for seed in seeds]

    def run(self, *command: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command, cwd=self.folder, env=self.environment, capture_output=True, text=True, timeout=300
        )

    def outcome(self, name: str, *launcher: str) -> str:
        steps = {
            REJECTED: [*launcher, self.compiler, *self.flags, "-c", self.source, "-o", f"{name}.o"],
            "a link error": [self.compiler, f"{name}.o", "other.o", "-o", name],
            "a crash": [f"./{name}"],
        }
        steps["a link error"] += self.runtime if self.cuda else self.link_flags
        for failure, command in steps.items():
            done = self.run(*command)
            (self.folder / f"{name}.txt").write_text(done.stdout + done.stderr)
            if done.returncode:
                return failure
        return done.stdout

    def compare(self) -> tuple[str, str]:
        """Returns the verdict, and the mode in which the file was compiled."""
        write_sources(self.folder, self.programs, self.source, self.cuda)
        host = "c++" if self.cuda else self.compiler
        self.run(host, "-std=c++20", "-w", "-c", "other.cpp").check_returncode()
        plain, sliced = self.outcome("plain"), self.outcome("sliced", "fatwood")
        mode = json.loads((self.folder / "report").read_text().splitlines()[-1])["units"][0]["mode"]
        errors = [line for line in (self.folder / "plain.txt").read_text().splitlines() if " error: " in line]
        if plain == REJECTED != sliced and errors and all(line.startswith("lib/") for line in errors):
            return "an unseen error in the library", mode
        if plain != sliced:
            return "different", mode
        return ("same" if plain.endswith("\n") else f"{plain} both ways"), mode


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0, help="that of the first program")
    parser.add_argument("--per-file", type=int, default=4, help="how many programs share a file")
    parser.add_argument("--compilers", nargs="+", default=["g++", "clang++"], help="with nvcc, programs launch kernels")
    parser.add_argument("--gpu", action="store_true", help="run the kernels, and not only look them up")
    parser.add_argument("--link-flag", action="append", default=[], help="for g++ and clang++")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--keep", type=Path, help="a folder for the files that differ, or are not sliced")
    options = parser.parse_args()
    counts: Counter[str] = Counter()

    def compare(first_seed: int, work: Path) -> tuple[str, str]:
        trial = Trial(first_seed, options, work)
        verdict, mode = trial.compare()
        if verdict == "different":
            print(f"The file of --seed {first_seed} differs under {trial.compiler} {' '.join(trial.flags)}", flush=True)
        if options.keep and (verdict != "same" or mode == "plain"):
            shutil.copytree(trial.folder, options.keep / verdict / trial.folder.name, dirs_exist_ok=True)
        shutil.rmtree(trial.folder)
        return verdict, mode

    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(options.jobs) as pool:
        work = Path(folder)
        runtime = Path(__file__).with_name("generator") / "runtime.cpp"
        subprocess.run(["c++", "-c", runtime, "-o", work / "runtime.o"], check=True)
        seeds = range(options.seed, options.seed + options.programs, options.per_file)
        for verdict, mode in pool.map(lambda seed: compare(seed, work), seeds):
            counts[f"same, {mode}" if verdict == "same" else verdict] += options.per_file
    print(json.dumps(counts, sort_keys=True))
    return int("different" in counts)


if __name__ == "__main__":
    sys.exit(main())
