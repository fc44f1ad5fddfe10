"""Choose a table's columns and turn them into the matrix that is clustered."""

from typing import TYPE_CHECKING

import numpy as np

from autok.core.features import Features
from autok.errors import InputError
from autok.numeric.arrays import Floats, Mask
from autok.tables.choice import find_columns
from autok.tables.encode.encoder import Encoder
from autok.tables.encode.explanation import Decisions, explain, nothing_to_cluster
from autok.tables.encode.matrix import Filled, complete_columns, medians
from autok.tables.infer.numbers import Numbers, refuse_doubt
from autok.tables.infer.roles import Column, survey
from autok.tables.table import Table, quoted

if TYPE_CHECKING:
    from autok.spec import Options

_MOST_INDICATORS = 50  # for one category
_INDICATOR_CELLS = 2**26  # for all of them together


def prepare(table: Table, spec: "Options") -> tuple[Encoder, Features]:
    """The features of `table`, and the encoder that gives the same for any later rows."""
    named = find_columns(table.names, spec.columns, "columns")
    excluded = set(find_columns(table.names, spec.exclude, "exclude"))
    weight = None if spec.weight is None else find_columns(table.names, [spec.weight], "weight")[0]
    allowed = [p for p in named or range(len(table.names)) if p not in excluded and (named or p != weight)]
    if not allowed:
        raise InputError("no column is left to cluster", field="exclude" if excluded else "weight")
    columns = survey(table, spec.decimal)
    chosen = _check_named(table, columns, allowed) if named else _choose(table, columns, allowed)
    numbers = {position: found for position in chosen if (found := columns[position].numbers)}
    levels, level_counts = _levels(table, [position for position in chosen if position not in numbers])
    options = table.origin.options.model_copy(
        update={"decimal": table.origin.options.decimal or spec.decimal}
    )
    encoder = Encoder(
        names=table.names,
        origin=table.origin.model_copy(update={"options": options}),
        positions=chosen,
        levels=levels,
        decimal_commas=[position for position, found in numbers.items() if found.decimal == ","],
        categories=[
            p
            for p, column in enumerate(columns)
            if p in levels or (column.role == "category" and p not in numbers)
        ],
    )
    values = encoder.gather(table, chosen, numbers)
    groups = np.array(
        [position if position in levels else -1 for position in encoder.feature_positions], np.int32
    )
    complete = complete_columns(values)
    encoder = encoder.model_copy(
        update={"fills": np.where(groups < 0, medians(values, complete), 0).tolist()}
    )
    filled, gaps = Filled(values, np.ones(len(values), np.bool_), None), np.zeros(len(groups), np.int64)
    if not complete.all():
        filled, gaps = encoder.complete(table, chosen, values), np.count_nonzero(np.isnan(values), axis=0)
    if not filled.usable.any():
        raise InputError("there is nothing to cluster: every value is missing", field="data")
    notes = [
        *table.notes,
        *explain(table, encoder, Decisions(columns, allowed, level_counts, gaps, filled.usable)),
    ]
    weights = None if weight is None else _weights(table, weight, columns[weight].numbers, filled.usable)
    names, fills = encoder.feature_names, np.array(encoder.fills)
    return encoder, Features(
        names=names, groups=groups, weights=weights, fills=fills, notes=notes, **filled._asdict()
    )


def _choose(table: Table, columns: list[Column], allowed: list[int]) -> list[int]:
    # Identical rows are one cluster rather than an error, hence the constants.
    for role in ("number", "sparse", "category", "constant"):
        if chosen := [
            p for p in allowed if columns[p].role == role and (role != "constant" or columns[p].numbers)
        ]:
            return chosen
    raise nothing_to_cluster(table, columns, allowed)


def _check_named(table: Table, columns: list[Column], named: list[int]) -> list[int]:
    for position in named:
        column, name = columns[position], table.names[position]
        if column.role == "date" and not column.numbers:
            message = f"columns: {quoted(name)} cannot be clustered, because {column.reason}"
            raise InputError(message, field="columns", column=name)
    if all(columns[position].role == "empty" for position in named):
        raise nothing_to_cluster(table, columns, named)
    return named


def _levels(table: Table, positions: list[int]) -> tuple[dict[int, list[str]], dict[int, int]]:
    """The levels of each category that get a column of their own, and how many levels it has in all."""
    if not positions:
        return {}, {}
    from autok.tables.infer.categories import count_levels

    most = int(np.clip(_INDICATOR_CELLS // (table.n_rows * len(positions)), 2, _MOST_INDICATORS))
    counts = {position: count_levels(table.column(position)) for position in positions}
    return {p: found.commonest(most) for p, found in counts.items()}, {
        p: found.distinct for p, found in counts.items()
    }


def _weights(table: Table, position: int, numbers: Numbers | None, usable: Mask) -> Floats:
    if numbers is None:
        raise InputError(f"weight: {quoted(table.names[position])} does not hold numbers", field="weight")
    refuse_doubt(table, position, numbers)
    wrong = usable & ~(np.isfinite(numbers.values) & (numbers.values >= 0))
    if wrong.any():
        raise table.refusal(
            int(wrong.argmax()), position, "a weight must be a number, zero or more", "weight"
        )
    weights = numbers.values[usable]
    if not weights.any():
        raise InputError("weight: every weight is zero", field="weight", column=table.names[position])
    return weights
