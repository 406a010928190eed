"""What becomes of compilers and their files when the caller ends, or is an unusual parent."""

import functools
import os
import signal
import subprocess
from pathlib import Path

import pytest
from rig import wait_until
from support import before_compiling, load_answer, run, wrap_tool, write


def is_running(process):
    try:
        return Path(f"/proc/{process}/cmdline").read_bytes() != b""
    except OSError:
        return False


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGQUIT])
def test_compilers_and_scratch_folders_go_with_their_caller(ending, tmp_path):
    write("a.cpp", f"int main() {{ return {ending.value}; }}")
    compiler = before_compiling("sleep 60 & echo $! > new; mv new pid; wait")
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    variables = {**os.environ, "CXX": compiler, "TMPDIR": str(scratch)}
    command = ["sh", "-c", "ulimit -c 0; exec fatwood build a.cpp -o a"]
    # A shell makes the jobs in its background ignore SIGQUIT.
    heed_quit = functools.partial(signal.signal, signal.SIGQUIT, signal.SIG_DFL)
    with subprocess.Popen(command, env=variables, start_new_session=True, preexec_fn=heed_quit) as caller:
        wait_until(lambda: Path("pid").exists() or caller.poll() is not None)
        assert any(scratch.iterdir())
        os.killpg(caller.pid, ending)
    wait_until(lambda: not is_running(int(Path("pid").read_text())))
    wait_until(lambda: not any(scratch.iterdir()))


def test_a_caller_that_ignores_sigchld_learns_how_compilers_ended(modes):
    def build(text):
        return subprocess.run(
            ["fatwood", "build", write("a.cpp", text), "-o", "a"],
            preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN),
            capture_output=True,
            text=True,
            check=False,
        )

    assert "undeclared" in build("int main() { return undeclared; }").stderr
    for mode in "sliced", "cached":
        assert build("int main() { return 4; }").returncode == 0
        assert modes() == [mode]
    assert run("./a").returncode == 4


@pytest.mark.parametrize("command", ["build a.cpp -o a", "wrappers/c++ -c a.cpp", "wrappers/c++ --version"])
def test_no_compiler_gets_a_secret(command, monkeypatch):
    write("a.cpp", "int main() {}")
    monkeypatch.setenv("CXX", wrap_tool("c++", "env >> seen"))
    monkeypatch.setenv("FATWOOD_REMOTE", "./hush-folder|read-only|token-variable=MINE")
    monkeypatch.setenv("FATWOOD_REMOTE_TOKEN", "hush-common")
    monkeypatch.setenv("MINE", "hush-mine")
    assert run("fatwood", *command.split()).returncode == 0
    assert "hush-" not in Path("seen").read_text()


def test_nor_does_one_that_torch_starts_for_us(name, ninja, monkeypatch):
    monkeypatch.setenv("CXX", wrap_tool("c++", f"env >> {Path('seen').absolute()}"))
    monkeypatch.setenv("FATWOOD_DISABLE", "1")
    monkeypatch.setenv("FATWOOD_REMOTE_TOKEN", "hush")
    assert load_answer(name, 1).answer() == 1
    assert "hush" not in Path("seen").read_text()
    assert os.environ["FATWOOD_REMOTE_TOKEN"] == "hush"
