"""Starts a Ray cluster of two nodes, builds on it, and notes what happened. test_ray.py gives it its own network."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import threading
from pathlib import Path

import many_kernels
from ray.cluster_utils import Cluster
from rig import Rig, answer_of, wait_until
from support import write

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


def kill_a_compiling_worker():
    """Only this cluster's processes can be seen from here."""
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            parent = (process / "stat").read_text().rpartition(")")[2].split()[1]
            if (process / "comm").read_text() == "cicc\n" and b"run_step" in Path(
                "/proc", parent, "cmdline"
            ).read_bytes():
                os.kill(int(parent), 9)
                return True
    return False


def build_one_file(folder, address, nodes):
    """For each way: whether the object is the local one, the steps that ran on workers, and what was printed."""
    source = write(folder / "k.cu", many_kernels.SOURCE)
    variables = {**os.environ, "MAX_JOBS": "1", "FATWOOD_REPORT": str(folder / "steps.jsonl")}

    def build(store, **more):
        command = ["fatwood", sys.argv[2], "-arch=sm_90", "--extended-lambda", "-c", source, "-o", folder / "k.o"]
        own = {**variables, "FATWOOD_CACHE_DIR": str(folder / store), **more}
        printed = subprocess.run(command, env=own, capture_output=True, text=True, check=True).stderr
        steps = json.loads((folder / "steps.jsonl").read_text().splitlines()[-1])["units"][0]["steps"]
        return (folder / "k.o").read_bytes(), [step["name"] for step in steps if "on Ray" in step["name"]], printed

    local, _, _ = build("local")
    killer = threading.Thread(target=wait_until, args=(kill_a_compiling_worker,), daemon=True)
    killer.start()
    ways = {"lost": build("lost", FATWOOD_RAY_ADDRESS=address)}
    killer.join(1)
    for node in nodes:
        node.store.rename(node.tree / "old store")
        node.store.touch()
    ways["refused"] = build("refused", FATWOOD_RAY_ADDRESS=address)
    return {"killed": not killer.is_alive()} | {way: [made == local, *rest] for way, (made, *rest) in ways.items()}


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
    seen["one file"] = build_one_file(folder, cluster.address, nodes)
    cluster.shutdown()
    (folder / "seen.json").write_text(json.dumps(seen))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
