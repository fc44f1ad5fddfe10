"""Use an installed autok as a new user would: the command, then `autok serve` and a job."""

import json
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import numpy as np

from autok import AutoCluster, Client

AUTOK = Path(sys.executable).with_name("autok")


def wait_until_ready(server, http):
    for _ in range(1200):
        assert server.poll() is None, "autok serve ended"
        try:
            if http.get("/readyz").is_success:
                return
        except httpx.TransportError:
            pass
        time.sleep(0.5)
    raise AssertionError("autok serve was never ready")


rows = np.random.default_rng(0).normal(size=(150, 2)) + np.tile([[0, 0], [15, 0], [0, 15]], (50, 1))
np.savetxt("rows.csv", rows, delimiter=",", header="x,y", comments="")
outputs = ["--output", "labelled.xlsx", "--report", "report.html"]
result = json.loads(subprocess.check_output([AUTOK, "cluster", "rows.csv", "--json", *outputs]))
assert result["sizes"] == [50, 50, 50]
assert AutoCluster().fit(rows).labels_.tolist() == result["labels"]

with socket.create_server(("127.0.0.1", 0)) as probe:
    port = probe.getsockname()[1]
url = f"http://127.0.0.1:{port}"
server = subprocess.Popen([AUTOK, "serve", "--port", str(port), "--data-dir", "data"])
try:
    with httpx.Client(base_url=url) as http, Client(url) as client:
        wait_until_ready(server, http)
        assert client.cluster(Path("rows.csv")).labels == result["labels"]
        for page in ("/", "/docs"):
            http.get(page).raise_for_status()
finally:
    server.send_signal(signal.SIGINT)
    server.wait(60)
assert server.returncode == 0
print("The wheel works.")
