"""The service does what its OpenAPI document says."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from autok_service.launch.folders import cache_folder
from tests.service.calls import CSV, WAIT, ended, run, submit
from tests.support import Stack

GENERATOR = "openapi-python-client==0.29.1"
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


@pytest.fixture
def generator():
    """The programs of an environment of its own, since it needs an older httpx than autok is tested with."""
    programs = cache_folder() / GENERATOR.replace("==", "-") / "bin"
    if not (programs / "openapi-python-client").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", programs.parent], check=True)
        subprocess.run([programs / "pip", "install", "--quiet", GENERATOR], check=True)
    return programs


def test_a_generated_client_uploads_and_runs_a_job(service, generator, tmp_path):
    def call(program, *arguments):
        done = subprocess.run([generator / program, *arguments], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-3000:]
        return done.stdout

    (tmp_path / "openapi.json").write_bytes(service.http.get("/openapi.json").content)
    (tmp_path / "table.csv").write_bytes(CSV)
    (tmp_path / "config.yml").write_text("post_hooks: []\npackage_name_override: generated\n")
    call("openapi-python-client", "generate", "--path=openapi.json", "--meta=none", "--config=config.yml")
    user = shutil.copy(Path(__file__).with_name("generated_client_user.py"), tmp_path)
    assert call("python", user, service.url, "table.csv").split() == ["3"] * 3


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
