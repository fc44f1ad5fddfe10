"""Webhooks, sent by real processes to a receiver on loopback."""

import base64
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from standardwebhooks import Webhook

from autok.errors import AutokError
from autok_jobs.settings import Settings
from autok_jobs.webhook_urls import why_refused
from autok_service.api.webhooks import pause_after
from tests.service.calls import (
    CSV,
    HOUR_LONG,
    ended,
    metric,
    problem,
    read,
    redis_of,
    submit,
    wait_until_running,
)
from tests.support import Stack, wait_for

SECRET = "whsec_" + base64.b64encode(bytes(range(32))).decode()
QUICK = {"method": "kmeans", "k": 3}


class Receiver(ThreadingHTTPServer):
    """`/hooks/500/204` answers 500, and from then on 204. `hang` answers nothing."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.closing = threading.Event()

    def messages(self, job_id):
        """The verified bodies."""
        found = [(body, headers) for _, headers, body in self.requests if job_id in headers["webhook-id"]]
        return [Webhook(SECRET).verify(*each) for each in found]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body, requests = self.rfile.read(int(self.headers["content-length"])), self.server.requests
        earlier = sum(headers["webhook-id"] == self.headers["webhook-id"] for _, headers, _ in requests)
        requests.append((self.path, dict(self.headers), body))
        answers = self.path.partition("?")[0].split("/")[2:]
        answer = answers[min(earlier, len(answers) - 1)]
        if answer == "hang":
            self.server.closing.wait()
            return
        with suppress(OSError):
            self.send_response(int(answer))
            self.send_header("Location", "/hooks/200")
            self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def receiver():
    with Receiver() as server:
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture(scope="module")
def stack(tmp_path_factory, receiver):
    settings = {"webhook_urls": f"{receiver.url}/hooks", "webhook_secret": SECRET, "lease_seconds": 3}
    proxy = {"HTTP_PROXY": receiver.url, "ALL_PROXY": receiver.url, "NO_PROXY": "", "no_proxy": ""}
    with Stack(tmp_path_factory.mktemp("webhooks"), concurrency=1, env=proxy, **settings) as stack:
        yield stack


def webhook_when(http, job_id, path="/jobs", **wanted):
    return wait_for(lambda: wanted.items() <= (now := read(http, job_id, path)["webhook"]).items() and now)


def test_a_success_is_announced_once_signed_and_without_data(stack, receiver):
    job = ended(stack.http, submit(stack.http, webhook_url=f"{receiver.url}/hooks/204?token=hush"))
    shown = webhook_when(stack.http, job["id"], status="delivered")
    assert shown == {"status": "delivered", "attempts": 1, "error": None, "next_attempt_at": None}
    data = {"id": job["id"], "status": "succeeded"}
    assert receiver.messages(job["id"]) == [
        {"type": "job.succeeded", "timestamp": job["finished_at"], "data": data}
    ]
    assert receiver.requests[-1][0] == "/hooks/204?token=hush"  # a proxy would be sent the whole URL
    assert "hush" not in str(job["result"]) + stack.log("api") + stack.log("worker")
    assert metric(stack.http, 'autok_webhooks_finished_total{status="delivered"}') >= 1
    assert not redis_of(stack).keys("autok:webhook*")


def test_every_kind_of_ending_is_announced(stack, receiver):
    http, url = stack.http, f"{receiver.url}/hooks/200"
    failed = submit(http, webhook_url=url, **HOUR_LONG)
    for attempt in (1, 2, 3):
        wait_until_running(http, failed, attempt)
        for child in stack.pool_children():
            for runner in child.children():
                runner.kill()
    canceled, deleted = (submit(http, webhook_url=url, **HOUR_LONG) for _ in range(2))
    assert read(http, canceled)["webhook"]["status"] == "pending"
    http.post(f"/jobs/{canceled}/cancel")
    http.delete(f"/jobs/{deleted}")
    compared = submit(http, path="/comparisons", webhook_url=url, methods="kmeans", runs=1)
    types = {
        failed: "job.failed",
        canceled: "job.canceled",
        deleted: "job.canceled",
        compared: "comparison.succeeded",
    }
    wait_for(lambda: all(map(receiver.messages, types)))
    assert {job_id: receiver.messages(job_id)[0]["type"] for job_id in types} == types
    webhook_when(http, compared, "/comparisons", status="delivered")
    assert not redis_of(stack).keys(f"*{deleted}*")


def test_an_error_or_a_redirect_is_tried_again_at_the_same_address(stack, receiver):
    job_id = submit(stack.http, webhook_url=f"{receiver.url}/hooks/500/307/200", **QUICK)
    assert webhook_when(stack.http, job_id, error="the receiver answered 307")["next_attempt_at"]
    assert webhook_when(stack.http, job_id, status="delivered")["attempts"] == 3
    paths = [path for path, headers, _ in receiver.requests if headers["webhook-id"] == f"msg_{job_id}"]
    assert paths == ["/hooks/500/307/200"] * 3


def test_tries_end_after_a_day_or_a_410(stack, receiver):
    gone, down = (
        submit(stack.http, webhook_url=f"{receiver.url}/hooks/{code}", **QUICK) for code in (410, 503)
    )
    assert webhook_when(stack.http, gone, status="failed")["attempts"] == 1
    webhook_when(stack.http, down, status="pending", error="the receiver answered 503")
    redis_of(stack).hincrbyfloat(f"autok:webhook:{down}", "finished", -86400)
    assert webhook_when(stack.http, down, status="failed")["next_attempt_at"] is None


def test_pauses_double_up_to_an_hour():
    assert 1 <= pause_after(1) <= 1.25
    assert 8 <= pause_after(4) <= 10
    assert 3600 <= pause_after(40) <= 4500


def test_a_delivery_outlives_a_kill_of_everything(stack, receiver):
    job_id = submit(stack.http, webhook_url=f"{receiver.url}/hooks/hang/200", **QUICK)
    wait_for(lambda: receiver.messages(job_id))
    for name in ("api", "redis"):
        stack.kill(name)
    for name in ("redis", "api"):
        stack.start(name)
    webhook_when(stack.http, job_id, status="delivered")
    first, second = receiver.messages(job_id)
    assert first == second


def test_a_slow_receiver_holds_up_no_job_and_no_other_delivery(stack, receiver):
    slow = [submit(stack.http, webhook_url=f"{receiver.url}/hooks/hang", **QUICK) for _ in range(30)]
    wait_for(lambda: all(map(receiver.messages, slow)))
    job_id = submit(stack.http, webhook_url=f"{receiver.url}/hooks/200", **QUICK)
    webhook_when(stack.http, job_id, status="delivered")
    assert read(stack.http, slow[-1])["webhook"]["attempts"] == 0  # its first is still waiting for an answer


def test_a_url_that_is_not_allowed_is_refused(stack, service, receiver):
    for http, path in ((stack.http, "/elsewhere"), (service.http, "/hooks/200")):
        answer = http.post("/jobs", content=CSV, params={"webhook_url": receiver.url + path})
        assert problem(answer, 422)["field"] == "webhook_url"


PREFIXES = ["https://hooks.example.com/autok", "http://127.0.0.1:9000/"]


@pytest.mark.parametrize(
    "url",
    [
        "https://hooks.example.com/autok",
        "HTTPS://HOOKS.example.com:443/autok/a.b/?to=a@example.com/../",
        "http://127.0.0.1:9000",
        "http://127.0.0.1:9000/a%20b",
    ],
)
def test_a_url_under_a_prefix_is_allowed(url):
    assert why_refused(url, PREFIXES) is None


@pytest.mark.parametrize(
    "url",
    [
        "",
        "//hooks.example.com/autok",
        "http://hooks.example.com/autok",
        "https://hooks.example.com:444/autok",
        "https://hooks.example.com.example.net/autok",
        "https://hooks.example.com@example.net/autok",
        "https://me@hooks.example.com/autok",
        "https://example.net\\@hooks.example.com/autok",
        "https://hooks.example.com/",
        "https://hooks.example.com/autok2",
        "https://hooks.example.com/autok%2Fa",
        "https://hooks.example.com/autok/../admin",
        "https://hooks.example.com/admin/../autok",
        "https://hooks.example.com/autok/%2e%2E/admin",
        "https://hooks.example.com/autok/%252e%252e/admin",
        "https://hooks.example.com/autok/a%2F..%2F..%2Fadmin",
        "https://hooks.example.com/autok/..;/admin",
        "https://hooks.example.com/autok/..%5Cadmin",
        "https://hooks.example.com/autok/.\t./admin",
        "https://hooks.example.com/autok#a",
        "http://127.0.0.1:90001/",
        "http://127.0.0.1/",
        "http://[::1/",
    ],
)
def test_any_other_url_is_refused(url):
    assert why_refused(url, PREFIXES)


@pytest.mark.parametrize(
    ("urls", "secret", "named"),
    [
        (PREFIXES[0], "", "SECRET"),
        (PREFIXES[0], "whsec_c2hvcnQ=", "SECRET"),
        ("hooks.example.com", SECRET, "URLS"),
        ("https://hooks.example.com/?a=b", SECRET, "URLS"),
    ],
)
def test_unusable_settings_stop_the_start(monkeypatch, urls, secret, named):
    monkeypatch.setenv("AUTOK_WEBHOOK_URLS", urls)
    monkeypatch.setenv("AUTOK_WEBHOOK_SECRET", secret)
    with pytest.raises(AutokError, match=f"AUTOK_WEBHOOK_{named}"):
        Settings.load()
