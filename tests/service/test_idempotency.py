"""Idempotency-Key."""

import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.service.calls import CSV, ended, problem, submit


@pytest.fixture
def key():
    return {"Idempotency-Key": str(uuid.uuid4())}


def test_repeats_at_once_with_new_boundaries_make_one_job(http, key):
    def post(number):
        files = {"file": (f"{number}.csv", CSV)}
        return http.post("/jobs", files=files, data={"spec": '{"method": "kmeans"}'}, headers=key).json()[
            "id"
        ]

    with ThreadPoolExecutor(8) as pool:
        (job_id,) = set(pool.map(post, range(8)))
    assert ended(http, job_id)["attempts"] == 1
    assert post(9) == job_id


def test_the_same_key_with_another_request_is_refused(http, key):
    submit(http, headers=key, method="kmeans")
    for path, content in [("/jobs?method=gmm", CSV), ("/jobs?method=kmeans", CSV + b"1,2,3,4\n")]:
        assert problem(http.post(path, content=content, headers=key), 422)["code"] == "idempotency_key_reused"


def test_a_refused_request_or_a_deleted_job_frees_the_key(http, key):
    problem(http.post("/jobs?k=0", content=CSV, headers=key), 422)
    first = submit(http, headers=key, method="kmeans")
    http.delete(f"/jobs/{first}")
    assert submit(http, headers=key, method="kmeans") != first
