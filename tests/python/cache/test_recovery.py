"""Whatever went wrong, the next load is right."""

import os
import random
import shutil
import time

import pytest
from handicaps import mount, needs_mounts
from rig import HOLD_WHEN_DONE, load_answer


def test_a_failure_repeats_until_its_cause_is_gone(rig):
    client = rig.client()
    rig.hook("printf 'error: \\351t\\351 broken\\n' >&2; exit 1")  # Latin-1
    for _ in range(2):
        with pytest.raises(RuntimeError, match="broken"):
            client.load(rig.request())
    rig.hook("printf 'warning: \\351t\\351\\n' >&2")
    assert client.load(rig.request()) == 1


@pytest.mark.parametrize(
    "death", ["kill -9 $$", "echo 'c++: fatal error: Killed signal terminated program cc1plus' >&2; exit 1"]
)
def test_compilers_that_die_side_by_side_are_run_alone(rig, death):
    # The first waits until another has died beside it.
    rig.hook(
        f'mkdir "$RIG/busy" 2> /dev/null || {{ touch "$RIG/died"; {death}; }}\n'
        'until [ -e "$RIG/died" ]; do sleep 0.02; done; rmdir "$RIG/busy"'
    )
    parts = [rig.write(f"part{number}.cpp", f"int part{number};") for number in range(3)]
    assert rig.load(rig.request(*parts), MAX_JOBS=4) == 1


@pytest.mark.parametrize(
    "harm", [lambda data: data[: len(data) // 2], lambda data: bytes(len(data))], ids=["cut", "zeros"]
)
def test_damage_to_every_file_is_repaired(rig, harm):
    assert rig.load() == 1
    rig.clients.pop().kill()
    for path in rig.stored_files() + list((rig.tree / "built/rigged").iterdir()):
        path.write_bytes(harm(path.read_bytes()))
    assert rig.load() == 1
    with rig.compiling_nothing():
        assert rig.load() == 1


def test_a_build_survives_the_removal_of_the_store(rig):
    assert rig.load(rig.request(rig.write("part.cpp", "int part;"))) == 1
    rig.write_main(2)
    builder = rig.client()
    rig.hold(builder, rig.request("part.cpp"), HOLD_WHEN_DONE)
    rig.store.rename(rig.tree / "removed")  # at one stroke, as the other file's compile may be writing to it
    rig.release()
    assert builder.outcome() == 2


@pytest.mark.thorough
def test_killing_the_builder_at_any_moment_spoils_nothing(rig):
    generator = random.Random(1)
    rig.write_main("VALUE", '#include "value.h"')
    span = None
    for value in range(201 if rig.kind == "module" else 21):
        rig.write("value.h", f"#define VALUE {value}\n")
        if generator.random() < 0.2:
            shutil.rmtree(rig.store, ignore_errors=True)
        variables = {"FATWOOD_REMOTE": rig.tree / "remote", "FATWOOD_CACHE_SIZE": "3M"}
        if span:
            rig.client(**variables).start(load_answer, rig.request())
            time.sleep(generator.uniform(0, span))
            rig.clients.pop().kill()
        began = time.monotonic()
        assert rig.load(**variables) == value
        # The span follows the machine's speed; loads that found the work done say nothing of that.
        span = max(time.monotonic() - began, 0.9 * (span or 0))
        assert rig.clients[-1].notices() == []
        rig.clients.pop().kill()
    assert rig.cache("verify").returncode == 0


def leave_free(folder, size):
    filler = os.path.join(folder, "filler")
    with open(filler, "wb") as file:
        if size is not None:
            os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(folder).free - size)


@pytest.mark.thorough
@needs_mounts
@pytest.mark.parametrize("variable", ["FATWOOD_CACHE_DIR", "TMPDIR", "TORCH_EXTENSIONS_DIR"])
def test_a_full_disk_gives_an_error_or_the_right_library_and_spoils_nothing(rig, variable):
    disk = str(rig.tree / "disk")
    client = rig.client(**{variable: disk})
    os.mkdir(disk)
    client.call(mount, "-t", "tmpfs", "-o", "size=256m", "small", disk)
    errors = 0
    for value, blocks in enumerate([0, 1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024]):
        rig.write_main(value)
        client.call(leave_free, disk, blocks * 4096)
        outcome = client.start(load_answer, rig.request()).outcome()
        assert outcome == value or "No space left" in str(outcome)
        errors += outcome != value
        client.call(leave_free, disk, None)
        assert client.load(rig.request()) == value
    assert errors > 0
