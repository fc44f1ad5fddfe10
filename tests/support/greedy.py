"""What a greedy caller sends."""

import io
import socket

import httpx
import numpy as np


def npy(rows, columns=2, seed=0):
    file = io.BytesIO()
    np.save(file, np.random.default_rng(seed).normal(size=(rows, columns)))
    return file.getvalue()


def word_columns(columns=500, rows=95):
    """A small CSV that is slow to read."""
    cells = np.random.default_rng(0).choice(["red", "blue", "green", "pink", "gray"], (rows, columns))
    return "\n".join(map(",".join, [[f"c{column}" for column in range(columns)], *cells])).encode()


def large_job(http, rows=500_000, columns=4):
    """The id of a job that has succeeded, and whose table takes many seconds to export as xlsx."""
    query = {"method": "kmeans", "k": 2, "labels": False}
    content = io.BytesIO(npy(rows, columns))
    job = http.post("/jobs", content=content, params=query, headers={"Prefer": "wait=100"}).json()
    assert job["status"] == "succeeded", job
    return job["id"]


def begin_export(url, job_id, key=""):
    """A connection that has asked for the job's rows as xlsx. Closing it abandons the export."""
    link = socket.create_connection(("127.0.0.1", httpx.URL(url).port), timeout=60)
    headers = f"Host: localhost\r\nAuthorization: Bearer {key}\r\n"
    link.sendall(f"GET /jobs/{job_id}/rows?format=xlsx HTTP/1.1\r\n{headers}\r\n".encode())
    return link
