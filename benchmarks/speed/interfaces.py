"""A small and a large table of each kind through each interface, beside the library."""

import json

from benchmarks.generated_topics import generate_topics
from benchmarks.speed.library import fit_file
from benchmarks.speed.measuring import isolated, run_command
from benchmarks.speed.round_trips import by_http, on_a_service
from benchmarks.speed.setting import customers
from benchmarks.speed.table import Row
from benchmarks.speed.texts import write_texts
from tests.support.command import AUTOK

REPEATS, TOPICS = 3, 30
SIZES = {"mixed rows": (1000, 500_000), "embeddings": (1000, 50_000), "texts": (500, 5000)}


def interfaces(setting):
    for name, path in _tables(setting):
        library, expected = isolated(fit_file, path, REPEATS)
        for interface, fit in {"HTTP": by_http, "the client": _by_client, "the command": _by_command}.items():
            figure, labels = isolated(fit, path, REPEATS)
            same = labels == expected.tolist()
            work, checks = f"`auto` by {interface}, {name}", "same labels" if same else "labels differ"
            yield Row(work, figure, "the library", library, checks=checks, checks_hold=same)


def _tables(setting):
    for rows, columns in ((300, 4), (setting.scaled(1_000_000), 16)):
        yield f"{rows:,} x {columns} numbers", setting.table_file(rows, columns, ".parquet")
    for kind, sizes in SIZES.items():
        for rows in (sizes[0], max(sizes[0] + 1, setting.scaled(sizes[1]))):
            isolated(_write, kind, rows, path := setting.scratch / f"{kind}-{rows}.parquet")
            yield f"{rows:,} {kind}", path


def _write(kind, rows, path):
    import polars as pl

    if kind == "texts":
        write_texts({path: rows})
        pl.read_csv(path.read_bytes()).write_parquet(path)
    elif kind == "embeddings":
        pl.DataFrame({"embedding": generate_topics(rows, TOPICS, 0)[0]}).write_parquet(path)
    else:
        customers(rows)[0].to_parquet(path)


def _by_client(path, repeats):
    import polars as pl

    from autok import Client

    frame = pl.read_parquet(path)

    def cluster(stack):
        with Client(stack.url) as client:
            return client.cluster(frame).labels

    return on_a_service(path, repeats, cluster)


def _by_command(path, repeats):
    figure, output = run_command([AUTOK, "cluster", path, "--json"], repeats)
    return figure, json.loads(output.splitlines()[-1])["labels"]
