"""Choose a table's columns and turn them into the matrix that is clustered."""

from typing import get_args

import numpy as np

from autok.core.features import Features
from autok.errors import InputError
from autok.monitor import Monitor
from autok.numeric.arrays import Floats, Mask
from autok.spec import Options
from autok.tables.encode.encoder import AnyEncoding, Encoder
from autok.tables.encode.explanation import describe_columns, explain, nothing_to_cluster
from autok.tables.infer.column import CATEGORICAL, Column
from autok.tables.infer.numbers import Numbers, refuse_ambiguous
from autok.tables.infer.roles import infer_roles
from autok.tables.lookup import find_columns, find_roles
from autok.tables.table import Table, quoted


def prepare(
    table: Table, spec: Options, fitted: list[AnyEncoding] | None = None, monitor: Monitor | None = None
) -> tuple[Encoder, Features]:
    """The features of `table`, and the encoder that gives the same for any later rows.

    `fitted` are a previous model's encodings of the spec's columns, to use in place of new ones.
    An encoding that takes long reports to `monitor`.
    """
    named = find_columns(table.names, spec.columns, "columns")
    excluded = set(find_columns(table.names, spec.exclude, "exclude"))
    weight = None if spec.weight is None else find_columns(table.names, [spec.weight], "weight")[0]
    positions = [p for p in named or range(len(table.names)) if p not in excluded and (named or p != weight)]
    if not positions:
        raise InputError("no column is left to cluster", field="exclude" if excluded else "weight")
    literal = range(len(table.names)) if spec.missing_codes is False else [] if weight is None else [weight]
    columns = infer_roles(table, spec.decimal, find_roles(table.names, spec.roles), literal)
    allowed = {position: columns[position] for position in positions}
    chosen = _check_named(table, allowed) if named else _choose(table, allowed, spec.weighs_categories)
    encodings = [each.refreshed(chosen) for each in fitted] if fitted else _fit_encodings(table, chosen)
    clustered = {encoding.positions[0] for encoding in encodings if encoding.n_indicators}
    encoder = Encoder(
        names=table.names,
        origin=table.with_decimal(table.origin.options.decimal or spec.decimal).origin,
        columns=encodings,
        order=[]
        if [p for encoding in encodings for p in encoding.positions] == list(chosen)
        else list(chosen),
        categories=[p for p, column in enumerate(columns) if p in clustered or column.role in CATEGORICAL],
    )
    sources = {position: position for position in encoder.positions}
    numbers = {p: column.numbers for p, column in chosen.items() if column.numbers}
    values = encoder.gather(table, sources, None if fitted else numbers)  # then with their decimal marks
    stated, usable, incomplete = encoder.screen(table, sources, values)
    is_complete = incomplete is None and stated is values
    gaps = [0] * len(sources) if is_complete else np.count_nonzero(np.isnan(values), axis=0).tolist()
    if not usable.any():
        raise InputError("there is nothing to cluster: every value is missing", field="data")
    about_columns = list(describe_columns(table, encoder, allowed, gaps))
    weights = None if weight is None else _weights(table, weight, columns[weight].numbers, usable)
    return encoder, Features(
        stated,
        encoder.layout,
        encoder.feature_names,
        usable,
        weights,
        incomplete,
        explain(table, about_columns, usable),
        [table.names[p] for p in encoder.positions],
        encoder.scales,
        about_columns=about_columns,
    )


def _choose(table: Table, columns: dict[int, Column], with_categories: bool) -> dict[int, Column]:
    # Constants come last, so that a table of identical rows is one cluster rather than an error.
    first = ("number", *CATEGORICAL) if with_categories else ("number",)
    for roles in (first, ("sparse",), CATEGORICAL, ("constant",)):
        if chosen := {
            p: c for p, c in columns.items() if c.role in roles and (c.role != "constant" or c.numbers)
        }:
            return chosen
    raise nothing_to_cluster(table, columns)


def _check_named(table: Table, columns: dict[int, Column]) -> dict[int, Column]:
    for position, column in columns.items():
        is_left_out = column.is_stated and column.role not in ("number", *CATEGORICAL)
        if is_left_out or (column.role == "date" and not column.numbers):
            message = f"columns: {quoted(table.names[position])} cannot be clustered, because {column.reason}"
            raise InputError(message, field="columns", column=table.names[position])
    if all(column.role == "empty" for column in columns.values()):
        raise nothing_to_cluster(table, columns)
    return columns


def _fit_encodings(table: Table, chosen: dict[int, Column]) -> list[AnyEncoding]:
    taken: dict[int, AnyEncoding] = {}
    for kind in get_args(AnyEncoding):
        left = {position: column for position, column in chosen.items() if position not in taken}
        taken |= {position: encoding for encoding in kind.fit(table, left) for position in encoding.positions}
    return [taken[position] for position in chosen if taken[position].positions[0] == position]


def _weights(table: Table, position: int, numbers: Numbers | None, usable: Mask) -> Floats:
    if numbers is None:
        raise InputError(f"weight: {quoted(table.names[position])} does not hold numbers", field="weight")
    refuse_ambiguous(table, position, numbers)
    wrong = usable & ~(np.isfinite(numbers.values) & (numbers.values >= 0))
    if wrong.any():
        row = int(wrong.argmax())
        raise table.cell_error(row, position, "a weight must be a number, zero or more", "weight")
    weights = numbers.values[usable]
    if not weights.any():
        raise InputError("weight: every weight is zero", field="weight", column=table.names[position])
    return weights
