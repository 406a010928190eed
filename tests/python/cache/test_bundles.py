"""Builds that go from one store to another in a file."""

import os
import shutil
from pathlib import Path

import pytest
import torch
from support import run, write

import fatwood


def request_for(rig, **options):
    return rig.request(extra_include_paths=[rig.tree / "first", rig.tree / "second"], **options)


def write_project(rig):
    rig.write_main("VALUE", "#include <value.h>")
    rig.write("second/value.h", "#define VALUE 1\n")


@pytest.fixture
def other(rig, make_rig):
    """The same project in other folders, with the first one's build imported and the first one gone."""
    other = make_rig(rig.kind)
    write_project(rig)
    write_project(other)
    assert rig.load(request_for(rig)) == 1
    assert "1 build of 1 extension" in rig.cache("export", "the bundle", "rigged").stdout
    assert "1 build of 1 extension" in other.cache("import", "the bundle").stdout
    shutil.rmtree(rig.tree)
    return other


def test_an_imported_build_is_used_only_while_it_fits(other):
    def refusal(**variables):
        with pytest.raises(RuntimeError) as error:
            other.load(request_for(other), FATWOOD_NO_COMPILE=1, **variables)
        return str(error.value)

    other.write("second/value.h", "#define VALUE 2\n")
    assert "second/value.h differs" in refusal()
    write_project(other)
    other.write("first/value.h", "#define VALUE 3\n")
    assert "first/ is new" in refusal()
    shutil.rmtree(other.tree / "first")
    newer = other.write_program("newer/c++", other.compiler.read_text() + "# another release\n")
    assert "newer/c++ differs" in refusal(**other.using(newer))
    with other.compiling_nothing():
        assert other.load(request_for(other)) == 1
    other.write("second/value.h", "#define VALUE 4\n")
    assert other.load(request_for(other)) == 4


def test_a_machine_without_compilers_loads_an_imported_build(other):
    bare = {"PATH": "/nowhere", "CXX": "", "CC": "", "CUDA_HOME": "/nowhere"}
    client = other.client(**bare)
    assert [client.load(request_for(other)) for _ in range(2)] == [1, 1]
    other.write("second/value.h", "#define VALUE 2\n")
    with pytest.raises((RuntimeError, OSError), match=r"value\.h differs|CUDA_HOME"):
        other.load(request_for(other), **bare)


def load_with_torch_at(folder, request):
    torch.__file__ = f"{folder}/__init__.py"
    return fatwood.load(**request).answer()


def test_torch_counts_by_content_wherever_it_is(make_rig):
    here, there = make_rig(), make_rig()
    package = Path(torch.__file__).parent
    assert here.load() == 1
    here.cache("export", "bundle")
    there.cache("import", "bundle")
    (there.tree / "torch/lib").mkdir(parents=True)
    (there.tree / "torch/include").symlink_to(package / "include")
    for library in (package / "lib").iterdir():
        (there.tree / "torch/lib" / library.name).symlink_to(library)
    copy = there.tree / "torch/lib/libc10.so"
    copy.unlink()
    shutil.copy(package / "lib/libc10.so", copy)

    def load():
        return there.client(FATWOOD_NO_COMPILE=1).call(load_with_torch_at, there.tree / "torch", there.request())

    assert load() == 1
    with copy.open("ab") as file:
        file.write(b"another release")
    with pytest.raises(RuntimeError, match=r"libc10\.so differs"):
        load()


def test_debugging_information_is_not_taken_to_other_folders(make_rig):
    here, there = make_rig(), make_rig()
    assert here.load(here.request(extra_cflags=["-g"])) == 1
    here.cache("export", "bundle")
    there.cache("import", "bundle")
    with pytest.raises(RuntimeError, match="flags that record their paths"):
        there.load(there.request(extra_cflags=["-g"]), FATWOOD_NO_COMPILE=1)


def test_a_damaged_bundle_is_refused_whole(make_rig):
    here, there = make_rig(), make_rig()
    assert here.load() == 1
    here.cache("export", "bundle")
    whole = Path("bundle").read_bytes()
    flipped = whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:]
    for data in b"", whole[:-1], whole + b"\n", flipped, whole.replace(b"\n", b"\r\n"):
        Path("bundle").write_bytes(data)
        result = there.cache("import", "bundle")
        assert (result.returncode, result.stderr.startswith("fatwood: cannot import bundle: ")) == (1, True)
        assert not os.path.exists(there.store)


def test_a_named_export_has_the_latest_code_as_a_new_process_wants_it(make_rig):
    here, there = make_rig(), make_rig()
    client = here.client()
    for value in 1, 2, 3:
        here.write_main(value)
        assert client.load(here.request()) == value
    assert "exported 3 builds" in here.cache("export", "all").stdout
    assert "exported 2 builds" in here.cache("export", "named", "rigged").stdout
    there.cache("import", "named")
    there.write_main(3)
    assert there.load(FATWOOD_NO_COMPILE=1) == 3
    assert not any(b"rigged_v" in path.read_bytes() for path in there.store.glob("v1/blobs/*"))


def test_an_export_replaces_a_bundle_and_no_other_file():
    assert run("fatwood", "build", write("a.cpp", "int main() {}"), "-o", "exported").returncode == 0
    assert "is no bundle" in run("fatwood", "cache", "export", "a.cpp", "exported").stderr
    assert Path("a.cpp").read_text() == "int main() {}"
    for _ in range(2):
        assert run("fatwood", "cache", "export", "a.bundle", "exported").returncode == 0
