"""Peak memory from /proc.

getrusage will not do: a child's peak starts at its parent's, and Python with torch is larger than a sliced compile.
"""

import os
import subprocess
import time
from pathlib import Path

SAMPLING_SECONDS = 0.02


def status(process: str) -> dict[str, str]:
    """Empty if the process has ended."""
    try:
        lines = Path("/proc", process, "status").read_text().splitlines()
    except OSError:
        return {}
    return {key: value.strip() for key, _, value in (line.partition(":") for line in lines)}


def resident_bytes(fields: dict[str, str], key: str) -> int:
    return int(fields.get(key, "0").removesuffix("kB")) * 1024


def peak_bytes(fields: dict[str, str]) -> int:
    return max(resident_bytes(fields, "VmHWM"), resident_bytes(fields, "VmRSS"))


def run_watching_descendants(command: list[str], environment: dict[str, str]) -> tuple[int, str]:
    """Runs the command, and returns the peak and the name of the largest process below it."""
    strangers = set(os.listdir("/proc"))
    largest = (0, "")
    with subprocess.Popen(command, env=environment) as root:
        family = {str(root.pid)}
        while root.poll() is None:
            root_name = status(str(root.pid)).get("Name")
            for process in sorted(filter(str.isdigit, set(os.listdir("/proc")) - strangers), key=int):
                fields = status(process)
                if fields.get("PPid") in family:
                    family.add(process)
                    if fields["Name"] != root_name:  # until its exec, a child shows its parent's memory
                        largest = max(largest, (peak_bytes(fields), fields["Name"]))
            time.sleep(SAMPLING_SECONDS)
    if root.returncode != 0:
        raise subprocess.CalledProcessError(root.returncode, command)
    return largest
