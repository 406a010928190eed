"""build_many on one machine."""

import os
import pickle
import signal
import sys

import pytest
from rig import HOLD, answer_of, is_running, wait_until

import fatwood

HANG = {"extra_cflags": ["-ftemplate-depth=777"]}


def answers(requests, options=None):
    results = fatwood.build_many(requests, **options or {})
    return [result if isinstance(result, Exception) else answer_of(result.load()) for result in results]


def load_pickled(data):
    return answer_of(pickle.loads(data).load())


def test_each_request_gets_its_own_result_or_error_in_order(rig, reports):
    requests = [
        rig.inline(2, name="second"),
        rig.inline("misspelt", name="mistaken"),
        rig.request("absent.cpp", name="incomplete"),
        {"name": "odd", "cpp_sources": "", "colour": "red"},
        "no dict",
        rig.inline(3, name="third", extra_cflags=["'"]),
        rig.inline(4, name="unlinked", extra_ldflags=["-labsent"]),
        rig.request(),
    ]
    client = rig.client()
    results = client.call(answers, requests, {"progress": True})
    assert [type(result) for result in results] == [
        int, RuntimeError, FileNotFoundError, TypeError, TypeError, ValueError, RuntimeError, int
    ]  # fmt: skip
    assert (results[0], results[-1]) == (2, 1)
    assert "Error building extension 'mistaken'" in str(results[1]) and "misspelt" in str(results[1])
    assert "colour" in str(results[3])
    assert [result.kind for result in results[1:-1]] == ["compile", "other", "other", "other", "other", "link"]
    assert results[1].file.endswith("cuda.cu" if rig.kind == "cuda" else "main.cpp")
    assert results[1].line > 0 and "misspelt" in results[1].message
    assert results[1].errors == [{"file": results[1].file, "line": results[1].line, "message": results[1].message}]
    assert (results[-2].file, results[-2].line, "absent" in results[-2].message) == (None, None, True)
    assert "8/8, 6 failed" in client.notices()[-1]
    assert len(reports()) == len(requests)
    [line] = [line for line in reports() if line["name"] == "second"]
    assert line["units"][-1]["mode"] == "sliced"


def build_and_pickle(requests):
    return [pickle.dumps(result) for result in fatwood.build_many(requests)]


def test_results_of_one_name_load_side_by_side_and_elsewhere_without_a_compile(make_rig):
    rig = make_rig()
    pickles = rig.client().call(build_and_pickle, [rig.inline(value) for value in (1, 2, 3)])
    client = rig.client(FATWOOD_NO_COMPILE=1)
    assert [client.call(load_pickled, pickles[index]) for index in (2, 0, 1, 0, 2)] == [3, 1, 2, 1, 3]


def test_a_request_that_hangs_times_out_and_makes_no_other_late(make_rig):
    rig = make_rig()
    assert rig.load(rig.inline(0)) == 0
    rig.hook(f'case "$*" in *777*) {HOLD};; esac')
    # It has the only seat, so the other waits for the whole of its time.
    requests = [rig.inline(1, **HANG), rig.inline(2, name="other")]
    late, other = rig.client(MAX_JOBS=1).call(answers, requests, {"timeout": 10})
    assert (type(late), late.kind, other) == (TimeoutError, "timeout", 2)
    assert not is_running(int((rig.control / "held").read_text()))


def test_max_jobs_bounds_the_whole_batch(make_rig):
    rig = make_rig()
    rig.hook('mkdir "$RIG/busy" || touch "$RIG/overlapped"; sleep 0.2; rmdir "$RIG/busy"')
    requests = [rig.inline(value, name=f"number{value}") for value in range(3)]
    assert rig.client(MAX_JOBS=1).call(answers, requests) == [0, 1, 2]
    assert not (rig.control / "overlapped").exists()


def test_ctrl_c_stops_the_batch(make_rig):
    rig = make_rig()
    rig.hook(HOLD)
    held = rig.control / "held"
    client = rig.client(MAX_JOBS=1).start(answers, [rig.inline(value) for value in range(50)])
    wait_until(lambda: held.exists() and held.read_text())
    os.kill(client.process.pid, signal.SIGINT)
    assert isinstance(client.outcome(), KeyboardInterrupt)
    assert not is_running(int(held.read_text()))
    assert len(rig.compiles()) == 1


def draw_on_a_terminal(requests):
    watcher, terminal = os.openpty()
    with open(terminal, "w") as sys.stderr:
        fatwood.build_many(requests)
        print("END", file=sys.stderr, flush=True)
        shown = ""
        while "END" not in shown:
            shown += os.read(watcher, 9999).decode()
    return shown.partition("END")[0]


def test_a_terminal_gets_a_bar_unasked(make_rig):
    first, *_, last = make_rig().client().call(draw_on_a_terminal, [{}, {}]).strip().split("\r")
    assert "] 0/2" in first
    assert "#] 2/2, 2 failed" in last


def test_bad_arguments_are_refused_and_an_empty_batch_is_not():
    assert fatwood.build_many([], progress=True) == []
    with pytest.raises(TypeError, match="list of dicts"):
        fatwood.build_many({"name": "one"})
    with pytest.raises(ValueError, match="timeout"):
        fatwood.build_many([], timeout=0)
