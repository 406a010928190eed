"""HTTP servers as people deploy them, and as they fail."""

import base64
import itertools
import ssl
import sys
import threading
import time

import pytest
from rig import load_answer, wait_until
from servers import Server
from support import run


def test_a_private_authority_counts_once_it_is_named(program, elsewhere, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    for name in "CURL_CA_BUNDLE", "SSL_CERT_FILE", "SSL_CERT_DIR":
        monkeypatch.delenv(name, raising=False)
    request = "req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=t -addext subjectAltName=IP:127.0.0.1"
    assert run(program("openssl"), *request.split()).returncode == 0
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("cert", "key")
    with Server(tls) as server:
        assert "SSL_CERT_FILE" in elsewhere(server.url)[1]
        assert not server.requests
        assert elsewhere(server.url, SSL_CERT_FILE=tmp_path / "cert") == ("sliced", "")
        assert elsewhere(server.url, CURL_CA_BUNDLE=tmp_path / "cert") == ("cached", "")


def test_a_password_can_be_in_the_address_or_in_the_token(server, elsewhere):
    expected = "Basic " + base64.b64encode(b"ci:two words").decode()
    server.hook = lambda request: None if request.headers["Authorization"] == expected else (401, b"")
    assert "add |user=NAME" in elsewhere(server.url, FATWOOD_REMOTE_TOKEN="two")[1]
    assert elsewhere(f"{server.url}|user=ci", FATWOOD_REMOTE_TOKEN="two words") == ("sliced", "")
    assert elsewhere(server.url.replace("//", "//ci:two%20words@")) == ("cached", "")


def test_a_busy_server_is_asked_again_but_not_for_ever(server, elsewhere):
    refusals = itertools.cycle([(503, b""), (429, b""), None])
    address = f"{server.url}|products-only|timeout=60"
    server.hook = lambda request: next(refusals)
    assert [elsewhere(address) for _ in range(2)] == [("sliced", ""), ("cached", "")]
    server.hook, server.requests = lambda request: (500, b""), []
    mode, printed = elsewhere(address)
    assert (mode, printed.count("HTTP status 500"), len(server.requests)) == ("sliced", 1, 5)


def test_a_forbidden_read_is_a_miss(server, elsewhere):
    server.hook = lambda request: (403, b"") if request.command == "GET" and request.path not in server.files else None
    assert [elsewhere(server.url) for _ in range(2)] == [("sliced", ""), ("cached", "")]


def test_another_keys_entry_is_not_taken(server, elsewhere):
    elsewhere(f"{server.url}|products-only", 1)
    [entry] = [body for path, body in server.files.items() if path.startswith("/ac/")]
    server.hook = lambda request: (200, entry) if request.path.startswith("/ac/") else None
    mode, printed = elsewhere(server.url, 2)
    assert (mode, printed.count("damaged files")) == ("sliced", 1)


def test_a_silent_server_is_waited_for_once(server, elsewhere, tmp_path):
    ended = threading.Event()
    server.hook = lambda request: ended.wait(300) and None
    for value in 1, 2:
        assert "too slow" in elsewhere(f"{server.url}|timeout=1", value, FATWOOD_CACHE_DIR=tmp_path / "store")[1]
    ended.set()
    assert len(server.requests) == 1


def test_a_lookup_whose_answer_keeps_coming_is_given_up(server, elsewhere):
    def stream(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        while True:
            request.wfile.write(bytes(30_000))
            time.sleep(0.1)

    server.hook = stream
    assert "too slow" in elsewhere(f"{server.url}|timeout=1")[1]
    assert len(server.requests) == 1


def test_a_distant_server_is_not_asked_for_what_is_compiled_sooner(server, elsewhere):
    server.hook = lambda request: time.sleep(0.5)
    assert elsewhere(f"{server.url}|read-only|timeout=60") == ("sliced", "")
    assert len(server.requests) == 1


@pytest.mark.thorough
def test_a_download_is_given_up_when_compiling_is_sooner(server, elsewhere):
    large = "char data[300000] = {1};"
    elsewhere(f"{server.url}|products-only", more=large)
    ended = threading.Event()
    server.hook = lambda request: request.path.startswith("/cas/") and ended.wait(300) and None
    assert elsewhere(f"{server.url}|read-only|timeout=3600", more=large) == ("sliced", "")
    ended.set()


def test_uploads_neither_delay_a_load_nor_are_lost_when_its_process_ends(server, make_rig):
    released = threading.Event()
    server.hook = lambda request: request.command == "PUT" and released.wait(300) and None
    rig, other = make_rig(), make_rig()
    client = rig.client(FATWOOD_REMOTE=f"{server.url}|timeout=600")
    assert client.call(load_answer, rig.request()) == 1
    client.start(sys.exit)
    wait_until(lambda: any(method == "PUT" for method, _ in server.requests))
    assert client.process.is_alive() and not server.files
    released.set()
    client.process.join()
    assert other.load(FATWOOD_REMOTE=server.url, FATWOOD_NO_COMPILE=1) == 1
