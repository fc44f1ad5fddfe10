"""The service does what its OpenAPI document says."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.service.calls import WAIT, ended, run, submit
from tests.support import Stack

CONFORMING = ("status_code", "content_type", "response_headers", "response_schema")
CHECKS = ",".join(["not_a_server_error", *(f"{part}_conformance" for part in CONFORMING)])


@pytest.mark.parametrize("path", ["/jobs", "/comparisons", "/datasets"])
def test_the_examples_work(http, path):
    forms = http.get("/openapi.json").json()["paths"][path]["post"]["requestBody"]["content"]
    requests = [{"json": example["value"]} for example in forms["application/json"]["examples"].values()]
    for request in [*requests, {"content": forms["text/csv"]["example"]}]:
        answer = http.post(path, headers=WAIT, **request)
        assert answer.status_code in (200, 201), answer.text
        assert answer.json().get("status", "succeeded") == "succeeded"


def test_schemathesis_finds_no_fault_and_no_mismatch(tmp_path):
    """Real ids are mixed in, so that the answers about finished work are checked too."""
    with Stack(tmp_path, max_queued_jobs=30) as stack:
        job = run(stack.http)
        comparison = submit(stack.http, path="/comparisons", methods="kmeans,tlbo", runs=2)
        ended(stack.http, comparison, "/comparisons")
        stack.kill("worker")  # generated jobs may be of any length
        ids = {"jobs": job["id"], "comparisons": comparison, "datasets": job["dataset_id"]}
        known = "".join(
            f'[[operations]]\ninclude-path-regex = "^/{things}/"\nexclude-method = "DELETE"\n'
            f'parameters = {{ id = "{known_id}" }}\n'
            for things, known_id in ids.items()
        )
        stack.http.put("/models/known", json={"job_id": job["id"]}).raise_for_status()
        known += '[[operations]]\ninclude-path-regex = "^/models/"\nexclude-method = "DELETE"\n'
        known += 'parameters = { name = "known" }\n'
        (tmp_path / "schemathesis.toml").write_text(known)
        options = ["--checks", CHECKS, "--max-examples", "15", "--generation-deterministic"]
        options += [
            "--phases",
            "examples,coverage,fuzzing",
            "--exclude-path",
            "/readyz",
            "-H",
            "Prefer: wait=0",
        ]
        command = [
            Path(sys.executable).with_name("schemathesis"),
            "run",
            f"{stack.url}/openapi.json",
            *options,
        ]
        outcome = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert outcome.returncode == 0, outcome.stdout[-6000:]
        assert '"status":500' not in stack.log("api")
