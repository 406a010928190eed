"""Builders that share a store, and die or stop while others wait."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from handicaps import lose_file_locks
from rig import HOLD_WHEN_DONE, is_running, load_answer, wait_until

RACERS = 32


def race(rig, clients):
    for client in clients:
        client.start(load_answer, rig.request())
    return [client.outcome() for client in clients]


def load_in_threads(requests):
    with ThreadPoolExecutor(len(requests)) as pool:
        return list(pool.map(load_answer, requests))


def assert_no_compile_was_repeated(rig):
    commands = [" ".join(os.path.basename(word) for word in line.split()) for line in rig.compiles()]
    assert commands
    assert len(commands) == len(set(commands))


def test_processes_that_want_one_extension_compile_it_once(rig):
    assert race(rig, [rig.client() for _ in range(RACERS)]) == [1] * RACERS
    assert_no_compile_was_repeated(rig)


def test_threads_that_want_one_extension_compile_it_once(rig):
    assert rig.client().call(load_in_threads, [rig.inline(1)] * RACERS) == [1] * RACERS
    assert_no_compile_was_repeated(rig)


def test_threads_that_use_one_name_each_get_their_own_code(rig):
    assert rig.client().call(load_in_threads, [rig.inline(number) for number in range(3)]) == [0, 1, 2]


def test_all_who_wait_for_a_failing_build_get_its_error_and_not_the_old_library(rig):
    assert rig.load() == 1
    rig.write_main("misspelt")
    clients = [rig.client() for _ in range(RACERS)]
    # No compile ends before every process has begun, and so has taken a lease.
    rig.hook(
        f'[ -e "$RIG/go" ] || until [ $(ls "{rig.store}/v1/leases" | wc -l) -ge {RACERS} ]; do sleep 0.2; done\n'
        'touch "$RIG/go"'
    )
    before = len(rig.compiles())
    for outcome in race(rig, clients):
        assert isinstance(outcome, RuntimeError)
        assert "misspelt" in str(outcome)
    assert len(rig.compiles()) - before <= 2  # sliced, then whole


def test_without_file_locks_everyone_is_still_right(rig):
    clients = [rig.client() for _ in range(3)]
    for client in clients:
        client.call(lose_file_locks)
    assert race(rig, clients) == [1, 1, 1]
    assert not list((rig.store / "v1/leases").iterdir())


def test_a_waiter_takes_over_from_a_killed_builder_whose_compiler_lives_on(rig):
    builder = rig.client()
    orphan = rig.hold(builder, hook=HOLD_WHEN_DONE)
    waiter = rig.client().start(load_answer, rig.request())
    wait_until(lambda: len(list((rig.store / "v1/leases").iterdir())) == 2)
    builder.kill()
    assert waiter.outcome() == 1
    rig.write_main(2)
    assert rig.load() == 2
    rig.release()
    wait_until(lambda: not is_running(orphan))
    assert rig.load() == 2
    assert not list(rig.variables["TMPDIR"].iterdir()), "the killed builder's files are still there"


def test_nobody_waits_for_a_stopped_builder(rig):
    builder = rig.client()
    rig.hold(builder)
    os.kill(builder.process.pid, signal.SIGSTOP)
    assert rig.load() == 1
    rig.release()
    os.kill(builder.process.pid, signal.SIGCONT)
    assert builder.outcome() == 1


@pytest.mark.thorough
def test_a_long_wait_says_for_whom(make_rig):
    rig = make_rig()
    builder = rig.client()
    rig.hold(builder)
    waiter = rig.client().start(load_answer, rig.request())
    wait_until(waiter.notices)
    assert f"waiting for process {builder.process.pid} on " in waiter.notices()[0]
    rig.release()
    assert (builder.outcome(), waiter.outcome()) == (1, 1)


def test_ctrl_c_stops_the_compiler_and_the_next_load_works(rig):
    client = rig.client()
    compiler = rig.hold(client)
    os.kill(client.process.pid, signal.SIGINT)
    assert isinstance(client.outcome(), KeyboardInterrupt)
    wait_until(lambda: not is_running(compiler))
    assert client.load(rig.request()) == 1
