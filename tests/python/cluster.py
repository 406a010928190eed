"""Starts a Ray cluster of two nodes, builds on it, and notes what happened. test_ray.py gives it its own network."""

import json
import os
import socket
import sys
from pathlib import Path

from ray.cluster_utils import Cluster
from rig import Rig, answer_of

import fatwood

# Flags by which the compiler's hook and log know a request.
FATAL, MISTAKEN = "-ftemplate-depth=701", "-ftemplate-depth=702"


def start_nodes(rigs):
    cluster = Cluster()
    for rig in rigs:
        os.environ.update(rig.environment())
        head = {} if cluster.head_node else {"include_dashboard": False}
        cluster.add_node(num_cpus=1, object_store_memory=100 << 20, node_ip_address="127.0.0.1", **head)
    return cluster


def main(folder):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "this must not run on a real network"
    caller, *nodes = rigs = [Rig(folder / name) for name in ("caller", "one", "two")]
    for rig in rigs:
        del rig.variables["TMPDIR"]  # Ray's sockets need a short path
    for rig in rigs:
        # The compiler's parent is the worker. The hook is an input, so the caller needs the same.
        rig.hook(f'case "$*" in *{FATAL}*) mkdir "{folder}/killed" 2> /dev/null && kill -9 $PPID;; esac')
    cluster = start_nodes(nodes)
    os.environ.update(caller.environment())

    def build(*requests):
        results = fatwood.build_many(requests, ray_address=cluster.address)
        return [str(result) if isinstance(result, Exception) else answer_of(result.load()) for result in results]

    def numbered(*values):
        return [caller.inline(value, name=f"number{value}") for value in values]

    def replace_compiler(node):
        node.write_program(node.compiler, node.compiler.read_text() + "# another release\n")

    seen = {}
    fatal = caller.inline(9, name="fatal", extra_cflags=[FATAL])
    mistaken = caller.inline("misspelt", name="mistaken", extra_cflags=[MISTAKEN])
    seen["results"] = build(*numbered(2, 3), fatal, mistaken, caller.request())
    seen["compiles"] = [rig.compiles() for rig in rigs]
    replace_compiler(nodes[0])
    with nodes[0].compiling_nothing():
        seen["with one willing"] = build(*numbered(4, 5, 6))
    replace_compiler(nodes[1])
    seen["with none willing"] = build(*numbered(7, 2))
    cluster.shutdown()
    (folder / "seen.json").write_text(json.dumps(seen))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
