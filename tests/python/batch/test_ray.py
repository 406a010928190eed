"""build_many, and the steps of one file, on a real Ray cluster, which lives and dies in namespaces of its own."""

import json
import os
import sys
import tempfile
from pathlib import Path

import pytest
import torch
from rocm import SkeletonRocm
from support import run, write

from fatwood._batch import worker
from fatwood._host.host import Host
from fatwood._host.torch_facts import describe_install
from fatwood._load.call import Call


def test_a_cluster_builds_retries_a_lost_job_and_refuses_another_toolchain(program, nvcc, tmp_path, monkeypatch):
    program("ray")
    isolation = [program("unshare"), "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
    if os.geteuid() != 0:
        isolation.append("--map-root-user")
    if (trial := run(*isolation, "true")).returncode != 0:
        pytest.skip(f"Ray must not see a real network, and this machine gives no namespace: {trial.stderr}")
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_worker_niceness", "0")  # or they starve beside other tests
    with tempfile.TemporaryDirectory(prefix="ray") as short_path:
        monkeypatch.setenv("RAY_TMPDIR", short_path)
        script = Path(__file__).parents[1] / "cluster.py"
        inside = [
            "sh",
            "-c",
            '"$0" link set lo up && timeout 600 "$@"',
            program("ip"),
            sys.executable,
            script,
            tmp_path,
            nvcc,
        ]
        result = run(*isolation, *inside)
    assert result.returncode == 0, result.stderr
    seen = json.loads((tmp_path / "seen.json").read_text())

    *numbers, error, from_files = seen["results"]
    assert (numbers, from_files) == ([2, 3, 9], 1)
    assert "misspelt" in error
    by_caller, by_one, by_two = seen["compiles"]
    assert by_one and by_two and not by_caller
    assert (tmp_path / "killed").exists()
    assert sum("=701" in line for line in by_one + by_two) == 2, "the lost job runs once more"
    assert sum("=702" in line and "-MF" in line for line in by_one + by_two) <= 1, "the mistake does not"

    assert seen["with one willing"] == [4, 5, 6]
    refusal, stored = seen["with none willing"]
    assert "its toolchain differs in c++" in refusal
    assert stored == 2

    assert seen["one file"]["killed"]
    is_same, steps, printed = seen["one file"]["lost"]
    assert (is_same, printed) == (True, "")
    assert sum(step.startswith("cicc") for step in steps) > 1
    is_same, steps, printed = seen["one file"]["refused"]
    assert (is_same, steps, printed.count("a worker is of no use")) == (True, [], 1)


def test_a_rocm_job_has_the_callers_architectures(monkeypatch):
    rocm = SkeletonRocm("rocm").choose(monkeypatch)
    monkeypatch.delenv("PYTORCH_ROCM_ARCH", raising=False)
    monkeypatch.setenv("FATWOOD_HIPIFY", "0")
    monkeypatch.setattr(torch.version, "hip", "7.0.0")
    monkeypatch.setattr(torch.version, "cuda", None)
    monkeypatch.setattr(Host, "visible_amd_gpus", lambda: ["gfx942"])
    call = Call("k", (write("k.hip", ""),), None, (), (), (), (), os.path.abspath("built"), None, False, False)
    job = worker.make_job(call, describe_install(), worker.RecordingHost(), None)
    monkeypatch.setattr(Host, "visible_amd_gpus", list)
    assert worker.run_job(job).error is None
    assert "--offload-arch=gfx942" in rocm.last_call("bin/hipcc", "-c")
