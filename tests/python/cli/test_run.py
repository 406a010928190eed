"""`fatwood run` and `fatwood enable`, on programs and packages that know nothing of fatwood."""

import os
import shutil
import sys
import tarfile
import venv
import zipfile
from itertools import pairwise
from pathlib import Path

import pytest
from support import run, wrap_tool, write

import fatwood

# A patch of FlashInfer's runner shows the same as one of torch's functions, without the seconds of that import.
IS_REACHED = """
def is_reached():
    from flashinfer.jit import core
    return hasattr(core.run_ninja, "_builds_with_fatwood")
"""

BACKEND = """
import os, shutil, subprocess, sys, zipfile
def build_wheel(folder, config_settings=None, metadata_directory=None):
    subprocess.run([shutil.which("c++"), "-g", "-MMD", "-c", os.path.abspath("own.cpp"), "-o", "own.o"], check=True)
    with zipfile.ZipFile(f"{folder}/own-1-py3-none-any.whl", "w") as wheel:
        wheel.write("own.o")
        wheel.write("own.d")
        own = sys.modules["sitecustomize"].__file__
        wheel.writestr("facts", f"{os.getcwd()} {'_fatwood_startup' in sys.modules} {own}")
        wheel.writestr("own-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: own\\nVersion: 1\\n")
        wheel.writestr("own-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
    return "own-1-py3-none-any.whl"
"""


@pytest.fixture(autouse=True)
def flashinfer():
    write("flashinfer/jit/core.py", "def run_ninja(workdir, ninja_file): pass")


def modes_of(reports):
    return [unit["mode"] for line in reports() for unit in line["units"]]


def test_every_python_below_is_reached_and_keeps_its_sitecustomize(monkeypatch):
    write("site/sitecustomize.py", "mark = 'mine'")
    monkeypatch.setenv("PYTHONPATH", f"{Path('site').absolute()}:{os.environ.get('PYTHONPATH', '')}")
    write(
        "job.py",
        IS_REACHED
        + """
import multiprocessing, sitecustomize
if __name__ == "__main__":
    for method in "spawn", "forkserver":
        with multiprocessing.get_context(method).Pool(1) as pool:
            print(pool.apply(is_reached), sitecustomize.mark)""",
    )
    result = run("fatwood", "run", "sh", "-c", "python -u job.py; exit 5")
    assert (result.returncode, result.stdout.split()) == (5, ["True", "mine"] * 2), result.stderr


def test_a_second_pip_build_compiles_nothing_and_names_its_own_folder(reports):
    write("own-1/backend.py", BACKEND)
    write("own-1/own.h", "#include <cassert>\ninline void header(int x) { assert(x); }")
    write("own-1/own.cpp", '#include "own.h"\nauto* used = header;')
    write("own-1/pyproject.toml", "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']")
    with tarfile.open("own-1.tar.gz", "w:gz") as archive:
        archive.add("own-1")
    folders = []
    for _ in range(2):
        result = run(
            "fatwood", "run", sys.executable, "-m", "pip", "wheel", "--no-index", "--no-cache-dir", "own-1.tar.gz"
        )
        assert result.returncode == 0, result.stdout + result.stderr
        with zipfile.ZipFile("own-1-py3-none-any.whl") as wheel:
            folder, is_reached, customize = wheel.read("facts").decode().split()
            code, rule = wheel.read("own.o"), wheel.read("own.d").decode()
        folders.append(folder)
        assert (is_reached, "pip-build-env" in customize) == ("True", True)
        assert f"{folder}/own.h".encode() in code and f"{folder}/own.h" in rule
    assert folders[0].encode() not in code
    assert modes_of(reports) == ["sliced", "cached"]


@pytest.mark.parametrize(
    ("folders", "mode"),
    [
        (["tmp_release", "tmp_staging"], "sliced"),
        (["pip-req-build-k3x9_q1z", "pip-req-build-w7m2p0ra"], "cached"),
        (["sdists-v9/own/1/k3x9_q1z-k3x9_q1/src", "sdists-v9/own/1/w7m2p0ra-w7m2p0r/src"], "cached"),
    ],
)
def test_code_that_copies_its_path_has_one_name_and_only_an_installers_may_be_old(folders, mode, reports, tmp_path):
    for folder in folders:
        source = tmp_path / folder / "own.cpp"
        write(source, "#include <cstdio>\nint main() { char copy[] = __FILE__; puts(copy); puts(__FILE__); }")
        result = run("sh", "-c", f"cd {folder} && fatwood c++ -O2 -g -c {source} && c++ own.o && ./a.out")
        shutil.rmtree(folder.split("/")[0])
    assert result.stdout.split() == [str(tmp_path / folders[mode == "sliced"] / "own.cpp")] * 2
    assert modes_of(reports) == ["sliced", mode]


