"""`autok predict`."""

import sys
from argparse import Namespace

from autok.prediction.outcome import WARNING_CODES, Prediction
from autok.read_options import ReadOptions
from autok.spec import Spec
from autok.tables import export_rows
from autok_service.cli.compiling import compile_notice
from autok_service.cli.files import check_files, row_format, source_of, write
from autok_service.cli.models import load_model
from autok_service.cli.spec_flags import stated_fields
from autok_service.cli.terminal import show, tell


def predict(arguments: Namespace) -> None:
    options = Spec.parse(stated_fields(arguments, ReadOptions))
    inputs = [arguments.file] if arguments.url else [arguments.model, arguments.file]
    check_files(inputs, {"--output": arguments.output})
    model = load_model(arguments)
    table = model.encoder.read(source_of(arguments.file), options)
    with compile_notice():
        prediction = model.predictor.predict(table)
    for note in prediction.notes:
        tell(f"{'Warning' if note.code in WARNING_CODES else 'Note'}: {note.message}")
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


def _print_as_csv(prediction: Prediction) -> None:
    import polars as pl

    frame = pl.DataFrame({"cluster": prediction.labels, "distance": prediction.distances}, nan_to_null=True)
    sys.stdout.write(frame.write_csv())
