"""With a public key, a reader takes only what a trusted builder has signed."""

import os
import tarfile
from pathlib import Path
from unittest.mock import patch

import pytest
from rig import finish_chores
from support import module_source, run, wrap_tool, write

from fatwood._batch import worker
from fatwood._host.torch_facts import describe_install
from fatwood._load.call import Call


def make_keys():
    """The variables of a builder, and those of a reader."""
    return [dict([line.split("=", 1)]) for line in run("fatwood", "cache", "keygen", "ci-1").stdout.split()]


def test_a_remote_serves_only_what_is_signed_by_a_trusted_key(elsewhere, tmp_path):
    (builder, reader), (stranger, strangers_key) = make_keys(), make_keys()
    remote = tmp_path / "remote"
    elsewhere(remote)
    assert elsewhere(remote, **stranger)[0] == "sliced", "a builder signs nothing that is made of others' results"
    mode, printed = elsewhere(f"{remote}|read-only", **reader)
    assert (mode, printed.count("no key in FATWOOD_TRUSTED_KEYS")) == ("sliced", 1)

    elsewhere(remote, **builder)
    both = f"{strangers_key['FATWOOD_TRUSTED_KEYS']} {reader['FATWOOD_TRUSTED_KEYS']}"
    for variables in reader, builder, {"FATWOOD_TRUSTED_KEYS": both}, {}:
        assert elsewhere(remote, **variables) == ("cached", "")


def test_no_compiler_gets_the_secret_key(elsewhere, tmp_path):
    compiler = wrap_tool("c++", '[ -z "$FATWOOD_SIGNING_KEY" ] || exit 1')
    assert elsewhere(tmp_path / "remote", CXX=compiler, **make_keys()[0])[1] == ""


def test_a_bundle_must_be_signed_too(make_rig):
    builder, reader = make_keys()
    here, there = make_rig(), make_rig()
    assert here.load() == 1
    here.cache("export", "unsigned")
    here.cache("export", "signed", **builder)
    with tarfile.open(Path(__file__).with_name("version_1.tar.xz")) as archive:
        archive.extractall(filter="tar")
    for bundle in "unsigned", "bundle":
        assert "no key in FATWOOD_TRUSTED_KEYS" in there.cache("import", bundle, **reader).stderr
    assert not there.store.exists()
    assert there.cache("import", "signed", **reader).returncode == 0
    assert there.load(FATWOOD_NO_COMPILE=1, **reader) == 1


@pytest.mark.parametrize("variable", ["FATWOOD_SIGNING_KEY", "FATWOOD_TRUSTED_KEYS"])
def test_a_key_in_the_wrong_variable_is_refused_and_not_quoted(variable):
    [key] = [text for keys in make_keys() for name, text in keys.items() if name != variable]
    result = run("env", f"{variable}={key}", "fatwood", "cache")
    assert (result.returncode, variable in result.stderr, key[-20:] in result.stderr) == (1, True, False)
    assert f"{variable} is empty" in run("env", f"{variable}=", "fatwood", "cache").stderr


def test_a_clusters_worker_trusts_only_what_its_caller_does(tmp_path, monkeypatch, modes):
    builder, _ = make_keys()
    call = Call(
        "k", (write("k.cpp", module_source(1)),), None, (), (), (), (), str(tmp_path / "built"), None, True, False
    )
    monkeypatch.setenv("FATWOOD_REMOTE", str(tmp_path / "remote"))

    def run_on_worker(number, **callers_variables):
        with patch.dict(os.environ, callers_variables):
            job = worker.make_job(call, describe_install(), worker.RecordingHost(), None)
        job.variables["FATWOOD_REPORT"] = os.environ["FATWOOD_REPORT"]
        monkeypatch.setenv("FATWOOD_CACHE_DIR", str(tmp_path / f"worker{number}"))
        assert worker.run_job(job).bundle
        finish_chores()
        assert builder["FATWOOD_SIGNING_KEY"] not in repr(job)
        return modes()

    assert [run_on_worker(1), run_on_worker(2), run_on_worker(3, **builder)] == [["sliced"], ["cached"], ["sliced"]]
