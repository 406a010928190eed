"""FATWOOD_REMOTE, with folders and with nginx on the loopback interface."""

import hashlib
import os
import select
import socket
import subprocess

import pytest
from handicaps import mount_hung_file_system, needs_mounts
from rig import wait_until
from support import run, write

TOKEN = "let-me-in"

NGINX = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
  access_log access.log;
  client_max_body_size 0;
  client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
  server {
    listen 127.0.0.1:%d;
    root files;
    if ($http_authorization != "Bearer %s") { return 401; }
    location /store/ { dav_methods PUT; create_full_put_path on; }
  }
}
"""


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def port():
    """A socket of the test's own, on which connections are refused until it listens."""
    with socket.socket() as reserved:
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        yield reserved


def url_of(port):
    return f"http://127.0.0.1:{port.getsockname()[1]}/store"


@pytest.fixture
def nginx(program, port, tmp_path, monkeypatch):
    """Its address and the folder that it serves."""
    home = tmp_path / "nginx"
    settings = write(home / "nginx.conf", NGINX % (port.getsockname()[1], TOKEN))
    monkeypatch.setenv("FATWOOD_REMOTE_TOKEN", TOKEN)
    with subprocess.Popen([program("nginx"), "-p", home, "-c", settings, "-e", "stderr"]) as server:
        wait_until(lambda: (home / "nginx.pid").exists() or server.poll() is not None)
        assert server.poll() is None
        yield url_of(port), home / "files/store"
        server.terminate()


@pytest.fixture(params=["folder", "nginx"])
def remote(request, tmp_path):
    folder = tmp_path / "shared store"
    return request.getfixturevalue("nginx") if request.param == "nginx" else (str(folder), folder)


def test_what_one_machine_builds_another_fetches(rig, make_rig, remote):
    address, folder = remote
    assert rig.load(rig.inline(5), FATWOOD_REMOTE=address) == 5
    lists = set(folder.glob("ac/*"))
    for path in folder.glob("cas/*"):
        assert hashlib.sha256(path.read_bytes()).hexdigest() == path.name

    other = make_rig(rig.kind)
    assert other.load(other.inline(5), FATWOOD_REMOTE=f"{address}|read-only") == 5
    assert other.compiles() == other.clients[0].notices() == rig.clients[0].notices() == []
    assert other.load(other.inline(6), FATWOOD_REMOTE=f"{address}|read-only") == 6
    assert set(folder.glob("ac/*")) == lists
    assert other.load(other.inline(5), FATWOOD_NO_COMPILE=1) == 5


def test_a_corrupt_remote_is_a_miss_with_one_warning_and_is_repaired(make_rig, remote):
    address, folder = remote
    first = make_rig()
    assert first.load(first.inline(1), FATWOOD_REMOTE=address) == 1
    for path in folder.glob("*/*"):
        path.write_bytes(path.read_bytes()[:-1] + bytes([path.read_bytes()[-1] ^ 1]))

    second, third = make_rig(), make_rig()
    assert second.load(second.inline(1), FATWOOD_REMOTE=address) == 1
    assert second.compiles()
    assert second.clients[0].notices() == [
        f"fatwood: warning: going on without the remote {address}: it holds damaged files"
    ]
    assert third.load(third.inline(1), FATWOOD_REMOTE=address, FATWOOD_NO_COMPILE=1) == 1


@pytest.mark.parametrize(("listens", "trouble"), [(False, "connect"), (True, "too slow")])
def test_a_dead_or_slow_remote_is_a_miss_with_one_warning(make_rig, port, listens, trouble):
    if listens:
        port.listen()
    rig = make_rig()
    client = rig.client(FATWOOD_REMOTE=f"{url_of(port)}|timeout=1; {rig.tree}/next|products-only")
    assert [client.load(rig.inline(value)) for value in (1, 2)] == [1, 2]
    [warning] = client.notices()
    assert trouble in warning
    assert len(os.listdir(rig.tree / "next/ac")) == 2


@pytest.mark.thorough
@needs_mounts
@pytest.mark.skipif(not os.path.exists("/dev/fuse"), reason="this machine has no FUSE")
def test_a_hung_mount_is_a_miss_with_one_warning(make_rig):
    rig = make_rig()
    folder = rig.write("hung/file", "").parent
    client = rig.client(FATWOOD_REMOTE=f"{folder}|timeout=1")
    client.call(mount_hung_file_system, folder)
    assert client.load(rig.request()) == 1
    [warning] = client.notices()
    assert "too slow" in warning


def test_a_token_for_this_machine_passes_no_proxy(nginx, monkeypatch):
    address, folder = nginx
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.getsockname()[1]}")
        monkeypatch.setenv("FATWOOD_REMOTE", f"{address}|timeout=60")
        assert run("fatwood", "build", write("a.cpp", "int main() {}"), "-o", "a").stderr.count("no_proxy") == 1
        assert not select.select([proxy], [], [], 0)[0]
    assert any(folder.rglob("ac/*"))


def test_a_wrong_token_is_named_and_a_later_push_makes_up_for_it(make_rig, nginx):
    address, _ = nginx
    rig, other = make_rig(), make_rig()
    assert rig.load(FATWOOD_REMOTE=address, FATWOOD_REMOTE_TOKEN="wrong") == 1
    [warning] = rig.clients[0].notices()
    assert "401; check FATWOOD_REMOTE_TOKEN" in warning
    variables = {"FATWOOD_REMOTE": f"{address}|token-variable=MINE", "MINE": TOKEN, "FATWOOD_REMOTE_TOKEN": "wrong"}
    assert rig.cache("push", **variables).stdout == "pushed 1 build of 1 extension\n"
    assert other.load(FATWOOD_NO_COMPILE=1, **variables) == 1
    assert not any(TOKEN.encode() in path.read_bytes() for path in rig.stored_files() + other.stored_files())
