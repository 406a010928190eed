"""fatwood show."""

import os
import shutil
from pathlib import Path

import torch
from support import run, write

KERNELS = """
template <int N> __global__ void sums(float* x) {
  __shared__ float all[N]; all[threadIdx.x] = *x; __syncthreads(); *x = all[1];
}
template __global__ void sums<%d>(float*);
template __global__ void sums<8>(float*);
__global__ void table(int* x) { int all[%d]; for (int i = 0; i < x[1]; ++i) all[x[i]] = i; *x = all[*x]; }
"""


def test_the_table_marks_what_an_edit_changed_and_the_code_follows(nvcc, require, monkeypatch):
    folders = f"{os.environ['PATH']}:{Path(nvcc).parent}:{Path(torch.__file__).parent.parent}/nvidia/cu13/bin"
    require(shutil.which("nvdisasm", path=folders), "nvdisasm")
    monkeypatch.setenv("PATH", folders)
    name = str(Path("k.o").absolute())
    for text in KERNELS % (16, 50), KERNELS % (32, 60), "a mistake":
        built = run("fatwood", nvcc, "-arch=sm_90", "-c", write("k.cu", text), "-o", name)
        assert (built.returncode == 0) == (text != "a mistake")
    rows = {
        line.rpartition("  ")[2]: line.split()[:-1] for line in run("fatwood", "show", name).stdout.splitlines()[2:-1]
    }
    assert {kernel: row[0] for kernel, row in rows.items()} == {
        "sums<16>(float*)": "gone", "sums<32>(float*)": "new", "sums<8>(float*)": "sm_90", "table(int*)": "changed"
    }  # fmt: skip
    assert rows["sums<32>(float*)"][-1] == "128"
    assert rows["table(int*)"][-3:] == ["240", "(+40)", "0"]

    code = run("fatwood", "show", name, "sums<8>").stdout
    assert "bar.sync" in code and "BAR.SYNC" in code and "table" not in code.partition("kernel\n")[2]
    assert "BAR.SYNC" not in run("fatwood", "show", name, "sums", "--ptx").stdout
    assert "has no kernel with 'absent'" in run("fatwood", "show", name, "absent").stderr
