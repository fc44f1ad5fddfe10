"""Read a table by a previous model's columns, and refuse a spec that says otherwise."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from autok.core.features import Features
from autok.errors import InputError
from autok.model import Model
from autok.monitor import Monitor
from autok.notes import Note
from autok.prediction.notes import word_notes
from autok.prediction.omissions import Omissions
from autok.spec import Spec, StatedRole
from autok.tables import Encoder, Table, prepare
from autok.tables.encode.category import CategoryEncoding
from autok.tables.encode.embeddings.base import TextEmbedding
from autok.tables.encode.encoder import AnyEncoding
from autok.tables.encode.ordered import OrderedEncoding
from autok.tables.infer.categories import count_levels
from autok.tables.lookup import find_columns, find_roles
from autok.tables.table import folded, listed, quoted


def prepare_as_before(
    table: Table, spec: Spec, previous: Model, monitor: Monitor | None
) -> tuple[Encoder, Features]:
    """The features that `previous` has, in its order, wherever their columns now stand."""
    encoder = previous.encoder
    places, fitted = moved_encodings(table, encoder)
    encodings = {places[position]: encoding for position, encoding in encoder.encodings.items()}
    _refuse_other_columns(table, spec, encodings)
    roles = find_roles(table.names, spec.roles) | {p: _reading(each) for p, each in encodings.items()}
    stated = {"columns": list(encodings), "roles": {table.names[p]: role for p, role in roles.items()}}
    try:
        followed, features = prepare(table, spec.model_copy(update=stated), fitted, monitor)
    except InputError as error:
        if error.field == "roles" and error.column in {table.names[p] for p in encodings}:
            raise _no_values(str(error.column)) from None
        raise
    _refuse_lost_values(table, previous, features)
    notes = [*features.notes, *_new_columns(table, spec, encoder), *_new_levels(table, followed, features)]
    return followed, replace(features, notes=notes)


def moved_encodings(table: Table, encoder: Encoder) -> tuple[dict[int, int], list[AnyEncoding]]:
    """Where each of the encoder's positions is in `table`, and its encodings for those places."""
    try:
        places = dict(zip(encoder.positions, encoder.locate(table), strict=True))
    except InputError as error:
        raise InputError(f"previous: {error}", field="previous", column=error.column) from None
    return places, [each.moved(places) for each in encoder.columns]


def _reading(encoding: AnyEncoding) -> StatedRole:
    """How the column is read for an encoding that is already fitted."""
    if isinstance(encoding, TextEmbedding):
        return "text"
    return "number" if encoding.decimal_marks() else "category"


def _role(encoding: AnyEncoding) -> StatedRole:
    return "ordered" if isinstance(encoding, OrderedEncoding) else _reading(encoding)


def _refuse_other_columns(table: Table, spec: Spec, encodings: dict[int, AnyEncoding]) -> None:
    def refusal(field: str, position: int, fact: str) -> InputError:
        name = table.names[position]
        message = f"{field}: the previous model {fact.format(quoted(name))}. Leave out {field}, or previous"
        return InputError(message, field=field, column=name)

    excluded = set(find_columns(table.names, spec.exclude, "exclude"))
    named = set(find_columns(table.names, spec.columns, "columns")) - excluded
    if lost := excluded & encodings.keys():
        raise refusal("exclude", min(lost), "clusters on {}")
    if added := named - encodings.keys():
        raise refusal("columns", min(added), "does not cluster on {}")
    if named and (lost := encodings.keys() - named):
        raise refusal("columns", min(lost), "also clusters on {}")
    for position, role in find_roles(table.names, spec.roles).items():
        if position in encodings and role != _role(encodings[position]):
            raise refusal("roles", position, f"gives {{}} the role {_role(encodings[position])}")
    for position, encoding in encodings.items():
        if spec.missing_codes is False and encoding.kind == "number" and not encoding.is_identity:
            raise refusal("missing_codes", position, "reads some numbers in {} as missing")


def _refuse_lost_values(table: Table, previous: Model, features: Features) -> None:
    """A column that is empty or mostly words would leave the clusters with no place in it."""
    if features.incomplete is None or previous.encoder.embedding:
        return
    encoder, gaps = previous.encoder, np.isnan(features.values).mean(axis=0)
    is_used = np.bincount(encoder.layout.columns, previous.space.factor != 0) > 0
    if len(empty := np.flatnonzero(is_used & (gaps == 1))):
        raise _no_values(features.column_names[empty[0]])
    usual = [each.missing_share for each in previous.reference.histograms] if previous.reference else None
    omissions = Omissions.of(
        encoder, table, 0, np.where(gaps > 0.5, len(features.values) * gaps, 0).astype(int)
    )
    shares = dict(zip(encoder.positions, usual or [0.0] * len(gaps), strict=True))
    list(word_notes(encoder, omissions, shares))  # raises as a prediction would; `prepare` has made the notes


def _no_values(name: str) -> InputError:
    message = f"previous: the previous model clusters on {quoted(name)}, which has no usable value here"
    return InputError(message, field="previous", column=name)


def _new_columns(table: Table, spec: Spec, encoder: Encoder) -> Iterator[Note]:
    known = {folded(name) for name in encoder.names}
    spared = find_columns(table.names, spec.exclude, "exclude")
    spared += find_columns(table.names, None if spec.weight is None else [spec.weight], "weight")
    new = [name for p, name in enumerate(table.names) if folded(name) not in known and p not in spared]
    if new and table.origin.named and encoder.origin.named:
        message = f"Not clustered, as the previous model's table did not have them: {listed(new)}."
        yield Note(code="new_columns", message=message)


def _new_levels(table: Table, encoder: Encoder, features: Features) -> Iterator[Note]:
    for column, (position, encoding) in enumerate(encoder.encodings.items()):
        if not isinstance(encoding, CategoryEncoding) or encoding.n_levels > len(encoding.levels):
            continue  # rare levels counted as one in training too
        if rows := np.count_nonzero(features.values[:, column] == len(encoding.levels)):
            name, counts = table.names[position], count_levels(table.column(position)).counts
            new = sorted(counts.keys() - set(encoding.levels), key=lambda level: (-counts[level], level))
            message = (
                f"{quoted(name)} has values that the previous model does not know, in {rows:,} of the rows: "
                f"{listed(new)}. They count as one value, which differs from all the known ones."
            )
            yield Note(code="new_levels", message=message, column=name)
