"""Short ways to say what the service's tests do often."""

import redis

from tests.support import blobs_csv, wait_for

CSV = blobs_csv()
WAIT = {"Prefer": "wait=100"}
HOUR_LONG = {"method": "tlbo", "max_evaluations": 10**10}


def submit(http, content=CSV, headers=None, path="/jobs", **spec):
    answer = http.post(path, content=content, params=spec, headers=headers)
    assert answer.status_code in (200, 202), answer.text
    return answer.json()["id"]


def read(http, job_id, path="/jobs"):
    return http.get(f"{path}/{job_id}").json()


def ended(http, job_id, path="/jobs"):
    job = http.get(f"{path}/{job_id}", headers=WAIT).json()
    assert job["finished_at"], job
    return job


def run(http, content=CSV, **spec):
    job = ended(http, submit(http, content, **spec))
    assert job["status"] == "succeeded", job["error"]
    return job


def wait_until_running(http, job_id, attempts=1):
    """Until that attempt has reported progress."""

    def running():
        job = read(http, job_id)
        return job["status"] == "running" and job["attempts"] == attempts and job["progress"]

    wait_for(running)


def problem(answer, status):
    assert answer.status_code == status, answer.text
    assert answer.headers["content-type"] == "application/problem+json"
    body = answer.json()
    assert body["status"] == status
    assert body["request_id"] == answer.headers["x-request-id"]
    return body


def metric(http, sample):
    (line,) = (line for line in http.get("/metrics").text.splitlines() if line.startswith(f"{sample} "))
    return float(line.split()[-1])


def redis_of(stack):
    return redis.Redis.from_url(stack.redis_url, decode_responses=True)


def leaked_keys(stack):
    """Keys beyond the few that outlive every job."""
    keys = set(redis_of(stack).keys()) - {"autok:totals", "autok:workers"}
    return {key for key in keys if not key.startswith("_kombu.binding")}


def runners(stack, worker="worker"):
    """The processes that compute."""
    return [runner for child in stack.pool_children(worker) for runner in child.children()]
