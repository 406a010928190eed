"""Times a machine with an empty store that has a team's S3 bucket, beside sccache. See docs/evidence.md."""

import argparse
import asyncio
import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from team_workload import FILES, write_project

DELAY = 0.05
KEYS = {"AWS_ACCESS_KEY_ID": "benchmark", "AWS_SECRET_ACCESS_KEY": "benchmark", "no_proxy": "*"}


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return int(free.getsockname()[1])


@contextlib.contextmanager
def minio(folder: Path) -> Iterator[int]:
    (folder / "data/team").mkdir(parents=True)
    port = free_port()
    variables = {"MINIO_ROOT_USER": "benchmark", "MINIO_ROOT_PASSWORD": "benchmark", "MINIO_CI_CD": "1"}
    variables |= {"MINIO_BROWSER": "off", "MINIO_UPDATE": "off", "HOME": str(folder), "PATH": os.environ["PATH"]}
    command = ["minio", "server", "--quiet", "--address", f"127.0.0.1:{port}", str(folder / "data")]
    with subprocess.Popen(command, env=variables) as server:
        try:
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            while server.poll() is None:
                with contextlib.suppress(OSError), direct.open(f"http://127.0.0.1:{port}/minio/health/cluster"):
                    break
                time.sleep(0.1)
            yield port
        finally:
            server.kill()


def start_delaying(port: int) -> int:
    """A port that leads to the same server, with all that it answers arriving later."""

    async def forward(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, delay: float) -> None:
        with contextlib.suppress(OSError):
            while data := await reader.read(1 << 20):
                loop.call_later(delay, writer.write, data)
        loop.call_later(delay, writer.close)

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        answers, requests = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(forward(reader, requests, 0), forward(answers, writer, DELAY))

    loop, own = asyncio.new_event_loop(), free_port()
    loop.run_until_complete(asyncio.start_server(serve, "127.0.0.1", own))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return own


def time_one_load(side: str, sources: list[str]) -> None:
    from torch.utils import cpp_extension

    import fatwood

    start = time.perf_counter()
    module = (fatwood if side == "fatwood" else cpp_extension).load("team", sources, extra_cuda_cflags=["-O3"])
    print(time.perf_counter() - start)
    assert module.forward_0


def measure(side: str, folder: Path, port: int, files: int, edits: tuple[int, int]) -> tuple[float, str]:
    """Returns the seconds of the load, and what was compiled."""
    endpoint, report = f"http://127.0.0.1:{port}", folder / "report.jsonl"
    environment = {"TORCH_CUDA_ARCH_LIST": "9.0"} | os.environ | KEYS
    environment |= {"TORCH_EXTENSIONS_DIR": str(folder / "built"), "FATWOOD_CACHE_DIR": str(folder / "store")}
    environment |= {"FATWOOD_REMOTE": f"s3://team/fatwood|endpoint={endpoint}", "FATWOOD_REPORT": str(report)}
    if side == "sccache":
        environment |= {"SCCACHE_BUCKET": "team", "SCCACHE_ENDPOINT": endpoint, "SCCACHE_REGION": "us-east-1"}
        environment |= {"SCCACHE_S3_USE_SSL": "false", "SCCACHE_SERVER_PORT": str(free_port())}
        environment |= {"CXX": "sccache c++", "PYTORCH_NVCC": "sccache nvcc", "TORCH_NO_COMPILER_WRAPPER": "1"}
        # It keeps no compile for which nvcc writes dependencies in torch's way.
        environment |= {"TORCH_EXTENSION_SKIP_NVCC_GEN_DEPENDENCIES": "1", "TORCH_DONT_CHECK_COMPILER_ABI": "1"}

    def output_of(*command: str) -> str:
        return subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True, text=True).stdout

    sources = write_project(folder / "project", files, edits)
    with contextlib.ExitStack() as stack:
        stack.callback(shutil.rmtree, folder)
        if side == "sccache":
            output_of("sccache", "--start-server")
            stack.callback(output_of, "sccache", "--stop-server")
        seconds = float(output_of(sys.executable, __file__, "--one-load", side, *sources).split()[-1])
        if side == "sccache":
            counts = json.loads(output_of("sccache", "--show-stats", "--stats-format=json"))["stats"]
            return seconds, f"hits {counts['cache_hits']['counts']}, misses {counts['cache_misses']['counts']}"
        units = json.loads(report.read_text())["units"]
    ran = Counter(step["name"].split()[0] for unit in units for step in unit["steps"] if not step["cached"])
    return seconds, ", ".join(f"{count} {name}" for name, count in ran.items()) or "nothing"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sides", nargs="+", choices=["fatwood", "sccache"], default=["fatwood", "sccache"])
    parser.add_argument("--files", type=int, default=FILES, help="how many small files there are")
    parser.add_argument("--one-load", nargs="+", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.one_load:
        time_one_load(options.one_load[0], options.one_load[1:])
        return
    with tempfile.TemporaryDirectory() as temporary, minio(Path(temporary, "minio")) as near:
        far = start_delaying(near)
        cases = [("empty bucket", near, (0, 0)), ("unchanged", near, (0, 0)), ("small edited", near, (1, 0))]
        cases += [("large edited", near, (0, 1)), ("unchanged, 50 ms", far, (0, 0)), ("large, 50 ms", far, (0, 2))]
        for number, (case, port, edits) in enumerate(cases):
            times = {}
            for side in options.sides:
                # sccache finds nothing from another folder, so it alone stays where it was.
                folder = Path(temporary, f"machine{number}" if side == "fatwood" else "machine")
                times[side], compiled = measure(side, folder, port, options.files, edits)
                print(f"{case:17} {side:8} {times[side]:7.2f} s; compiled: {compiled}", flush=True)
            if len(times) == 2:
                print(f"{case:17} {times['sccache'] / times['fatwood']:.1f} times as fast as sccache", flush=True)


if __name__ == "__main__":
    main()
