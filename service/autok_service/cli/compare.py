"""`autok compare`."""

from argparse import Namespace
from itertools import count
from pathlib import Path

from autok import comparison
from autok.comparison import Comparison, ComparisonSpec
from autok.monitor import Progress
from autok_service.cli.files import check_files, source_of, write
from autok_service.cli.progress import progress_bar
from autok_service.cli.spec_flags import stated_fields
from autok_service.cli.summaries import comparison_lines
from autok_service.cli.terminal import show, show_json


def compare(arguments: Namespace) -> None:
    spec = ComparisonSpec.parse(stated_fields(arguments, ComparisonSpec))
    check_files([arguments.file], {"--report": arguments.report})
    source = source_of(arguments.file)
    outcome = (
        _compare_here(source, spec) if arguments.url is None else _compare_at(arguments.url, source, spec)
    )
    if arguments.report:
        from autok.report.html import render_comparison

        write(arguments.report, [render_comparison(outcome).encode()])
    if arguments.json:
        show_json(outcome)
    else:
        show(comparison_lines(outcome))


def _compare_here(source: Path | bytes, spec: ComparisonSpec) -> Comparison:
    from autok.tables import read_table
    from autok_service.cli.compiling import compile_notice

    table, finished = read_table(source, spec), count(1)
    with compile_notice(), progress_bar() as on_progress:

        def on_run(*_: object) -> None:
            if on_progress:
                on_progress(Progress(stage="comparing", fraction=next(finished) / spec.total_runs))

        return comparison.compare(table, on_run=on_run, **spec.model_dump(exclude_unset=True))


def _compare_at(url: str, source: Path | bytes, spec: ComparisonSpec) -> Comparison:
    from autok.client import Client

    with Client(url) as client, progress_bar() as on_progress:
        return client.compare(source, on_progress=on_progress, **spec.model_dump(exclude_unset=True))
