"""`autok predict`."""

import sys
from argparse import Namespace

from autok.errors import InputError
from autok.model import Model
from autok.notes import Note
from autok.prediction.outcome import WARNING_CODES, Prediction
from autok.read_options import ReadOptions
from autok.spec import Spec
from autok.tables import export_rows
from autok_service.cli.compiling import compile_notice
from autok_service.cli.files import row_format, write
from autok_service.cli.models import load_model
from autok_service.cli.progress import progress_bar
from autok_service.cli.spec_flags import stated_fields
from autok_service.cli.streams import check_operands, destination_for, read_unless_streamed, settle_operands
from autok_service.cli.terminal import show, show_json, tell


def predict(arguments: Namespace) -> None:
    settle_operands(arguments)
    options = Spec.parse(stated_fields(arguments, ReadOptions))
    check_operands(arguments, [] if arguments.url else [arguments.model], {"--output": arguments.output})
    model = load_model(arguments)
    table = read_unless_streamed(arguments, lambda file: model.encoder.read(file, options))
    if table is None:
        _score(model, options, arguments)
        return
    with compile_notice():
        prediction = model.predictor.predict(table)
    _tell(prediction.notes)
    if arguments.output:
        format = row_format(arguments.output)
        rows = export_rows(table, prediction.labels, prediction.distances, format, prediction.confidence)
        write(arguments.output, rows)
    if arguments.json:
        sys.stdout.buffer.write(prediction.to_json() + b"\n")
    elif arguments.output:
        show([f"Wrote {arguments.output}"])
    else:
        _print_as_csv(prediction)


def _score(model: Model, options: Spec, arguments: Namespace) -> None:
    from autok.streaming import score_source

    if arguments.json and not (arguments.output or arguments.destination):
        raise InputError(
            "--json: a table that is read in parts needs --output or --destination for its labels"
        )
    with destination_for(arguments, prints=True) as destination, compile_notice(), progress_bar() as bar:
        spec = options.model_copy(update={"source": arguments.source, "destination": destination})
        scoring = score_source(model, spec, bar)
    _tell(scoring.notes)
    if arguments.json:
        show_json(scoring)
    elif written := arguments.output or arguments.destination:
        show([f"Wrote {written}"])


def _tell(notes: list[Note]) -> None:
    for note in notes:
        tell(f"{'Warning' if note.code in WARNING_CODES else 'Note'}: {note.message}")


def _print_as_csv(prediction: Prediction) -> None:
    import polars as pl

    frame = pl.DataFrame({"cluster": prediction.labels, "distance": prediction.distances}, nan_to_null=True)
    sys.stdout.write(frame.write_csv())
