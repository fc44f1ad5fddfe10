"""Runs a job in each of the three ways, through the package `generated`. Prints each K."""

import io
import sys
from pathlib import Path

from generated import Client
from generated.api.jobs import submit_job
from generated.models import SubmitJobFilesBody, SubmitJobJsonBody
from generated.types import File

url, content = sys.argv[1], Path(sys.argv[2]).read_bytes()
rows = [[float(cell) for cell in line.split(b",")] for line in content.splitlines()[1:]]
with Client(url, raise_on_unexpected_status=True, httpx_args={"trust_env": False}, timeout=None) as client:
    for body in (
        SubmitJobJsonBody(data=rows),
        SubmitJobFilesBody(File(io.BytesIO(content), "table.csv"), spec='{"k_max": 8}'),
        File(io.BytesIO(content)),
    ):
        print(submit_job.sync(client=client, body=body, prefer="wait=100").result.k)
