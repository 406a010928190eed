"""install() under a stand-in for FlashInfer, which has its runner and writes ninja files of the same shape."""

import ctypes
import importlib
import os
import shutil
import sys
from pathlib import Path

import pytest
from support import child_faults, write

import fatwood

CORE = """
import subprocess
calls = []
def run_ninja(workdir, ninja_file, verbose, max_jobs=None):
    calls.append(ninja_file.read_text())
    subprocess.run(["ninja", "-C", workdir, "-f", ninja_file], check=True)
"""
MAIN = '#include <library.h>\nextern "C" int answer() { return value() + PLUS; }\n'
RULES = """ninja_required_version = 1.3
name = {name}
launcher =
common = -DNAME=$name $
    -isystem {root}/include
cflags = $common -fPIC {flags}
cuda_cflags = $common --compiler-options=-fPIC -rdc=true
arch = -gencode=arch=compute_90a,code=sm_90a

rule compile
  command = $launcher c++ -MMD -MF $out.d $cflags -c $in -o $out $post_cflags
  depfile = $out.d
  deps = gcc

rule cuda_compile
  command = $launcher {nvcc} --generate-dependencies-with-compile -MF $out.d $arch $cuda_cflags -c $in -o $out
  depfile = $out.d
  deps = gcc

rule link
  command = c++ $in -shared -o $out

rule nvcc_link
  command = {nvcc} -shared $arch $in -shared -o $out
"""


@pytest.fixture
def core(monkeypatch, tmp_path):
    write("site/flashinfer/jit/core.py", CORE)
    write("include/library.h", "inline int value() { return 1; }\ninline int idle() { return 0; }\n")
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    # Only FlashInfer's half of install(), since the other tests need torch's own builder as it is.
    monkeypatch.setattr("fatwood._hooks.install._patch_torch", lambda module: None)
    fatwood.install()
    yield importlib.import_module("flashinfer.jit.core")
    for name in [name for name in sys.modules if name.split(".")[0] == "flashinfer"]:
        del sys.modules[name]


def write_module(name, flags="", sources=None, nvcc="nvcc"):
    folder = Path("ops", name).absolute()
    # The path keeps the store from having another test's result.
    sources = sources or {"main.cpp": f'{MAIN}const char* place = "{folder}";\n'}
    text = RULES.format(name=name, root=Path.cwd(), flags=flags or "-DPLUS=0", nvcc=nvcc)
    for file, code in sources.items():
        text += (
            f"build {folder}/{file}.o: {'cuda_' * file.endswith('.cu')}compile {write(f'src/{name}/{file}', code)}\n"
        )
    objects = " ".join(f"{folder}/{file}.o" for file in sources)
    text += (
        f"build {folder}/$name.so: {'link' if nvcc == 'nvcc' else 'nvcc_link'} {objects}\ndefault {folder}/$name.so\n"
    )
    return Path(write(folder / "build.ninja", text))


def build(core, file):
    core.run_ninja(file.parent, file, False)


def answer_of(name):
    """From a copy, since the loader would hand back what it has loaded from that path before."""
    copy = Path.cwd() / f"{name}{len(os.listdir())}.so"
    return ctypes.CDLL(shutil.copy(f"ops/{name}/{name}.so", copy)).answer()


def test_a_module_follows_its_content_and_not_its_times(core, modes):
    file = write_module("norm")
    build(core, file)
    assert (answer_of("norm"), modes()) == (1, ["sliced"])
    for path in [*Path("src").rglob("*.cpp"), Path("include/library.h")]:
        path.touch()
    build(core, file)
    assert modes() == ["cached"]
    # ninja would miss this twice over: the header is a system one, and seems older than the object.
    os.utime(write("include/library.h", "inline int value() { return 2; }\n"), (0, 0))
    build(core, file)
    assert (answer_of("norm"), core.calls) == (2, [])


def test_a_batch_shares_its_results_and_leaves_to_ninja_only_what_it_must(core, ninja, reports, modes):
    files = [write_module("one"), write_module("two", "-DPLUS=1"), write_module("odd", "-DPLUS=`echo 2`")]
    batch = write("ops/tmp/all.ninja", "ninja_required_version = 1.3\n" + "".join(f"subninja {f}\n" for f in files))
    core.run_ninja(Path("ops"), Path(batch), False, max_jobs=2)
    assert [answer_of(name) for name in ("one", "two", "odd")] == [1, 2, 3]
    assert core.calls == [f"subninja {files[2]}\n"]
    units = {report["name"]: report["units"][0] for report in reports()}
    assert [units[name]["mode"] for name in ("one", "two", "odd")] == ["sliced", "sliced", "plain"]
    assert "needs a shell" in units["odd"]["reason"]
    build(core, files[0])
    assert modes() == ["cached"]


def test_ninja_does_not_take_our_library_for_its_own(core, ninja, monkeypatch):
    def build_with(plus, disable):
        monkeypatch.setenv("FATWOOD_DISABLE", disable)
        file = Path("ops/norm/build.ninja").absolute()
        file.write_text(text.replace("PLUS=0", f"PLUS={plus}"))
        build(core, file)
        return answer_of("norm")

    text = write_module("norm").read_text()
    assert [build_with(1, "1"), build_with(2, "0"), build_with(1, "1")] == [2, 3, 2]
    assert len(core.calls) == 2


@pytest.mark.parametrize("in_batch", [False, True])
def test_a_failure_is_the_error_that_callers_expect(core, in_batch):
    file = write_module("bad", "-DPLUS=no_such_name")
    if in_batch:
        file = Path(write("ops/all.ninja", f"subninja {write_module('good')}\nsubninja {file}\n"))
    with pytest.raises(RuntimeError, match=r"(?s)^Ninja build failed\. Ninja output:\n.*error.*no_such_name"):
        build(core, file)


def test_a_missing_source_is_that_error_too(core):
    file = write_module("norm")
    os.remove("src/norm/main.cpp")
    with pytest.raises(RuntimeError, match=r"(?s)^Ninja build failed\..*main\.cpp does not exist"):
        build(core, file)


def test_an_unchanged_module_starts_no_process(core):
    file = write_module("norm")
    before = child_faults()
    build(core, file)
    assert child_faults() > before
    os.remove("ops/norm/norm.so")
    before = child_faults()
    build(core, file)
    assert (answer_of("norm"), child_faults()) == (1, before)


@pytest.mark.thorough
def test_nvcc_links_a_module_that_needs_device_linking(core, nvcc):
    caller = '__device__ int f();\n__global__ void k(int* x) { *x = f(); }\nextern "C" int answer() { return 5; }\n'
    build(core, write_module("comm", sources={"a.cu": caller, "b.cu": "__device__ int f() { return 1; }"}, nvcc=nvcc))
    assert (answer_of("comm"), core.calls) == (5, [])
