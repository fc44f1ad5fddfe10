"""One small and one large fit through each interface, beside the library."""

import json

from benchmarks.speed.library import fit_file
from benchmarks.speed.measuring import isolated, run_command
from benchmarks.speed.round_trips import by_http, on_a_service
from benchmarks.speed.table import Row
from tests.support.command import AUTOK


def interfaces(setting):
    for rows, columns, repeats in ((300, 4, 5), (setting.scaled(1_000_000), 16, 3)):
        path = setting.table_file(rows, columns, ".parquet")
        library, expected = isolated(fit_file, path, repeats)
        for interface, fit in {"HTTP": by_http, "the client": _by_client, "the command": _by_command}.items():
            figure, labels = isolated(fit, path, repeats)
            same = labels == expected.tolist()
            work, checks = (
                f"`auto` by {interface}, {rows:,} x {columns}",
                "same labels" if same else "labels differ",
            )
            yield Row(work, figure, "the library", library, checks=checks, checks_hold=same)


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
