"""A project with a store of its own, a compiler that can be made to misbehave, and processes that load from it.

The processes are forks of the test's, which spares each the import of torch.
"""

import contextlib
import multiprocessing
import os
import shutil
import signal
import threading
import time
import warnings
from pathlib import Path

import torch
from support import module_source, run, write

import fatwood

PATIENCE = 300  # seconds; a machine that is merely busy must not fail a test

# Its text is the same everywhere, so every rig has the same compiler.
COMPILER = """#!/bin/sh
for word; do
  if [ "$word" = -c ]; then echo "$*" >> "$RIG/compiles"; . "$RIG/hook"; break; fi
done
exec %s "$@"
"""
# Hooks. A held compiler writes its number to the file "held", and goes on when that is removed.
HOLD = 'echo $$ > "$RIG/held"; while [ -e "$RIG/held" ]; do sleep 0.02; done'
HOLD_WHEN_DONE = f'{shutil.which("c++")} "$@" || exit; {HOLD}; exit'

_OPERATORS = """#include <torch/csrc/inductor/aoti_torch/c/shim.h>
%s
#define TEXT_OF(name) #name
#define TEXT(name) TEXT_OF(name)
static void answer(uint64_t* stack, uint64_t, uint64_t) { stack[0] = %s; }
static const int registered = [] {
  TorchLibraryHandle library;
  if (aoti_torch_library_init_def(TEXT(NAMESPACE), "", 0, &library)) __builtin_abort();  // as the macros do
  aoti_torch_library_def(library, "answer() -> int");
  aoti_torch_library_init_impl(TEXT(NAMESPACE), "CompositeExplicitAutograd", "", 0, &library);
  return aoti_torch_library_impl(library, "answer", answer);
}();
"""


def operators_source(expression, preamble="", namespace="TORCH_EXTENSION_NAME"):
    return (_OPERATORS % (preamble, expression)).replace("NAMESPACE", namespace)


def answer_of(loaded):
    if not isinstance(loaded, str):
        return loaded.answer()
    # A library that could not be put in its build directory is named after its content.
    return getattr(torch.ops, Path(loaded).stem if loaded.endswith(".so") else "rigged").answer()


def load_answer(request):
    return answer_of((fatwood.load if "sources" in request else fatwood.load_inline)(**request))


def finish_chores():
    for thread in threading.enumerate():
        if thread.name == "fatwood chores":
            thread.join()


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


def is_running(process_id):
    with contextlib.suppress(OSError):
        return "(zombie)" not in Path(f"/proc/{process_id}/status").read_text()
    return False


class Client:
    """A process that calls functions when asked."""

    def __init__(self, folder, variables):
        self._errors = folder / f"stderr{id(self)}"
        self._errors.touch()
        context = multiprocessing.get_context("fork")
        self._pipe, theirs = context.Pipe()
        self.process = context.Process(target=self._serve, args=(theirs, variables))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # torch's idle threads hold no lock
            self.process.start()
        theirs.close()

    def _serve(self, pipe, variables):
        os.environ.update({name: str(value) for name, value in variables.items()})
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with self._errors.open("w", buffering=1) as errors, contextlib.redirect_stderr(errors):
            while True:
                function, arguments = pipe.recv()
                try:
                    pipe.send(function(*arguments))
                except (Exception, KeyboardInterrupt) as error:
                    pipe.send(error)

    def start(self, function, *arguments):
        self._pipe.send((function, arguments))
        return self

    def outcome(self):
        """What the function returned or raised."""
        assert self._pipe.poll(PATIENCE), "the process hangs"
        return self._pipe.recv()

    def call(self, function, *arguments):
        outcome = self.start(function, *arguments).outcome()
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome

    def load(self, request):
        try:
            return self.call(load_answer, request)
        finally:
            self.call(finish_chores)

    def notices(self):
        return self._errors.read_text().splitlines()

    def kill(self):
        self.process.kill()
        self.process.join()


class Rig:
    """`kind` is that of the extension: a C++ "module", a "cuda" module, or a library of "operators"."""

    def __init__(self, folder, kind="module"):
        self.kind, self.control, self.clients = kind, folder / "control", []
        self.tree = folder / "tree"
        self.main = "main.cu" if kind == "cuda" else "main.cpp"
        self.compiler = self.write_program(self.control / "c++", COMPILER % shutil.which("c++"))
        write(self.control / "compiles", "")
        (folder / "tmp").mkdir()
        self.variables = {"RIG": self.control, "TMPDIR": folder / "tmp", **self.using(self.compiler)}
        self.variables["TORCH_CUDA_ARCH_LIST"] = "9.0"  # a fork cannot ask the GPU
        self.hook("")
        self.write_main(1)

    @property
    def store(self):
        return self.tree / "store"

    @staticmethod
    def using(compiler):
        return {"CXX": compiler, "CC": compiler}

    def write(self, path, text):
        return Path(write(self.tree / path, text))

    def write_program(self, path, text):
        program = self.write(path, text)
        program.chmod(0o755)
        return program

    def source(self, expression, preamble=""):
        if self.kind == "operators":
            return operators_source(expression, preamble)
        kernel = "__global__ void fill(int* out) { *out = 1; }\n" if self.kind == "cuda" else ""
        return module_source(expression, preamble) + kernel

    def write_main(self, expression, preamble=""):
        return self.write(self.main, self.source(expression, preamble))

    def request(self, *more_sources, **options):
        sources = [self.tree / path for path in (self.main, *more_sources)]
        return {"name": "rigged", "sources": sources, "is_python_module": self.kind != "operators", **options}

    def inline(self, expression, preamble="", **options):
        source = self.source(expression, preamble)
        texts = {"cpp_sources": "", "cuda_sources": source} if self.kind == "cuda" else {"cpp_sources": source}
        kind = {"is_python_module": self.kind != "operators", "no_implicit_headers": True}
        return {"name": "rigged", **texts, **kind, **options}

    def environment(self, **variables):
        places = {"FATWOOD_CACHE_DIR": self.store, "TORCH_EXTENSIONS_DIR": self.tree / "built"}
        return {name: str(value) for name, value in {**self.variables, **places, **variables}.items()}

    def client(self, **variables):
        self.clients.append(Client(self.control, self.environment(**variables)))
        return self.clients[-1]

    def load(self, request=None, **variables):
        """In a new process."""
        return self.client(**variables).load(request or self.request())

    def cache(self, *arguments, **variables):
        """Runs `fatwood cache`."""
        settings = [f"{name}={value}" for name, value in self.environment(**variables).items()]
        return run("env", *settings, "fatwood", "cache", *arguments)

    def hook(self, script):
        """Sets the shell text that runs before each compile."""
        os.replace(write(self.control / "next-hook", script), self.control / "hook")

    def compiles(self):
        return (self.control / "compiles").read_text(errors="replace").splitlines()

    @contextlib.contextmanager
    def compiling_nothing(self):
        before = self.compiles()
        yield
        assert self.compiles() == before

    def hold(self, client, request=None, hook=HOLD):
        """Starts a load, and returns the number of its compiler once that is held. Others' run freely."""
        held = self.control / "held"
        self.hook(f'if mkdir "$RIG/first" 2> /dev/null; then {hook}; fi')
        client.start(load_answer, request or self.request())
        wait_until(lambda: held.exists() and held.read_text())
        return int(held.read_text())

    def release(self):
        (self.control / "held").unlink(missing_ok=True)

    def stored_files(self):
        return [path for path in sorted(self.store.rglob("*")) if path.is_file()]

    def close(self):
        self.release()
        for client in self.clients:
            client.kill()
