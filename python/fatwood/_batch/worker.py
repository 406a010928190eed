"""A build as a job for another machine, and what that machine does with it."""

import hashlib
import os
import platform
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from fatwood._engine import build_batch, describe_compilers, export_extension, job_variables, trusted_keys, version
from fatwood._host.host import Host
from fatwood._host.torch_facts import Install, describe_install
from fatwood._load.call import Call

Gpus = list[tuple[int, int]]


class Job(NamedTuple):
    call: Call
    source_digests: list[str | None]
    toolchain: frozenset[str]
    variables: dict[str, str]
    common_nvcc_flags: list[str] | None
    gpus: Gpus
    amd_gpus: list[str]
    timeout: float | None


class Outcome(NamedTuple):
    """With neither a bundle nor an error, the worker does not have the sources."""

    bundle: bytes = b""
    error: Exception | None = None
    refused_by: str = ""  # a node's id


class RecordingHost(Host):
    """Asks for the GPUs at most once, and only if a build needs to know them."""

    def __init__(self, gpus: Gpus | None = None, amd_gpus: list[str] | None = None) -> None:
        self.gpus, self.amd_gpus = gpus, amd_gpus

    def visible_gpus(self) -> Gpus:
        if self.gpus is None:
            self.gpus = Host.visible_gpus()
        return self.gpus

    def visible_amd_gpus(self) -> list[str]:
        if self.amd_gpus is None:
            self.amd_gpus = Host.visible_amd_gpus()
        return self.amd_gpus


def make_job(call: Call, install: Install, host: RecordingHost, timeout: float | None) -> Job:
    toolchain = _toolchain(call, install, host)
    variables = _variables()
    variables.pop("FATWOOD_REPORT", None)  # the caller reports for itself
    if keys := trusted_keys():  # for the worker's own remotes
        variables["FATWOOD_TRUSTED_KEYS"] = keys
    gpus, amd_gpus = host.gpus or [], host.amd_gpus or []
    return Job(call, _digests(call), toolchain, variables, install.common_nvcc_flags, gpus, amd_gpus, timeout)


def run_job(job: Job) -> Outcome:
    if _digests(job.call) != job.source_digests:
        return Outcome()
    host = RecordingHost(job.gpus, job.amd_gpus)
    with _setting(job.variables), _build_directory(job.call.build_directory) as folder:
        call = job.call._replace(build_directory=folder)
        try:
            install = describe_install()._replace(common_nvcc_flags=job.common_nvcc_flags)
            toolchain = _toolchain(call, install, host)
        except (ImportError, OSError) as error:
            return _refusal(job, str(error))
        if toolchain != job.toolchain:
            names = sorted({line.rpartition(" ")[0] for line in toolchain ^ job.toolchain})
            return _refusal(job, f"its toolchain differs in {', '.join(names)}")
        errors: list[Exception | None] = []
        build_batch([(call, False)], install, host, job.timeout, lambda _, error: errors.append(error))
        return Outcome(error=errors[0]) if errors[0] else Outcome(export_extension(call, install, host))


def _refusal(job: Job, reason: str) -> Outcome:
    import ray

    message = f"Error building extension '{job.call.name}': no worker takes it. {platform.node()} refuses: {reason}"
    return Outcome(error=RuntimeError(message), refused_by=ray.get_runtime_context().get_node_id())


def _toolchain(call: Call, install: Install, host: Host) -> frozenset[str]:
    import torch

    python = ".".join(platform.python_version_tuple()[:2])
    releases = [f"torch {torch.__version__}", f"Python {python}", f"fatwood {version}"]
    return frozenset(releases + describe_compilers(call, install, host))


def _digests(call: Call) -> list[str | None]:
    paths = map(Path, call.sources)
    return [hashlib.sha256(path.read_bytes()).hexdigest() if os.access(path, os.R_OK) else None for path in paths]


def _variables() -> dict[str, str]:
    return {name: os.environ[name] for name in (*job_variables(), "FATWOOD_REPORT") if name in os.environ}


@contextmanager
def _setting(variables: dict[str, str]) -> Iterator[None]:
    """A worker process runs one task at a time, and others' tasks afterwards."""
    with patch.dict(os.environ):
        for name in _variables():
            del os.environ[name]
        os.environ.update(variables)
        yield


@contextmanager
def _build_directory(callers: str) -> Iterator[str]:
    """The caller's path if it can be had, since inline sources know their own."""
    try:
        os.makedirs(callers, exist_ok=True)
    except OSError:
        with tempfile.TemporaryDirectory(prefix="fatwood-") as folder:
            yield folder
    else:
        yield callers