def test_a_command_sees_pythonpath_as_it_was(monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    write("job.py", "import os, sys; print('_fatwood_startup' in sys.modules, os.environ.get('PYTHONPATH'))")
    for command in ["job.py"], ["fatwood", "run", "sh", "-c", 'python job.py "${PYTHONPATH+--set}"']:
        assert run("fatwood", "run", *command).stdout == "True None\n"
    assert run("fatwood", "run", "sh", "-c", "echo ${PYTHONPATH-unset}").stdout == "unset\n"


def test_make_reaches_the_launcher_and_limits_its_jobs(nvcc, program, reports, monkeypatch):
    monkeypatch.setenv("MAX_JOBS", "8")
    write("k.cu", "__global__ void k(int* x) { *x = 7654; }")
    # The other recipe holds the second of make's two slots.
    write(
        "Makefile",
        f"all: k.o wait\nk.o:\n\t{nvcc} -t2 -arch=sm_90 -c k.cu -o k.o; touch done\n"
        "wait:\n\tuntil [ -e done ]; do sleep 0.05; done\n",
    )
    result = run("fatwood", "run", program("make"), "-j2")
    assert (result.returncode, result.stderr) == (0, "")
    assert modes_of(reports) == ["sliced"]
    steps = [step for step in reports()[0]["units"][0]["steps"] if not step["name"].startswith("preprocess")]
    ran = sorted((step["start"], step["start"] + step["seconds"]) for step in steps if not step["cached"])
    assert all(start >= end - 0.002 for (_, end), (start, _) in pairwise(ran))


def test_a_link_with_a_compilers_name_stands_for_the_next_on_path(reports, monkeypatch):
    Path("links").mkdir()
    Path("links/g++").symlink_to(shutil.which("fatwood"))
    # It would look along PATH too, and come back.
    os.chmod(write("others/ccache", "#!/bin/sh\nexit 9"), 0o755)
    Path("others/g++").symlink_to("ccache")
    version = run("g++", "--version").stdout
    monkeypatch.setenv("PATH", f"{Path('links').absolute()}:{Path('others').absolute()}:{os.environ['PATH']}")
    write("main.cpp", "int main() { return 6; }")
    assert run("g++", "--version").stdout == version
    assert run("sh", "-c", "g++ -c main.cpp && g++ main.o && ./a.out").returncode == 6
    assert modes_of(reports) == ["plain", "sliced", "plain"]


def test_torch_can_ask_the_first_word_of_cxx_for_its_version(monkeypatch):
    monkeypatch.setenv("CXX", f"fatwood {wrap_tool('c++', ':')}")
    assert run("fatwood", "-dumpfullversion", "-dumpversion").stdout == run("c++", "-dumpfullversion").stdout


def test_enable_reaches_an_environment_and_disable_leaves_nothing(reports, tmp_path):
    home = tmp_path / "an env"
    venv.create(home, symlinks=True)
    ours = Path(shutil.which("fatwood")).resolve()
    shutil.copy(ours, home / "bin")
    shutil.copytree(ours.parents[1] / "share/fatwood", home / "share/fatwood")
    site = next(home.glob("lib/*/site-packages"))
    (site / "fatwood").symlink_to(Path(fatwood.__file__).parent)
    before = sorted(site.iterdir())
    write("setuptools.py", "")
    write("setup.py", IS_REACHED + "import os, setuptools\nos.system('c++ -c a.cpp')\nprint(is_reached())")
    write("a.cpp", "int enabled;")
    for command, is_on in ("enable", True), ("disable", False):
        assert run(home / "bin/fatwood", command).returncode == 0
        result = run(home / "bin/python", "setup.py")
        assert (result.stdout, result.stderr) == (f"{is_on}\n", "")
        assert modes_of(reports) == ["sliced"]
    assert sorted(site.iterdir()) == before
