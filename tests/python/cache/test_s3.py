"""s3:// remotes, on a MinIO of the test's own."""

import contextlib
import json
import socket
import subprocess
import urllib.parse

import pytest
from rig import wait_until
from support import run, wrap_tool, write

KEY_ID, SECRET = "builder", "not/so+secret"
KEYS = {"AWS_ACCESS_KEY_ID": KEY_ID, "AWS_SECRET_ACCESS_KEY": SECRET}


def signed(service, url, *options):
    signing = ["--aws-sigv4", f"aws:amz:us-east-1:{service}", "--user", f"{KEY_ID}:{SECRET}"]
    unhashed = ["-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD"] if service == "s3" else []
    return run("curl", "--silent", "--fail", "--noproxy", "*", *signing, *unhashed, *options, url)


@pytest.fixture(scope="module")
def start_minio(tmp_path_factory):
    home, urls = tmp_path_factory.mktemp("minio"), []

    def start(program):
        if urls:
            return urls[0]
        with socket.create_server(("127.0.0.1", 0)) as free:
            address = f"127.0.0.1:{free.getsockname()[1]}"
        quiet = {"MINIO_BROWSER": "off", "MINIO_UPDATE": "off", "MINIO_CI_CD": "1", "HOME": str(home)}
        variables = {**quiet, "MINIO_ROOT_USER": KEY_ID, "MINIO_ROOT_PASSWORD": SECRET}
        command = [program, "server", "--quiet", "--address", address, home / "data"]
        process = stack.enter_context(subprocess.Popen(command, env=variables))
        stack.callback(process.kill)
        url = f"http://{address}"
        wait_until(lambda: process.poll() is not None or signed("s3", f"{url}/team", "-X", "PUT").returncode == 0)
        assert process.poll() is None
        urls.append(url)
        return url

    with contextlib.ExitStack() as stack:
        yield start


@pytest.fixture
def endpoint(start_minio, program, tmp_path, monkeypatch):
    program("curl")
    url = start_minio(program("minio"))
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("AWS_ENDPOINT_URL", url)
    return url


@pytest.fixture
def remote(endpoint, name, elsewhere):
    """One that has the program."""
    address = f"s3://team/{name}|timeout=60"  # MinIO waits for the disk, which others may be filling
    assert elsewhere(address, **KEYS) == ("sliced", "")
    return address


def test_keys_in_variables_reach_the_bucket_and_no_compiler(remote, elsewhere):
    assert elsewhere(remote, **KEYS) == ("cached", "")
    compiler = wrap_tool("c++", '[ -z "$AWS_SECRET_ACCESS_KEY" ] || exit 1')
    assert elsewhere(remote, CXX=compiler, **KEYS)[1] == ""

    mode, printed = elsewhere(remote, **{**KEYS, "AWS_SECRET_ACCESS_KEY": "hush-hush"})
    assert (mode, printed.count("SignatureDoesNotMatch"), "hush" in printed) == ("sliced", 1, False)
    assert "NoSuchBucket" in elsewhere("s3://absent", **KEYS)[1]


def test_profiles_give_keys_endpoints_and_roles(remote, endpoint, elsewhere, monkeypatch):
    monkeypatch.delenv("AWS_ENDPOINT_URL")
    answer = write("answer", json.dumps({"Version": 1, "AccessKeyId": KEY_ID, "SecretAccessKey": SECRET}))
    write(".aws/credentials", f"\ufeff[plain]\r\naws_access_key_id={KEY_ID}\r\naws_secret_access_key = {SECRET}\r\n")
    config = f"""[profile plain]\nservices = own\n[services own]\ns3 =\n  endpoint_url = {endpoint}
[profile asking]\nendpoint_url = {endpoint}/\ncredential_process = cat '{answer}'
[profile role]\nendpoint_url = {endpoint}\nrole_arn = arn:minio:iam:::role/any\nsource_profile = plain
"""
    write(".aws/config", config)
    assert elsewhere(remote, AWS_PROFILE="plain") == ("cached", "")
    assert elsewhere(f"{remote}|profile=asking", AWS_ACCESS_KEY_ID="other") == ("cached", "")
    assert elsewhere(f"{remote}|profile=role") == ("cached", "")
    assert "no profile 'absent'" in elsewhere(f"{remote}|profile=absent|endpoint={endpoint}")[1]


def test_a_web_identity_token_is_exchanged_for_a_session(remote, endpoint, server, elsewhere):
    session = signed("sts", endpoint + "/", "--data", "Action=AssumeRole&Version=2011-06-15").stdout
    forms = []

    def exchange(request):
        forms.append(dict(urllib.parse.parse_qsl(request.body.decode())))
        return 200, session.encode()

    server.hook = exchange
    role = {"AWS_ROLE_ARN": "arn:aws:iam::1:role/ci", "AWS_WEB_IDENTITY_TOKEN_FILE": write("token", "a+b.c=\n")}
    assert elsewhere(remote, AWS_ENDPOINT_URL_STS=server.url, **role) == ("cached", "")
    [form] = forms
    assert (form["Action"], form["WebIdentityToken"]) == ("AssumeRoleWithWebIdentity", "a+b.c=")
    assert form["RoleArn"] == role["AWS_ROLE_ARN"]


def test_anybody_reads_what_a_policy_opens(remote, name, endpoint, elsewhere):
    assert "no credentials were sent" in elsewhere(remote)[1]
    files = f"arn:aws:s3:::team/{name}/*"
    rule = {"Effect": "Allow", "Principal": "*", "Action": ["s3:GetObject"], "Resource": [files]}
    policy = json.dumps({"Version": "2012-10-17", "Statement": [rule]})
    assert signed("s3", f"{endpoint}/team?policy=", "-X", "PUT", "--data", policy).returncode == 0
    assert elsewhere(f"{remote}|read-only") == ("cached", "")
    assert elsewhere(f"{remote}|read-only|anonymous", 8, AWS_ACCESS_KEY_ID="unknown") == ("sliced", "")
