"""A torch that says it is for Windows, with clang-cl and lld-link for MSVC. The sources need no SDK."""

import json
import shlex
from pathlib import Path

import pytest
import torch
from kernel_repos import write_repo
from support import run, write
from torch.utils import cpp_extension

import fatwood

PLAIN_LINK = ["/NOENTRY", "/NODEFAULTLIB"]


@pytest.fixture
def windows(program, monkeypatch):
    """Returns a folder that has the libraries of such a torch, all empty but for `dependency.lib`."""
    compiler = next(filter(Path.exists, Path(program("clang++")).resolve().parent.glob("clang-cl")))
    program("lld-link")
    monkeypatch.setattr(fatwood._host.torch_facts, "WINDOWS", True)
    monkeypatch.setattr(fatwood._load.versions, "_load", lambda *_: None)  # no Linux process can
    monkeypatch.setenv("CXX", str(compiler))
    monkeypatch.setenv("VSCMD_ARG_TGT_ARCH", "x64")
    folder = Path("lib folder").absolute()
    for name in "c10", "torch_cpu", "torch", "torch_python":
        write(folder / f"{name}.lib", "!<arch>\n")
    source = write("dependency.c", "__declspec(dllexport) long dependency(void) { return 1; }")
    assert run(compiler, "-c", f"/Tc{source}", "/Fodependency.obj").returncode == 0
    assert run("lld-link", "/DLL", *PLAIN_LINK, "dependency.obj", f"/out:{folder}/dependency.dll").returncode == 0
    monkeypatch.setenv("LIB", str(folder))
    return folder


def test_the_planned_commands_make_a_dll_and_follow_its_headers(windows, name, reports, modes):
    code = '#include <number.h>\nextern "C" __declspec(dllexport) const char* answer() { return "answer " NUMBER; }'
    source = write("a folder/a.cpp", code)
    write("second é/number.h", '#define NUMBER "one"')

    def build():
        flags = ["/O2", "/DLONG=" + "x" * 9000]  # needs a response file
        folders = ["first", "second é"]
        path = fatwood.load(name, source, flags, extra_ldflags=PLAIN_LINK, extra_include_paths=folders)
        assert path.endswith(".pyd")
        return Path(path).read_bytes()

    assert build().startswith(b"MZ")
    assert reports()[-1]["units"][0]["reason"] == "slicing is off on Windows and with MSVC"
    assert b"answer one" in build()
    assert modes() == ["cached"]
    write("second é/number.h", '#define NUMBER "two"')
    assert b"answer two" in build()
    write("first/number.h", '#define NUMBER "three"')
    assert b"answer three" in build()
    with pytest.raises(RuntimeError, match=r"main\.cpp\(1,.*undeclared"):
        fatwood.load_inline(name, "int a = undeclared;", no_implicit_headers=True)


def test_a_kernel_repo_is_respelled_and_staged_for_windows(windows, capsys):
    code = 'extern "C" long dependency();\nextern "C" __declspec(dllexport) long answer() { return dependency(); }'
    repo = write_repo("repo", code, table='cxx-flags = ["-O3", "-mavx2"]')
    write(repo / "torch-ext/binding.cpp", "")
    folder = fatwood.stage_kernel(repo, extra_ldflags=[*PLAIN_LINK, "-ldependency"], verbose=True)
    assert folder.name == f"torch{''.join(torch.__version__.split('.')[:2])}-cpu-x86_64-windows"
    (library,) = folder.glob("*.pyd")
    assert b"dependency.dll" in library.read_bytes()
    assert library.name in (folder / "_ops.py").read_text()
    assert {"/O2", "/arch:AVX2", "/MD", "dependency.lib"} <= set(capsys.readouterr().out.split())


@pytest.mark.every_torch
def test_the_commands_are_those_of_torch(windows, name, monkeypatch, tmp_path):
    toolkit = tmp_path / "cuda"
    write(toolkit / "include/cuda_runtime.h", "")
    write(toolkit / "lib/x64/cudart.lib", "")
    # Each tool notes its arguments, and makes the file that they ask for.
    script = """#!/usr/bin/env python3
import json, pathlib, sys
pathlib.Path(sys.argv[0] + ".json").write_text(json.dumps(sys.argv[1:]))
pathlib.Path(sys.argv[-1].removeprefix("/Fo").removeprefix("/out:")).write_text("made")"""
    for tool in "cl", "link", "nvcc":
        Path(write(toolkit / "bin" / tool, script)).chmod(0o755)
    monkeypatch.setenv("CXX", str(toolkit / "bin/cl"))
    monkeypatch.setattr(cpp_extension, "CUDA_HOME", str(toolkit))
    sources = [write("a.cpp", ""), write("b.cu", "")]
    fatwood.load(name, sources, ["/O2"], ["-O3"], extra_ldflags=["own.lib"], extra_include_paths=["inc"])
    ours = {tool: json.loads((toolkit / f"bin/{tool}.json").read_text()) for tool in ("cl", "link", "nvcc")}

    theirs = {}
    monkeypatch.setattr(cpp_extension, "IS_WINDOWS", True)
    monkeypatch.setattr(cpp_extension, "SHARED_FLAG", "/DLL")
    monkeypatch.setattr(cpp_extension, "COMMON_HIP_FLAGS", [])
    monkeypatch.setattr(cpp_extension, "_write_ninja_file", lambda **arguments: theirs.update(arguments))
    ldflags = cpp_extension._prepare_ldflags(["own.lib"], True, False, False, False)
    arguments = sources, ["/O2"], ["-O3"], [], ldflags, ["inc"], True, False, False
    cpp_extension._write_ninja_file_to_build_library("build.ninja", name, *arguments)
    for tool, key, end in ("cl", "cflags", "/sourceDependencies"), ("nvcc", "cuda_cflags", "-MD"):
        assert ours[tool][: ours[tool].index(end)] == shlex.split(" ".join(theirs[key]))
    assert ours["link"][2:-1] == ["/nologo", *theirs["ldflags"]]
