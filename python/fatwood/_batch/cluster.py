"""Hands a batch's builds to a Ray cluster.

A worker builds in its own store and sends back a bundle. That counts only if it fits this machine's files and tools,
as one from a remote would.
"""

import logging
import os
import queue
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any

from fatwood._batch.nodes import RETRIES, avoiding, nodes_with_cores, ray
from fatwood._batch.worker import Job, Outcome, RecordingHost, make_job, run_job
from fatwood._engine import find, import_extension, needs_local_build
from fatwood._host.host import Host, report_failure
from fatwood._host.torch_facts import describe_install
from fatwood._load.call import Call

End = Callable[[int, Exception | None], None]


def build_on_cluster(calls: dict[int, Call], address: str, timeout: float | None, end: End) -> dict[int, Call]:
    """Ends each call that the store has or the cluster builds. Returns the others, which have to be built here."""
    if needs_local_build():
        return calls
    # The engine looks up and imports without the GIL.
    with _connected(address), ThreadPoolExecutor(os.cpu_count()) as threads:
        dispatcher = _Dispatcher(timeout, end, threads)
        try:
            dispatcher.run(calls)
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
    """Only decides what comes next for each call. Threads and workers do the work."""

    def __init__(self, timeout: float | None, end: End, threads: ThreadPoolExecutor) -> None:
        self.left_over: dict[int, Call] = {}
        self._timeout, self._end, self._threads = timeout, end, threads
        self._install, self._host = describe_install(), RecordingHost()
        self._task = ray.remote(num_cpus=1, max_retries=RETRIES, retry_exceptions=False)(run_job)
        self._pending: dict[Future[Any], tuple[int, Callable[[int, Any], None]]] = {}
        self._done: queue.SimpleQueue[Future[Any]] = queue.SimpleQueue()
        self._running: dict[int, Any] = {}
        # By toolchain, the nodes that have another.
        self._refusers: dict[frozenset[str], set[str]] = {}
        # Enough to keep every core busy and to make an autoscaler grow, without holding a whole batch's results.
        self._window = 64 + 2 * int(ray.cluster_resources().get("CPU", 0))

    def run(self, calls: dict[int, Call]) -> None:
        waiting = iter(calls.items())
        while True:
            for position, call in islice(waiting, self._window - len(self._pending)):
                self._then(self._threads.submit(self._look_up, call), position, self._submit)
            if not self._pending:
                return
            future = self._done.get()
            position, step = self._pending.pop(future)
            self._running.pop(position, None)
            error = future.exception()
            if isinstance(error, ray.exceptions.RayError):
                error = RuntimeError(f"Error building extension '{calls[position].name}' on Ray: {error}")
                report_failure(calls[position].name, error)
            if isinstance(error, Exception):
                self._end(position, error)
            else:
                step(position, future.result())

    def cancel(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for reference in self._running.values():
            ray.cancel(reference)

    def _then(self, future: Future[Any], position: int, step: Callable[[int, Any], None]) -> None:
        self._pending[future] = position, step
        future.add_done_callback(self._done.put)

    def _look_up(self, call: Call) -> Job | None:
        found = find(call, self._install, self._host, False)
        return None if found else make_job(call, self._install, self._host, self._timeout)

    def _receive(self, call: Call, bundle: bytes) -> bool:
        if bundle:
            import_extension(bundle)
        return bool(bundle) and find(call, self._install, self._host, True)

    def _willing_nodes(self, job: Job) -> set[str]:
        return nodes_with_cores() - self._refusers[job.toolchain]

    def _submit(self, position: int, job: Job | None) -> None:
        if job is None:
            return self._end(position, None)
        refusers = self._refusers.get(job.toolchain)
        # With nobody willing the job goes anywhere, to come back with a refusal of its own.
        labels = avoiding(refusers) if refusers and self._willing_nodes(job) else {}
        self._running[position] = self._task.options(label_selector=labels).remote(job)
        return self._then(self._running[position].future(), position, partial(self._settle, job))

    def _settle(self, job: Job, position: int, outcome: Outcome) -> None:
        if outcome.refused_by:
            self._refusers.setdefault(job.toolchain, set()).add(outcome.refused_by)
            if self._willing_nodes(job):
                return self._submit(position, job)
        if outcome.error:
            report_failure(job.call.name, outcome.error)
            return self._end(position, outcome.error)
        received = self._threads.submit(self._receive, job.call, outcome.bundle)
        return self._then(received, position, partial(self._finish, job))

    def _finish(self, job: Job, position: int, is_found: bool) -> None:
        if is_found:
            self._end(position, None)
        else:
            self.left_over[position] = job.call
