"""`autok cluster`."""

from argparse import Namespace
from pathlib import Path

from autok.errors import InputError
from autok.result import Result
from autok.spec import Spec
from autok_service.cli.files import row_format, source_of, write
from autok_service.cli.progress import progress_bar
from autok_service.cli.spec_flags import stated_fields
from autok_service.cli.streams import check_operands, destination_for, read_unless_streamed, settle_operands
from autok_service.cli.summaries import result_lines
from autok_service.cli.terminal import show, show_json, tell


def cluster(arguments: Namespace) -> None:
    settle_operands(arguments)
    spec = Spec.parse(
        {name: value for name, value in stated_fields(arguments, Spec).items() if value is not None}
    )
    outputs = {"--output": arguments.output, "--report": arguments.report, "--model": arguments.model}
    if arguments.publish is not None and arguments.url is None:
        raise InputError("--publish keeps the model on a service, so it needs --url; --model writes a file")
    previous = _previous_file(spec, arguments)
    check_operands(arguments, [previous] if previous else [], outputs)
    result = (_cluster_here if arguments.url is None else _cluster_on_the_service)(spec, arguments)
    if arguments.json:
        show_json(result)
        return
    written = [str(path) for path in (*outputs.values(), spec.destination) if path]
    hint = "--output FILE writes each row's cluster; --report FILE draws the clusters."
    show([*result_lines(result), "", f"Wrote {', '.join(written)}" if written else hint])


def _previous_file(spec: Spec, arguments: Namespace) -> Path | None:
    """With --url, a `previous` that is no file here is a model's name or a job's id there."""
    if spec.previous is None or (arguments.url is not None and not Path(spec.previous).is_file()):
        return None
    return Path(spec.previous)


def _cluster_here(spec: Spec, arguments: Namespace) -> Result:
    from autok import pipeline
    from autok.model import Model
    from autok.tables import export_rows, read_table
    from autok_service.cli.compiling import compile_notice

    previous = None if spec.previous is None else Model.load(spec.previous)
    table = read_unless_streamed(arguments, lambda file: read_table(file, spec))
    with compile_notice(), progress_bar() as on_progress:
        if table is None:
            from autok.streaming import cluster_source

            with destination_for(arguments) as destination:
                spec = spec.model_copy(update={"source": arguments.source, "destination": destination})
                clustering = cluster_source(spec, on_progress, previous=previous)
        else:
            clustering = pipeline.cluster(table, spec, on_progress, previous=previous)
            labels, distances = (
                (clustering.labels, clustering.distances) if arguments.output else (None, None)
            )
            if labels is not None and distances is not None:
                write(arguments.output, export_rows(table, labels, distances, row_format(arguments.output)))
        if arguments.model:
            write(arguments.model, [clustering.model.model_dump_json().encode()])
        if arguments.report:
            from autok.report.html import render_report

            write(arguments.report, [render_report(clustering.result, clustering.chart_data()).encode()])
    return clustering.result


def _cluster_on_the_service(spec: Spec, arguments: Namespace) -> Result:
    from autok.client import Client
    from autok.client.models import check_model_name

    if arguments.publish is not None:
        check_model_name(arguments.publish)
    if spec.source and arguments.output:
        raise InputError("--output: a service writes the rows of a source to --destination")
    data = None if spec.source else source_of(arguments.file)
    previous = _previous_file(spec, arguments) or spec.previous
    with Client(arguments.url) as client, progress_bar() as on_progress:
        job = client.submit(
            data, previous=previous, **spec.model_dump(exclude_unset=True, exclude={"previous"})
        )
        with job.canceled_if_interrupted():
            result = job.wait(on_progress)
        if arguments.model:
            write(arguments.model, [job.model().model_dump_json().encode()])
        if arguments.output:
            write(arguments.output, [job.rows(row_format(arguments.output))])
        if arguments.report:
            write(arguments.report, [job.report().encode()])
        published = arguments.publish and job.publish(arguments.publish)
    if published:
        tell(f"Published {published.name}, version {published.version}")
    return result
