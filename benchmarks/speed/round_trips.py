"""Whole jobs over HTTP."""

import statistics
from functools import partial

from benchmarks.speed.library import fit_file
from benchmarks.speed.measuring import Figure, isolated, timed, tree_megabytes
from benchmarks.speed.servers import finished
from benchmarks.speed.table import Row
from tests.support import Stack


def small_job(setting):
    repeats = setting.scaled(100)
    content = setting.table_file(150, 4, ".csv").read_bytes()
    with Stack(setting.scratch / "autok") as stack:
        trips = [timed(partial(finished, stack.http, content, seed=seed)) for seed in range(repeats + 3)][3:]
        overhead = statistics.median(seconds - job["result"]["seconds"] for seconds, job in trips)
        ours = Figure(overhead, tree_megabytes(stack.processes.values()))
    fit = Figure(statistics.median(job["result"]["seconds"] for _, job in trips))
    yield Row("a small job by HTTP, less the fit", ours, "its fit", fit, at_most=0.25)


def parquet(setting):
    rows = setting.scaled(1_000_000)
    path = setting.table_file(rows, 16, ".parquet")
    ours, labels = isolated(by_http, path, 5)
    theirs, expected = isolated(fit_file, path, 5)
    same = labels == expected.tolist()
    work, checks = f"Parquet of {rows:,} x 16, POST to labels", "same labels" if same else "labels differ"
    yield Row(work, ours, "the same fit in the library", theirs, at_most=2.5, checks=checks, checks_hold=same)


def by_http(path, repeats):
    content = path.read_bytes()
    return on_a_service(path, repeats, lambda stack: finished(stack.http, content)["result"]["labels"])


def on_a_service(path, repeats, work):
    """Time `work(stack)`. Jobs are deleted between the repeats, so that none gains from an earlier upload."""
    with Stack(path.with_suffix(".service")) as stack:
        trips = []
        for _ in range(repeats):
            trips.append(timed(lambda: work(stack)))
            for job in stack.http.get("/jobs").json()["items"]:
                stack.http.delete(f"/jobs/{job['id']}").raise_for_status()
        seconds = statistics.median(seconds for seconds, _ in trips)
        return Figure(seconds, tree_megabytes(stack.processes.values())), trips[-1][1]


def comparison(setting):
    content = setting.table_file(200, 4, ".csv").read_bytes()
    paper = {
        "scale": "none",
        "refine": False,
        "min_cluster_size": 2,
        "max_evaluations": setting.scaled(100_000),
    }
    figures = []
    for processes in (1, 2):
        with Stack(setting.scratch / str(processes), concurrency=processes) as stack:
            work = partial(
                finished, stack.http, content, "/comparisons", methods="tlbo,acde", runs=8, **paper
            )
            figures.append(Figure(timed(work, 3)[0], tree_megabytes(stack.processes.values())))
    yield Row(
        "a comparison of 16 runs on two worker processes", figures[1], "on one", figures[0], at_least=1.8
    )
