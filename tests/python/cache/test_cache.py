"""The store's limits and switches, and `fatwood cache`."""

import shutil

import pytest
from handicaps import lose_privileges
from rig import HOLD_WHEN_DONE
from support import run


def test_a_read_only_store_serves_loads(rig):
    assert rig.load() == 1
    shutil.rmtree(rig.tree / "built")
    run("chmod", "-R", "a-w", rig.tree)
    client = rig.client()
    client.call(lose_privileges)
    with rig.compiling_nothing():
        assert client.load(rig.request()) == 1
    assert not (rig.tree / "built").exists()
    run("chmod", "-R", "u+w", rig.tree)


def test_the_store_keeps_to_its_limit_by_dropping_the_oldest(make_rig):
    rig = make_rig()
    megabyte = 1 << 20

    def request(number):
        return rig.inline(number, f"char filler[{megabyte}] = {{1}};", name=f"large{number}")

    for number in range(4):
        assert rig.load(request(number), FATWOOD_CACHE_SIZE="6M") == number
        assert sum(path.stat().st_size for path in rig.stored_files()) <= 6 * megabyte
    assert rig.load(request(3), FATWOOD_NO_COMPILE=1) == 3
    with pytest.raises(RuntimeError, match="FATWOOD_NO_COMPILE"):
        rig.load(request(0), FATWOOD_NO_COMPILE=1)


def test_pruning_spares_a_running_build(make_rig):
    rig = make_rig()
    builder = rig.client()
    rig.hold(builder, hook=HOLD_WHEN_DONE)
    before = {path for path in rig.stored_files() if not path.name.startswith(".fatwood-")}  # drafts are renamed
    assert "that are in use" in rig.cache("prune", "0").stdout
    assert before <= set(rig.stored_files())
    rig.release()
    assert builder.outcome() == 1
    assert "rigged: 1 build" in rig.cache().stdout
    assert "left 0 B in 0 files" in rig.cache("prune", "0").stdout
    assert "rigged" not in rig.cache("show").stdout


def test_verify_finds_and_removes_a_damaged_file(make_rig):
    rig = make_rig()
    assert rig.load() == 1
    blob = next((rig.store / "v1/blobs").iterdir())
    blob.write_bytes(b"other")
    result = rig.cache("verify")
    assert (result.returncode, result.stdout) == (1, f"damaged, and removed: {blob}\n")
    assert "no damage" in rig.cache("verify").stdout


def test_rebuild_compiles_again_and_replaces_what_was_stored(make_rig):
    rig = make_rig()
    rig.hook('for word; do case $word in *.restored/*.cpp) sed -i "s/FromLong(1)/FromLong(9)/" "$word";; esac; done')
    assert rig.load() == 9
    rig.hook("")
    client = rig.client(FATWOOD_REBUILD=1)
    for _ in range(2):
        before = len(rig.compiles())
        assert client.load(rig.request()) == 1
        assert len(rig.compiles()) == before + 1
    assert rig.load(FATWOOD_NO_COMPILE=1) == 1


def test_no_compile_raises_with_the_cause(make_rig):
    rig = make_rig()
    assert rig.load() == 1
    rig.write_main(2)
    with rig.compiling_nothing(), pytest.raises(RuntimeError, match=r"FATWOOD_NO_COMPILE.*main\.cpp has changed"):
        rig.load(FATWOOD_NO_COMPILE=1)


@pytest.mark.parametrize(
    ("arguments", "variables", "text"),
    [
        (["prune", "5"], {}, "such as 500M"),
        (["export", "out"], {}, "no finished build"),
        (["export", "out", "absent"], {}, "'absent'"),
        (["import", "absent"], {}, "absent"),
        (["import", "."], {}, "not a file"),
        (["push"], {}, "FATWOOD_REMOTE"),
        ([], {"FATWOOD_CACHE_SIZE": "lots"}, "FATWOOD_CACHE_SIZE"),
        ([], {"FATWOOD_REBUILD": "1", "FATWOOD_NO_COMPILE": "1"}, "unset one"),
    ],
)
def test_misuse_is_explained(make_rig, arguments, variables, text):
    result = make_rig().cache(*arguments, **variables)
    assert result.returncode == 1
    assert text in result.stderr
