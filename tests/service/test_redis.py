"""Redis as operators set it up: URLs, TLS, users, Valkey, and what is refused at the start."""

import re
import subprocess
from importlib.resources import files
from pathlib import Path

import pytest
import redis

from autok.errors import AutokError
from autok_jobs.server.checks import ACL, COMMANDS, check_redis
from autok_jobs.settings import Settings
from autok_service.launch.commands import api_command
from autok_service.launch.process import ManagedProcess
from autok_service.launch.programs import conda_program
from autok_service.launch.redis_server import running_redis
from tests.service.calls import ended, redis_of, run, submit
from tests.support import Stack, free_port, wait_for
from tests.support.command import autok
from tests.support.greedy import npy
from tests.support.stack import READY_SECONDS, status_of

PASSWORD, ESCAPED = "first/secret", "first%2Fsecret"
USER = ("--user", "autok", "on", f">{PASSWORD}", *ACL.split())


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """Self-signed, for 127.0.0.1, in one file with its key."""
    file = tmp_path_factory.mktemp("tls") / "redis.pem"
    names = ["-subj", "/CN=redis", "-addext", "subjectAltName=IP:127.0.0.1"]
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", "-", *names]
    file.write_bytes(subprocess.run(command, check=True, capture_output=True).stdout)
    return file


def tls_options(certificate, port):
    keys = ("--tls-cert-file", str(certificate), "--tls-key-file", str(certificate))
    return "--bind", "127.0.0.1", "--tls-port", str(port), "--tls-auth-clients", "no", *keys


@pytest.fixture
def server(tmp_path, certificate):
    """A Redis with the documented user. `admin` is a client, and `url` leads to it by TLS."""
    port = free_port()
    with running_redis(tmp_path, (*tls_options(certificate, port), *USER)) as running:
        admin = redis.Redis.from_url(running.url, decode_responses=True)
        yield admin, f"rediss://autok:{ESCAPED}@127.0.0.1:{port}/0?ssl_ca_certs={certificate}"


def test_valkey_works_by_tls_with_the_documented_user_in_another_database(tmp_path, certificate):
    port = free_port()
    url = f"rediss://autok:{ESCAPED}@127.0.0.1:{port}?db=3&ssl_ca_certs={certificate}"
    options, valkey = (*tls_options(certificate, port), *USER), conda_program("valkey-server")
    with Stack(tmp_path, concurrency=1, redis_options=options, redis_program=valkey, redis_url=url) as stack:
        http, admin = stack.http, redis_of(stack)
        job = run(http, npy(200_000), method="kmeans", k=2)
        comparison = submit(http, path="/comparisons", methods="kmeans", runs=2)
        assert ended(http, comparison, "/comparisons")["status"] == "succeeded"
        assert http.put("/models/kept", json={"job_id": job["id"]}).is_success
        assert http.delete(f"/jobs/{job['id']}").is_success
        assert "valkey_version" in admin.info()
        assert admin.info("keyspace").keys() == {"db3"}
        assert admin.execute_command("ACL", "LOG") == []
        assert "secret" not in stack.log("api") + stack.log("worker")


def test_the_manual_and_the_check_cover_what_the_scripts_call():
    scripts = "".join(file.read_text() for file in (files("autok_jobs") / "lua").iterdir())
    assert (
        {command.split()[0] for command in COMMANDS} > set(re.findall(r"call\('(\w+)'", scripts)) > {"TIME"}
    )
    assert ACL in (Path(__file__).parents[2] / "docs" / "operating.md").read_text()


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("redis://user:secret/secret@host:6379/0", "%2F"),
        ("redis://user:123/secret@host", "%2F"),
        ("redis://:secret#secret@host", "%23"),
        ("redis://:1?secret@host", "%3F"),
        ("redis://:secret[secret]@host", "%5B"),
        ("redis://host/secret", "database's number"),
        ("redis://host?db=secret", "bad value"),
        ("redis://host?secret=1", "unknown"),
        ("redis://host?ssl_ca_certs=secret", "rediss://"),
    ],
)
def test_a_bad_url_is_explained_but_not_quoted(monkeypatch, url, cause):
    monkeypatch.setenv("AUTOK_REDIS_URL", url)
    with pytest.raises(AutokError, match=f"AUTOK_REDIS_URL: .*{cause}") as refusal:
        Settings.load()
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("command", "change", "cause"),
    [
        ("ACL SETUSER autok resetchannels", (), "may not run .*PUBLISH"),
        ("ACL SETUSER autok resetkeys ~autok:*", (), "may not run SADD"),
        ("ACL SETUSER autok -@scripting", (), "may not run SCRIPT, EVALSHA"),
        ("ACL SETUSER autok -info", (), "may not run INFO"),
        ("CONFIG SET maxmemory-policy allkeys-lru", (), "evict"),
        ("PING", ("secret", "secret2"), "password"),
        ("PING", (r"\?.*", ""), "certificate is not trusted .self-signed"),
        ("PING", (r"/0\?", "/99?"), "DB index is out of range"),
    ],
)
def test_an_unfit_redis_is_refused_with_the_cause(server, command, change, cause):
    admin, url = server
    admin.execute_command(*command.split())
    with pytest.raises(AutokError, match=cause) as refusal:
        check_redis(re.sub(*change, url) if change else url)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("command", "warning"),
    [
        ("CONFIG SET maxmemory-policy volatile-lru", None),
        ("CONFIG SET appendfsync everysec", "does not sync each write"),
        ("CONFIG SET appendonly no", "does not sync writes"),
        ("ACL SETUSER autok -config", "does not say whether"),
    ],
)
def test_a_redis_that_may_not_sync_is_warned_of(server, capfd, command, warning):
    admin, url = server
    admin.execute_command(*command.split())
    assert check_redis(url) is None
    said = capfd.readouterr().err
    assert warning in said if warning else not said


@pytest.mark.parametrize("command", ["serve", "api", "worker"])
def test_no_part_starts_on_an_unfit_redis(server, monkeypatch, command):
    admin, url = server
    admin.config_set("maxmemory-policy", "allkeys-lru")
    monkeypatch.setenv("AUTOK_REDIS_URL", url)
    port = () if command == "worker" else ("--port", free_port())
    assert autok(command, *port, status=1).stderr.endswith("may evict accepted jobs; set noeviction\n")


def test_a_redis_that_comes_late_is_checked_too(tmp_path):
    port, redis_port = free_port(), free_port()
    environment = {"AUTOK_REDIS_URL": f"redis://127.0.0.1:{redis_port}"}
    api = ManagedProcess("api", api_command("127.0.0.1", port), environment, tmp_path / "api.log")
    api.start()
    try:
        api.wait_until(lambda: status_of(f"http://127.0.0.1:{port}/jobs") == 503, READY_SECONDS)
        assert "Connection refused" in api.log.read_text()
        options = "--bind", "127.0.0.1", "--port", str(redis_port), "--maxmemory-policy", "allkeys-lru"
        with running_redis(tmp_path, options):
            wait_for(lambda: not api.running)
    finally:
        api.kill()
    assert api.popen.returncode == 1
    assert "evict" in api.log.read_text()
