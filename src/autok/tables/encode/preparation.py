"""Choose a table's columns and turn them into the matrix that is clustered."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import get_args

import numpy as np

from autok.core.features import Features
from autok.errors import InputError
from autok.monitor import Monitor
from autok.notes import Note
from autok.numeric.arrays import Floats, Mask
from autok.spec import Options
from autok.tables.encode.choice import (
    Columns,
    check_named,
    choose_columns,
    choose_texts,
    describing_texts,
    with_reasons,
)
from autok.tables.encode.embeddings.base import TextEmbedding
from autok.tables.encode.embeddings.sparse import SparseEncoding
from autok.tables.encode.embeddings.texts import fit_texts, stand_in_features
from autok.tables.encode.encoder import AnyColumnEncoding, AnyEncoding, Encoder
from autok.tables.encode.explanation import describe_columns, explain
from autok.tables.infer.column import CATEGORICAL, Column
from autok.tables.infer.numbers import Numbers, refuse_ambiguous
from autok.tables.infer.roles import infer_roles
from autok.tables.lookup import find_columns, find_roles
from autok.tables.sparse import SparseTable
from autok.tables.table import Table, quoted


def prepare(
    table: Table, spec: Options, fitted: list[AnyEncoding] | None = None, monitor: Monitor | None = None
) -> tuple[Encoder, Features]:
    """The features of `table`, and the encoder that gives the same for any later rows.

    `fitted` are a previous model's encodings of the spec's columns, to use in place of new ones.
    Embedding texts takes long, and reports to `monitor`. With none, the table is only checked: no text model
    is loaded, and the features of texts are stand-ins.
    """
    if isinstance(table, SparseTable):
        return _prepare_sparse(table, spec, fitted)
    named = find_columns(table.names, spec.columns, "columns")
    excluded = set(find_columns(table.names, spec.exclude, "exclude"))
    weight = None if spec.weight is None else find_columns(table.names, [spec.weight], "weight")[0]
    positions = [p for p in named or range(len(table.names)) if p not in excluded and (named or p != weight)]
    if not positions:
        raise InputError("no column is left to cluster", field="exclude" if excluded else "weight")
    literal = range(len(table.names)) if spec.missing_codes is False else [] if weight is None else [weight]
    columns = infer_roles(table, spec.decimal, find_roles(table.names, spec.roles), literal)
    allowed = {position: columns[position] for position in positions}
    if named:
        check_named(table, allowed)
    if fitted:
        texts = allowed if isinstance(fitted[0], TextEmbedding) else {}
    else:
        texts = choose_texts(table, allowed, named=bool(named))
    chosen = texts or (allowed if named else choose_columns(table, allowed, spec.weighs_categories))
    encodings: list[AnyEncoding]
    if fitted:
        encodings = [each.refreshed(chosen) for each in fitted]
    elif texts:
        encodings = [fit_texts(table, tuple(texts), monitor)]
    else:
        encodings = _fit_encodings(table, chosen)
    decimal = table.origin.options.decimal or spec.decimal
    encoder = _encoder(table.with_decimal(decimal), columns, chosen, encodings)
    if texts and monitor is None:
        features = stand_in_features(table, tuple(texts))
    else:
        numbers = {p: column.numbers for p, column in chosen.items() if column.numbers}
        # Fitted encodings read the numbers again, with their own decimal marks.
        values = encoder.gather(
            table, {p: p for p in encoder.positions}, None if fitted else numbers, monitor
        )
        described = with_reasons(allowed, chosen, by_text=bool(texts))
        features = _features(table, encoder, values, partial(describe_columns, table, encoder, described))
    if weight is not None:
        weights = read_weights(table, weight, columns[weight].numbers, features.usable)
        if not weights.any():
            raise InputError("weight: every weight is zero", field="weight", column=table.names[weight])
        features = replace(features, weights=weights)
    return encoder, features


def _encoder(table: Table, columns: list[Column], chosen: Columns, encodings: list[AnyEncoding]) -> Encoder:
    positions = [position for encoding in encodings for position in encoding.positions]
    texts = positions if isinstance(encodings[0], TextEmbedding) else []
    categories = {position for position, column in enumerate(columns) if column.role in CATEGORICAL}
    categories |= {encoding.positions[0] for encoding in encodings if encoding.n_indicators}
    return Encoder(
        names=table.names,
        origin=table.origin,
        columns=encodings,
        order=[] if positions == list(chosen) else list(chosen),
        categories=sorted(categories.difference(texts)),
        texts=texts or describing_texts(table, columns),
    )


def _prepare_sparse(
    table: SparseTable, spec: Options, fitted: list[AnyEncoding] | None
) -> tuple[Encoder, Features]:
    for field in () if fitted else ("columns", "exclude", "roles", "weight"):
        if getattr(spec, field) is not None:
            raise InputError(f"{field} does not apply to a sparse matrix", field=field)
    encoder = Encoder(names=table.names, origin=table.origin, columns=fitted or [SparseEncoding.fit(table)])
    about_columns = list(encoder.columns[0].notes(table, [], 0))
    return encoder, _features(table, encoder, encoder.gather(table, {0: 0}), lambda gaps: about_columns)


def _features(
    table: Table, encoder: Encoder, values: Floats, describe: Callable[[list[int]], Iterable[Note]]
) -> Features:
    """`describe` gives the notes about columns, from the gaps in each."""
    stated, usable, incomplete = encoder.screen(table, {p: p for p in encoder.positions}, values)
    if not usable.any():
        raise InputError("there is nothing to cluster: every value is missing", field="data")
    gaps = [0] * len(encoder.positions)
    if not encoder.embedding and (incomplete is not None or stated is not values):
        gaps = np.count_nonzero(np.isnan(values), axis=0).tolist()
    about_columns, names = list(describe(gaps)), encoder.feature_names
    embedding = encoder.embedding
    return Features(
        stated,
        encoder.layout,
        names,
        usable,
        incomplete=incomplete,
        notes=explain(table, about_columns, usable),
        column_names=names if embedding else [table.names[p] for p in encoder.positions],
        scales=encoder.scales,
        about_columns=about_columns,
        positions=table.positions,
        sampled_share=table.sampled_share,
        marked_as_vectors=embedding is not None,
        terms=(lambda rows: embedding.count_terms(table, np.flatnonzero(usable)[rows]))
        if embedding
        else None,
    )


def _fit_encodings(table: Table, chosen: Columns) -> list[AnyEncoding]:
    taken: dict[int, AnyEncoding] = {}
    for kind in get_args(AnyColumnEncoding):
        left = {position: column for position, column in chosen.items() if position not in taken}
        taken |= {position: encoding for encoding in kind.fit(table, left) for position in encoding.positions}
    return [taken[position] for position in chosen if taken[position].positions[0] == position]


def read_weights(table: Table, position: int, numbers: Numbers | None, usable: Mask) -> Floats:
    if numbers is None:
        raise InputError(f"weight: {quoted(table.names[position])} does not hold numbers", field="weight")
    refuse_ambiguous(table, position, numbers)
    wrong = usable & ~(np.isfinite(numbers.values) & (numbers.values >= 0))
    if wrong.any():
        row = int(wrong.argmax())
        raise table.cell_error(row, position, "a weight must be a number, zero or more", "weight")
    return numbers.values[usable]
