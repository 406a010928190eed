"""Hands the steps of one build to Ray. The engine starts this process, and kills it when the build ends.

They talk through a folder, whose files appear by rename:

    cores           how many the cluster has, once it is connected
    inputs/DIGEST   a compressed file that jobs read
    jobs/NUMBER     a line of digests, a line of nodes to avoid, and the job. To remove it is to cancel it
    replies/NUMBER  a line with the node, and its answer. Empty if there is none
"""

import logging
import sys
import time
from pathlib import Path
from typing import Any

from fatwood._batch.nodes import RETRIES, avoiding, nodes_with_cores, ray
from fatwood._engine import answer_job

_PAUSE = 0.01


def run_step(job: bytes, *inputs: bytes) -> bytes:
    node: str = ray.get_runtime_context().get_node_id()
    return node.encode() + b"\n" + answer_job(job, list(inputs))


class _Relay:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._task = ray.remote(num_cpus=1, max_retries=RETRIES, retry_exceptions=False)(run_step)
        self._inputs: dict[str, Any] = {}
        self._seen: set[str] = set()
        self._running: dict[Any, str] = {}

    def write(self, name: str, content: bytes) -> None:
        draft = self._folder / "draft"
        draft.write_bytes(content)
        draft.replace(self._folder / name)

    def serve(self) -> None:
        while True:
            wanted = {path.name for path in (self._folder / "jobs").iterdir() if path.name.isdigit()}
            for number in sorted(wanted - self._seen, key=int):
                self._seen.add(number)
                self._submit(number)
            for reference in [reference for reference, number in self._running.items() if number not in wanted]:
                del self._running[reference]
                ray.cancel(reference)
            time.sleep(_PAUSE)
            if self._running:
                for reference in ray.wait(list(self._running), num_returns=len(self._running), timeout=0)[0]:
                    self._reply(reference)

    def _submit(self, number: str) -> None:
        try:
            digests, nodes, job = (self._folder / "jobs" / number).read_bytes().split(b"\n", 2)
        except FileNotFoundError:
            return
        shunned = set(nodes.decode().split())
        if shunned and not nodes_with_cores() - shunned:
            self.write(f"replies/{number}", b"")
            return
        inputs = [self._input(digest) for digest in digests.decode().split()]
        self._running[self._task.options(label_selector=avoiding(shunned)).remote(job, *inputs)] = number

    def _input(self, digest: str) -> Any:
        if digest not in self._inputs:
            self._inputs[digest] = ray.put((self._folder / "inputs" / digest).read_bytes())
        return self._inputs[digest]

    def _reply(self, reference: Any) -> None:
        try:
            answer = ray.get(reference)
        except ray.exceptions.RayError:
            answer = b""
        self.write(f"replies/{self._running.pop(reference)}", answer)


def main() -> None:
    address, folder = sys.argv[1:]
    ray.init(address=address, log_to_driver=False, logging_level=logging.ERROR)
    relay = _Relay(Path(folder))
    relay.write("cores", str(int(ray.cluster_resources().get("CPU", 0))).encode())
    relay.serve()
