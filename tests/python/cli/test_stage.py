import json
import os
import threading
from pathlib import Path

import pytest
import torch
from kernel_repos import files_in, write_python_repo, write_repo
from support import run, write

import fatwood


def stage(*arguments):
    result = run("fatwood", "stage", *arguments)
    assert result.returncode == 0, result.stderr
    return Path(result.stdout.strip())


def test_old_and_new_releases_of_kernels_load_a_staged_cuda_repo(nvcc, with_kernels, modes):
    code = "__global__ void fill(int* out) { *out = 1; }\nlong answer() { return NUMBER; }"
    repo = write_repo("a repo", code, "cuda", 'cuda-capabilities = ["8.0", "9.0a", "11.8"]')
    write(repo / "torch-ext/my_op/__pycache__/old.py", "")
    write(repo / "torch-ext/my_op/notes.txt", "")
    folder = stage(repo, "--cuda-cflags=-DNUMBER=42")
    assert modes() == ["sliced", "sliced"]
    release, cuda = "".join(torch.__version__.split(".")[:2]), torch.version.cuda.replace(".", "")
    assert folder == repo / f"build/torch{release}-cxx11-cu{cuda}-{os.uname().machine}-linux"
    assert os.listdir(repo / "build") == [folder.name]
    metadata = json.loads((folder / "metadata.json").read_text())
    assert metadata["backend"] == {"type": "cuda", "archs": ["8.0", "9.0a"]}
    packaged = {"__init__.py", "_ops.py", "layers/__init__.py", "my_op/__init__.py", "metadata.json"}
    assert set(files_in(folder)) == packaged | {f"{metadata['id']}.abi3.so"}

    use = "op = kernels.get_local_kernel(pathlib.Path('a repo')%s); print(op.answer(), op.NAME)"
    assert with_kernels("newest", use % "") == ["42", "layers"]
    assert with_kernels("0.12", use % ", 'my_op'") == ["42", "layers"]
    assert with_kernels("0.10", use % ", 'my_op'") == ["42", "layers"]

    stage(repo, "--cuda-cflags=-DNUMBER=43", "--arch", "sm_86")
    assert json.loads((folder / "metadata.json").read_text())["backend"]["archs"] == ["8.0"]
    assert len(list(folder.glob("*.so"))) == 1


@pytest.mark.every_torch
def test_a_stable_abi_repo_is_staged_under_its_own_name(modes):
    code = """#include <torch/csrc/stable/library.h>
    #include "registration.h"
    static_assert(TORCH_FEATURE_VERSION == TORCH_VERSION_2_10_0);
    long answer() { return 42; }
    STABLE_TORCH_LIBRARY_EXPAND(TORCH_EXTENSION_NAME, ops) { ops.def("answer() -> int"); }
    STABLE_TORCH_LIBRARY_IMPL_EXPAND(TORCH_EXTENSION_NAME, CompositeExplicitAutograd, ops) {
      ops.impl("answer", TORCH_BOX(&answer));
    }"""
    repo = write_repo("repo", code, torch_table='stable-abi = "2.10"')
    assert fatwood.stage_kernel(repo).name.startswith("torch-stable-abi210-cpu-")
    assert modes() == ["sliced", "sliced"]
    assert fatwood.load_kernel(repo).ops.answer() == 42


def test_kernels_resolves_other_kernels_and_the_stable_abi(with_kernels, monkeypatch):
    other = write_repo("other", torch_table='stable-abi = "2.10"')
    fatwood.stage_kernel(other)
    code = "import kernels\nanswer = kernels.get_kernel_dep('me/other').answer"
    repo = write_python_repo("repo", code, 'kernel-depends = [{repo-id = "me/other", version = 2}]')
    assert fatwood.stage_kernel(repo, backend="cpu").name == "torch-cpu"
    monkeypatch.setenv("LOCAL_KERNELS", f"me/other={other}")
    use = """import fatwood
print(kernels.get_local_kernel(pathlib.Path('repo'), backend='cpu').answer())
print(fatwood.load_kernel('repo', backend='cpu').answer())"""
    assert with_kernels("newest", use) == ["42", "42"]


def test_readers_never_see_a_variant_missing():
    repo = write_python_repo("repo", "")
    folder = fatwood.stage_kernel(repo)
    done, seen = threading.Event(), set()

    def watch():
        while not done.is_set():
            seen.add(folder.is_dir())

    watcher = threading.Thread(target=watch)
    watcher.start()
    for number in range(20):
        fatwood.stage_kernel(write_python_repo("repo", f"number = {number}"))
    done.set()
    watcher.join()
    assert seen == {True}
    assert (folder / "__init__.py").read_text() == "number = 19"


def test_a_failed_build_leaves_the_older_package():
    folder = fatwood.stage_kernel(write_repo("repo"))
    before = files_in(folder.parent)
    result = run("fatwood", "stage", write_repo("repo", "long answer() { return undeclared; }"))
    assert result.returncode == 1
    assert "undeclared" in result.stderr
    assert "Traceback" not in result.stderr
    assert files_in(folder.parent) == before


def test_a_link_in_the_variants_place_is_replaced_and_not_followed():
    repo = write_repo("repo")
    folder = fatwood.stage_kernel(repo)
    folder.rename("elsewhere")
    folder.symlink_to(Path("elsewhere").absolute())
    write("elsewhere/precious", "")
    (repo / "build" / folder.name.replace("-cxx11", "")).mkdir()
    with pytest.warns(UserWarning, match="`kernels` prefers"):
        fatwood.stage_kernel(repo)
    assert not folder.is_symlink()
    assert Path("elsewhere/precious").exists()


def test_a_malformed_architecture_is_named(nvcc):
    with pytest.raises(ValueError, match=r"Unknown CUDA arch \(sm_xx\)"):
        fatwood.stage_kernel(write_repo("repo", backend="cuda"), architectures=["sm_xx"])
