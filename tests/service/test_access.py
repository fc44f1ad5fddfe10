"""Keys, hosts and other sites."""

import asyncio

import httpx
import pytest
from fastapi import Depends, HTTPException

from autok.errors import AutokError
from autok_jobs.settings import Settings
from autok_service.api.app import create_app
from autok_service.api.backend import Backend
from autok_service.api.http.access import check_bind
from autok_service.api.routes import comparisons, datasets, jobs, models
from tests.service.calls import CSV, problem, submit
from tests.support import Stack


@pytest.fixture(scope="module")
def keyed(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("keyed"), workers=0, api_keys="first-secret, second-secret") as stack:
        yield stack


def client(stack, key):
    return httpx.Client(
        base_url=stack.url, headers={"Authorization": f"Bearer {key}"}, trust_env=False, timeout=60
    )


def call_app(app, method, path, key=None):
    request = httpx.Request(
        method, f"http://localhost{path}", headers={"Authorization": f"Bearer {key}"} if key else {}
    )
    return asyncio.run(httpx.AsyncClient(transport=httpx.ASGITransport(app)).send(request))


def test_only_loopback_is_allowed_without_keys_or_the_flag():
    for host in ("127.0.0.1", "localhost", "::1"):
        check_bind(host, Settings(), False)
    for host in ("0.0.0.0", "::", "", "example.test"):
        with pytest.raises(AutokError, match="AUTOK_API_KEYS"):
            check_bind(host, Settings(), False)
        check_bind(host, Settings(), True)
        check_bind(host, Settings(api_keys=["secret"]), False)


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.test"},
        {"Origin": "https://elsewhere.test"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_without_keys_other_sites_are_refused(http, headers):
    problem(http.get("/jobs", headers=headers), 403)
    problem(http.post("/jobs", content=CSV, headers=headers), 403)


def test_without_keys_the_probes_answer_at_any_address(http):
    pod = {"Host": "10.1.2.3:8000"}
    assert {http.get(path, headers=pod).status_code for path in ("/healthz", "/readyz", "/metrics")} == {200}
    for path in ("/", "/openapi.json", "/jobs"):
        problem(http.get(path, headers=pod), 403)


def test_the_services_own_page_and_links_to_it_are_let_in(service, http):
    assert http.get("/jobs", headers={"Origin": service.url, "Sec-Fetch-Site": "same-origin"}).is_success
    assert http.get("/jobs", headers={"Origin": service.url}).is_success
    assert http.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}).is_success


@pytest.mark.parametrize("authorization", [None, "Bearer", "Bearer first", "Basic first-secret"])
def test_with_keys_a_valid_one_is_needed(keyed, authorization):
    for path in ("/jobs", "/datasets/any", "/comparisons"):
        answer = keyed.http.get(path, headers={"Authorization": authorization} if authorization else {})
        problem(answer, 401)
        assert answer.headers["www-authenticate"] == "Bearer"


def test_pages_and_probes_need_no_key(keyed):
    for path in ("/", "/assets/main.js", "/docs", "/healthz", "/metrics"):
        assert keyed.http.get(path).status_code == 200
    assert keyed.http.get("/openapi.json").json()["paths"]["/jobs"]["post"]["security"]


@pytest.mark.parametrize("path", ["/new", "/metrics/new", "/docs-new", "/assets/new/private"])
def test_a_new_route_is_private(redis_url, path):
    app = create_app(Backend(Settings(redis_url=redis_url, api_keys=["secret"])))
    app.add_api_route(path, lambda: "reached")
    problem(call_app(app, "GET", path), 401)
    assert call_app(app, "GET", path, "secret").json() == "reached"


@pytest.mark.parametrize("routes", [jobs, models, comparisons, datasets])
def test_every_route_runs_its_dependencies(redis_url, routes):
    def deny():
        raise HTTPException(402, "denied by a dependency")

    app = create_app(Backend(Settings(redis_url=redis_url, api_keys=["secret"])))
    app.include_router(routes.router, prefix="/guarded", dependencies=[Depends(deny)])
    calls = [(method, route.path) for route in routes.router.routes for method in route.methods]
    assert len(calls) >= 3
    for method, path in calls:
        problem(call_app(app, method, f"/guarded{path.format(id='any', name='any')}", "secret"), 402)


def test_one_key_never_sees_anothers_things(keyed):
    same_key = {"Idempotency-Key": "shared"}
    with client(keyed, "first-secret") as first, client(keyed, "second-secret") as second:
        job = f"/jobs/{submit(first, headers=same_key)}"
        comparison = f"/comparisons/{submit(first, path='/comparisons')}"
        dataset_id = first.post("/datasets", content=CSV).json()["id"]
        calls = [("GET", f"{job}/{part}") for part in ("rows", "model", "report", "events")]
        calls += [("GET", f"{comparison}/{part}") for part in ("report", "events")]
        calls += [("POST", path) for path in (f"{job}/cancel", f"{job}/predict", f"{comparison}/cancel")]
        calls += [
            (verb, path)
            for verb in ("GET", "DELETE")
            for path in (job, comparison, f"/datasets/{dataset_id}")
        ]
        for call in calls:
            problem(second.request(*call), 404)
        for path in ("/jobs", "/comparisons", "/datasets"):
            for borrowed in (dataset_id, first.get(job).json()["dataset_id"]):
                problem(second.post(path, json={"dataset_id": borrowed}), 404)
        assert second.get("/jobs").json()["items"] == second.get("/comparisons").json()["items"] == []
        assert f"/jobs/{submit(second, headers=same_key)}" != job
        assert first.get(job).json()["status"] == "queued"
    assert "secret" not in keyed.log("api")
