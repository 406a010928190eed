"""Hands a batch's builds to a Ray cluster.

A worker builds in its own store and sends back a bundle. That counts only if it fits this machine's files and tools,
as one from a remote would.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from fatwood._batch.worker import Job, Outcome, RecordingHost, make_job, run_job
from fatwood._engine import find, import_extension, needs_local_build
from fatwood._host.host import Host, report_failure
from fatwood._host.torch_facts import describe_install
from fatwood._load.call import Call

try:
    import ray
except ImportError as error:
    raise ImportError("ray_address needs Ray: pip install 'fatwood[ray]'") from error

_RETRIES = 3  # for a lost worker; what a job itself reports is never retried

End = Callable[[int, Exception | None], None]


def build_on_cluster(calls: dict[int, Call], address: str, timeout: float | None, end: End) -> dict[int, Call]:
    """Ends each call that the store has or the cluster builds. Returns the others, which have to be built here."""
    if needs_local_build():
        return calls
    with _connected(address):
        dispatcher = _Dispatcher(timeout, end)
        try:
            for position, call in calls.items():
                dispatcher.add(position, call)
            dispatcher.wait(most_left=0)
        finally:
            dispatcher.cancel()
    if dispatcher.left_over:
        Host.notice(f"building {len(dispatcher.left_over)} here, as the workers do not have the same files")
    return dispatcher.left_over


@contextmanager
def _connected(address: str) -> Iterator[None]:
    if ray.is_initialized():
        yield
        return
    if not address.strip():  # Ray would start a cluster of its own
        raise ValueError("ray_address is empty; give the cluster's address, or 'auto' on one of its nodes")
    ray.init(address=address, log_to_driver=False, logging_level=logging.ERROR)
    try:
        yield
    finally:
        ray.shutdown()


class _Dispatcher:
    def __init__(self, timeout: float | None, end: End) -> None:
        self.left_over: dict[int, Call] = {}
        self._timeout, self._end = timeout, end
        self._install, self._host = describe_install(), RecordingHost()
        self._task = ray.remote(num_cpus=1, max_retries=_RETRIES, retry_exceptions=False)(run_job)
        self._running: dict[Any, tuple[int, Job]] = {}
        # By toolchain, the nodes that have another.
        self._refusers: dict[frozenset[str], set[str]] = {}
        # Enough to keep every core busy and to make an autoscaler grow, without holding a whole batch's results.
        self._window = 64 + 2 * int(ray.cluster_resources().get("CPU", 0))

    def add(self, position: int, call: Call) -> None:
        try:
            found = find(call, self._install, self._host, False)
            job = None if found else make_job(call, self._install, self._host, self._timeout)
        except Exception as error:
            return self._end(position, error)
        if job is None:
            return self._end(position, None)
        self._submit(position, job)
        return self.wait(most_left=self._window)

    def wait(self, most_left: int) -> None:
        while len(self._running) > most_left:
            [reference], _ = ray.wait(list(self._running))
            position, job = self._running.pop(reference)
            try:
                outcome = ray.get(reference)
            except ray.exceptions.RayError as error:
                outcome = Outcome(error=RuntimeError(f"Error building extension '{job.call.name}' on Ray: {error}"))
            self._settle(position, job, outcome)

    def cancel(self) -> None:
        for reference in self._running:
            ray.cancel(reference)

    def _willing_nodes(self, job: Job) -> set[str]:
        nodes = {node["NodeID"] for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")}
        return nodes - self._refusers[job.toolchain]

    def _submit(self, position: int, job: Job) -> None:
        refusers = self._refusers.get(job.toolchain)
        # With nobody willing the job goes anywhere, to come back with a refusal of its own.
        avoid = refusers and self._willing_nodes(job)
        labels = {"ray.io/node-id": f"!in({','.join(sorted(refusers))})"} if refusers and avoid else {}
        self._running[self._task.options(label_selector=labels).remote(job)] = position, job

    def _settle(self, position: int, job: Job, outcome: Outcome) -> None:
        if outcome.refused_by:
            self._refusers.setdefault(job.toolchain, set()).add(outcome.refused_by)
            if self._willing_nodes(job):
                return self._submit(position, job)
        if outcome.error:
            report_failure(job.call.name, outcome.error)
            return self._end(position, outcome.error)
        try:
            if outcome.bundle:
                import_extension(outcome.bundle)
            found = bool(outcome.bundle) and find(job.call, self._install, self._host, True)
        except Exception as error:
            return self._end(position, error)
        if found:
            return self._end(position, None)
        self.left_over[position] = job.call
        return None
