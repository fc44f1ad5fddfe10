"""Choose a table's columns and turn them into the matrix that is clustered."""

from typing import TYPE_CHECKING

import numpy as np

from autok.arrays import Floats, Mask
from autok.errors import InputError
from autok.features import Features
from autok.notes import Note
from autok.tables.choice import find_columns
from autok.tables.encoder import Encoder, refuse_doubt
from autok.tables.explanation import explain, nothing_to_cluster
from autok.tables.numbers import read_numbers
from autok.tables.roles import Column, survey
from autok.tables.table import Table, quoted

if TYPE_CHECKING:
    from autok.spec import Options

MOST_INDICATORS = 20


def prepare(table: Table, spec: "Options") -> tuple[Encoder, Features]:
    """The features of `table`, and the encoder that gives the same for any later rows."""
    named = find_columns(table.names, spec.columns, "columns")
    excluded = set(find_columns(table.names, spec.exclude, "exclude"))
    weight = None if spec.weight is None else find_columns(table.names, [spec.weight], "weight")[0]
    allowed = [p for p in named or range(len(table.names)) if p not in excluded and (named or p != weight)]
    if not allowed:
        raise InputError("exclude leaves no column to cluster", field="exclude")
    columns = survey(table, spec.decimal)
    chosen = _check_named(table, columns, allowed) if named else _choose(table, columns, allowed)
    numbers = {position: found for position in chosen if (found := columns[position].numbers)}
    levels, rare = {}, {}
    for position in chosen:
        if position not in numbers or columns[position].role == "category":
            from autok.tables.categories import commonest_levels

            levels[position], rare[position] = commonest_levels(table.column(position), MOST_INDICATORS)
    options = table.origin.options.model_copy(
        update={"decimal": table.origin.options.decimal or spec.decimal}
    )
    encoder = Encoder(
        names=table.names,
        origin=table.origin.model_copy(update={"options": options}),
        positions=chosen,
        fills=[0.0 if p in levels else _median(numbers[p].values) for p in chosen],
        levels=levels,
        decimal_commas=[position for position, found in numbers.items() if found.decimal == ","],
        categories=[p for p, c in enumerate(columns) if p in levels or c.role == "category"],
    )
    values, usable = encoder.assemble(table, chosen, numbers)
    notes: list[Note] = [*table.notes, *explain(table, columns, encoder, allowed, rare, usable)]
    weights = None if weight is None else _weights(table, weight, usable, spec)
    groups = np.array(encoder.groups, np.int32)
    return encoder, Features(values, encoder.feature_names, groups, usable, weights, notes)


def _choose(table: Table, columns: list[Column], allowed: list[int]) -> list[int]:
    # Identical rows are one cluster rather than an error, hence the constants.
    for role in ("number", "sparse", "category", "constant"):
        chosen = [
            p for p in allowed if columns[p].role == role and (role != "constant" or columns[p].numbers)
        ]
        if chosen:
            return allowed if table.origin.matrix else chosen
    raise nothing_to_cluster(table, columns, allowed)


def _check_named(table: Table, columns: list[Column], named: list[int]) -> list[int]:
    for position in named:
        column, name = columns[position], table.names[position]
        if column.role == "empty" or (column.role == "date" and not column.numbers):
            message = f"columns: {quoted(name)} cannot be clustered, because {column.reason}"
            raise InputError(message, field="columns", column=name)
    return named


def _median(values: Floats) -> float:
    present = values[np.isfinite(values)]
    return float(np.median(present, overwrite_input=True)) + 0.0 if len(present) else 0.0


def _weights(table: Table, position: int, usable: Mask, spec: "Options") -> Floats:
    numbers = read_numbers(table, [position], spec.decimal)[position]
    refuse_doubt(table, position, numbers)
    wrong = usable & ~(np.isfinite(numbers.values) & (numbers.values >= 0))
    if wrong.any():
        error = table.refusal(int(wrong.argmax()), position, "a weight must be a number, zero or more")
        error.field = "weight"
        raise error
    weights = numbers.values[usable]
    if not weights.any():
        raise InputError("weight: every weight is zero", field="weight", column=table.names[position])
    return weights
