"""Small requests: many at once, beside a large upload, and beside a greedy caller."""

import asyncio
import json
import re
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import httpx
import numpy as np

from benchmarks.speed.measuring import Figure, isolated, timed, tree_megabytes
from benchmarks.speed.servers import bare_service, finished
from benchmarks.speed.table import Row
from tests.support import Stack
from tests.support.greedy import begin_export, large_job, word_columns

CONNECTIONS = 16
PAUSE = 0.005
MOST_PROBES = 10_000
GREEDY_CONNECTIONS = 4
ABANDON_SECONDS = 2


def throughput(setting):
    each = setting.scaled(600)
    with bare_service(setting.scratch / "bare") as (url, api):
        bare = _rate(url, api, _request("GET", "/jobs/job"), each)
    with Stack(setting.scratch / "autok") as stack:
        path = _finished_job(setting, stack)
        one_row = json.dumps({"data": [{f"x{column}": 0.5 for column in range(4)}]})
        requests = {
            "`GET /jobs/{id}` under load": _request("GET", path),
            "one-row predict under load": _request("POST", f"{path}/predict", one_row),
        }
        for work, request in requests.items():
            ours = _rate(stack.url, stack.processes["api"], request, each)
            yield Row(work, ours, "a bare FastAPI route with one Redis read", bare, at_least=0.5)


def during_upload(setting):
    rows = setting.scaled(1_000_000)
    file = setting.table_file(rows, 16, ".csv")
    with Stack(setting.scratch / "autok") as stack, ThreadPoolExecutor(1) as background:
        path = _finished_job(setting, stack)

        def probe():
            time.sleep(PAUSE)
            return timed(lambda: stack.http.get(path).raise_for_status())[0]

        idle = Figure(
            np.quantile([probe() for _ in range(500)], 0.99), tree_megabytes([stack.processes["api"]])
        )
        upload, probes = background.submit(isolated, _upload, stack.url, file), []
        while not upload.done() and len(probes) < MOST_PROBES:
            probes.append((time.monotonic(), probe()))
        start, end = upload.result()
        busy = [seconds for moment, seconds in probes if start <= moment <= end]
        ours = Figure(np.quantile(busy, 0.99), tree_megabytes([stack.processes["api"]]))
    work = f"p99 of `GET /jobs/{{id}}` while a CSV of {rows:,} x 16 uploads"
    yield Row(
        work, ours, "its idle p99", idle, at_most=10, checks=f"{len(busy)} requests in {end - start:.1f} s"
    )


def beside_a_greedy_caller(setting):
    """There are no keys, so the service cannot tell the two callers apart."""
    rows, seconds = setting.scaled(500_000), setting.scaled(20)
    content, words = setting.table_file(150, 4, ".csv").read_bytes(), word_columns()
    with Stack(setting.scratch / "autok") as stack:
        large = large_job(stack.http, rows)

        def median_job():
            trips, end = [], time.monotonic() + seconds
            while time.monotonic() < end:
                trips.append(timed(lambda: finished(stack.http, content))[0])
                time.sleep(PAUSE)
            return Figure(statistics.median(trips), tree_megabytes(stack.processes.values())), max(trips)

        def abandon_an_export():
            with begin_export(stack.url, large):
                time.sleep(ABANDON_SECONDS)

        def upload_words():
            dataset = stack.http.post("/datasets", content=words).raise_for_status()
            stack.http.delete(dataset.headers["location"])

        idle, _ = median_job()
        greeds = {
            f"abandons xlsx exports of {rows:,} rows": abandon_an_export,
            "uploads 500 word columns": upload_words,
        }
        for name, greed in greeds.items():
            done = Event()
            with ThreadPoolExecutor(GREEDY_CONNECTIONS) as caller:
                repeats = [caller.submit(_repeat, greed, done) for _ in range(GREEDY_CONNECTIONS)]
                try:
                    ours, slowest = median_job()
                finally:
                    done.set()
            checks = f"slowest {slowest:.2f} s; {sum(each.result() for each in repeats)} greedy requests"
            work = f"a small job by HTTP, while one caller {name}, {GREEDY_CONNECTIONS} at a time"
            yield Row(work, ours, "the same job when idle", idle, at_most=3, checks=checks)


def _repeat(action, done):
    count = 0
    while not done.is_set():
        action()
        count += 1
    return count


def _upload(url, file):
    content = file.read_bytes()
    with httpx.Client(timeout=300) as http:
        start = time.monotonic()
        http.post(f"{url}/datasets", content=content).raise_for_status()
        return start, time.monotonic()


def _finished_job(setting, stack):
    return "/jobs/" + finished(stack.http, setting.table_file(150, 4, ".csv").read_bytes())["id"]


def _request(method, path, body=""):
    content = f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n" if body else ""
    return f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n{content}\r\n{body}".encode()


def _rate(url, api, request, each):
    """Requests a second. They are sent as ready bytes: an HTTP library would be slower than the server."""

    async def one_connection(count):
        reader, writer = await asyncio.open_connection("127.0.0.1", httpx.URL(url).port)
        for _ in range(count):
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            assert head.startswith(b"HTTP/1.1 200"), head
            await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
        writer.close()

    async def all_connections(count):
        await asyncio.gather(*(one_connection(count) for _ in range(CONNECTIONS)))

    asyncio.run(all_connections(5))
    seconds = timed(lambda: asyncio.run(all_connections(each)))[0]
    return Figure(CONNECTIONS * each / seconds, tree_megabytes([api]), "/s")
