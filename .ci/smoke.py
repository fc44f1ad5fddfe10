"""Use an installed autok as a new user would, in ways that between them reach every dependency."""

import json
import os
import pty
import secrets
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from base64 import b64encode
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib import metadata
from pathlib import Path

import httpx
import numpy as np
from packaging.requirements import Requirement
from packaging.version import Version
from standardwebhooks import Webhook

from autok import AutoCluster, Client

AUTOK = Path(sys.executable).with_name("autok")
SECRET = "whsec_" + b64encode(secrets.token_bytes(32)).decode()
ROWS = np.random.default_rng(0).normal(size=(150, 2)) + np.tile([[0, 0], [15, 0], [0, 15]], (50, 1))


def check_lowest():
    """A bound that the installer had to exceed would never be run."""
    for requirement in map(Requirement, metadata.requires("autok")):
        bounds = [Version(each.version) for each in requirement.specifier if each.operator == ">="]
        installed = Version(metadata.version(requirement.name))
        assert bounds == [installed], f"{requirement} is needed, but the lowest that installs is {installed}"


def use_the_command():
    # Another code page and delimiter, both of which have to be detected.
    np.savetxt("rows.csv", ROWS, delimiter=";", header="Größe;Länge", comments="", encoding="cp1252")
    outputs = ["--output", "labelled.xlsx", "--report", "report.html"]
    command = [AUTOK, "cluster", "rows.csv", "--json", *outputs]
    screen, terminal = pty.openpty()  # only a terminal gets a progress bar
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # how Linux says that the terminal has closed
            while more := os.read(screen, 4096):
                shown += more
        output = process.stdout.read()
    assert process.returncode == 0, shown.decode()
    result = json.loads(output)
    assert (result["columns"], result["sizes"]) == (["Größe", "Länge"], [50, 50, 50])
    return result["labels"]


@contextmanager
def serving(hooks):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings = {"AUTOK_WEBHOOK_URLS": hooks, "AUTOK_WEBHOOK_SECRET": SECRET}
    command = [AUTOK, "serve", "--port", str(port), "--data-dir", "data"]
    server = subprocess.Popen(command, env=os.environ | settings)
    try:
        url = f"http://127.0.0.1:{port}"
        wait_until_ready(server, url)
        yield url
    finally:
        server.send_signal(signal.SIGINT)
        server.wait(60)
    assert server.returncode == 0


def wait_until_ready(server, url):
    for _ in range(1200):
        assert server.poll() is None, "autok serve ended"
        with suppress(httpx.TransportError):
            if httpx.get(f"{url}/readyz").is_success:
                return
        time.sleep(0.5)
    raise AssertionError("autok serve was never ready")


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.event = Webhook(SECRET).verify(body, dict(self.headers))
        self.send_response_only(204)
        self.end_headers()


def use_a_job(job, labels):
    assert job.wait().labels == labels
    assert "<svg" in job.report()
    for format in ("xlsx", "parquet"):
        assert job.predict(job.rows(format)).labels.tolist() == labels
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE parts (Größe, Länge)")
    database.executemany("INSERT INTO parts VALUES (?, ?)", ROWS.tolist())
    assert [row[-1] for row in database.execute(job.to_sql("parts", "sqlite"))] == labels


def use_text(client):
    topics = ("When will you refund the payment for order", "Why does the app crash on my phone since update")
    questions = [f"{topic} {number}?" for number in range(20) for topic in topics]
    result = client.cluster("\n".join(["question", *questions]).encode(), method="kmeans", k=2)
    assert result.labels == result.labels[:2] * 20


def use_the_service(labels):
    with HTTPServer(("127.0.0.1", 0), Receiver) as receiver:
        hooks, receiver.timeout = f"http://127.0.0.1:{receiver.server_port}/", 60
        with serving(hooks) as url, Client(url) as client:
            job = client.submit(Path("rows.csv"), webhook_url=hooks)
            receiver.handle_request()
            assert receiver.event["type"] == "job.succeeded"
            use_a_job(job, labels)
            use_text(client)
            for page in ("/", "/docs", "/openapi.json", "/metrics"):
                httpx.get(url + page).raise_for_status()


versions = sys.argv[1]
if versions == "lowest":
    check_lowest()
labels = use_the_command()
assert AutoCluster().fit(ROWS).labels_.tolist() == labels
use_the_service(labels)
print(f"The wheel works with the {versions} versions.")
