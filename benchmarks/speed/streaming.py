"""A table in local Parquet files, clustered into a destination through the real service."""

import os
import shutil
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.speed.measuring import Figure, isolated, measured, peak_megabytes, timed
from benchmarks.speed.setting import TRUE_K
from benchmarks.speed.table import Row
from tests.support import Stack, wait_for

COLUMNS = 8
FILE_ROWS = 2_000_000
WARMING_ROWS = 2_000_000  # enough to be sampled, and for every slot to get parts
MOST_MEGABYTES = 1.5e9 / 2**20
_POLL_SECONDS = 0.25  # between looks at the processes, since one that ends takes its peak with it


def streaming(setting, rows=100_000_000):
    rows, cores = setting.scaled(rows), sorted(os.sched_getaffinity(0))
    work = f"`auto` from and to Parquet, {rows:,} x {COLUMNS}"
    with TemporaryDirectory(dir=setting.scratch) as name:
        folder = Path(name)
        for source, count in (("all", rows), ("tenth", rows // 10), ("warming", min(rows, WARMING_ROWS))):
            isolated(_write, folder / source, count)
        copying = isolated(_copy_with_polars, folder)
        with _service(folder, [cores]) as stack:
            (tenth, tenth_k), (whole, k) = (_cluster(stack, folder, source) for source in ("tenth", "all"))
        holds = k == TRUE_K and whole.megabytes <= MOST_MEGABYTES
        checks = f"K {k} of {TRUE_K}; the peak is the largest process's"
        yield Row(
            work, whole, "polars, copying the files", copying, at_most=2, checks=checks, checks_hold=holds
        )
        peer, holds = f"itself on {rows // 10:,} rows", tenth_k == TRUE_K
        tenth = Figure(tenth.value)  # its peak may be the warm-up's
        yield Row(work, whole, peer, tenth, at_most=11, checks=f"K {tenth_k} there", checks_hold=holds)
        if len(cores) > 1:
            one, two = (_on_single_cores(folder, cores[:count]) for count in (1, 2))
            work, holds = (
                f"{work}, two workers of one core",
                max(one.megabytes, two.megabytes) <= MOST_MEGABYTES,
            )
            yield Row(work, two, "one such worker", one, at_least=1.7, checks_hold=holds)


def _on_single_cores(folder, cores):
    with _service(folder, [[core] for core in cores]) as stack:
        return _cluster(stack, folder, "all")[0]


@contextmanager
def _service(folder, workers):
    """`workers` has the cores of each. A worker inherits them, and has a slot for each."""
    every_core = os.sched_getaffinity(0)
    with (
        TemporaryDirectory(dir=folder) as home,
        Stack(Path(home), workers=0, concurrency=None, data_urls=folder.as_uri()) as stack,
    ):
        for number, cores in enumerate(workers):
            os.sched_setaffinity(0, cores)
            try:
                stack.start(f"worker{number}")
            finally:
                os.sched_setaffinity(0, every_core)
        stack.wait_until_ready()
        wait_for(lambda: stack.http.get("/readyz").json().get("workers") == len(workers))
        _cluster(stack, folder, "warming")
        yield stack


def _cluster(stack, folder, source):
    """The time from the request to the result with the largest peak of any process, and K."""
    destination, peaks, wait = folder / "labelled", [], {"Prefer": f"wait={_POLL_SECONDS}"}

    def run():
        spec = {"source": (folder / source).as_uri(), "destination": destination.as_uri()}
        job = stack.http.post("/jobs", json=spec).raise_for_status().json()
        while not job["finished_at"]:
            job = stack.http.get(f"/jobs/{job['id']}", headers=wait).json()
            peaks.extend(_peaks(stack))
        return job

    os.sync()  # or the files written before would still be going to disk
    seconds, job = timed(run)
    if job["status"] != "succeeded" or not (destination / "_SUCCESS").exists():
        raise RuntimeError(f"the job did not fill its destination: {job['error']}")
    shutil.rmtree(destination)
    return Figure(seconds, max(peaks)), job["result"]["k"]


def _peaks(stack):
    for name in stack.processes:
        root = stack.process(name)
        for process in (root, *root.children(recursive=True)):
            with suppress(FileNotFoundError, ProcessLookupError):
                yield peak_megabytes(process.pid)


def _write(folder, rows):
    """The same Gaussian clusters at every size, a file at a time."""
    import polars as pl

    folder.mkdir()
    centers = np.random.default_rng(0).uniform(-10, 10, (TRUE_K, COLUMNS))
    for number, start in enumerate(range(0, rows, FILE_ROWS)):
        rng, count = np.random.default_rng([rows, number]), min(FILE_ROWS, rows - start)
        points = centers[rng.integers(TRUE_K, size=count)] + rng.standard_normal((count, COLUMNS))
        frame = pl.DataFrame(points, [f"x{column}" for column in range(COLUMNS)], orient="row")
        frame.write_parquet(folder / f"{number:05}.parquet")


def _copy_with_polars(folder):
    import polars as pl

    copy = folder / "copy.parquet"
    pl.scan_parquet(folder / "warming").sink_parquet(copy)
    os.sync()
    figure, _ = measured(lambda: pl.scan_parquet(folder / "all").sink_parquet(copy))
    copy.unlink()
    return figure
