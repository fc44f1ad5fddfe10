"""Put what was decided about a table's columns into words."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from autok.errors import InputError
from autok.notes import Note
from autok.numeric.arrays import Mask
from autok.tables.encode.encoder import Encoder
from autok.tables.infer.column import CATEGORICAL, Column
from autok.tables.table import FEW_LISTED, Table, listed, quoted

_NOTES_OF_A_KIND = 10  # the rest share one note, so that a wide table does not bury the other kinds
_ROUTINE = ("category_encoded", "ordered_encoded")  # a survey has one of these for every question


def explain(
    table: Table, encoder: Encoder, columns: Mapping[int, Column], gaps: list[int], usable: Mask
) -> list[Note]:
    """`columns` are those that the spec leaves in, and `gaps` counts each clustered one's missing values."""
    by_code = defaultdict(list)
    for note in _column_notes(table, encoder, columns, gaps):
        by_code[note.code].append(note)
    notes = list(table.notes)
    for code, alike in by_code.items():
        alike = _merged(alike) if code in _ROUTINE else alike
        notes += alike[:_NOTES_OF_A_KIND]
        if rest := [str(note.column) for note in alike[_NOTES_OF_A_KIND:]]:
            notes.append(Note(code=code, message=f"The same goes for {listed(rest)}."))
    if not usable.all():
        places = listed(np.flatnonzero(~usable), FEW_LISTED, table.place)
        message = f"Rows with no value to cluster on have the label -1: {places}."
        notes.append(Note(code="rows_unusable", message=message))
    return notes


def _merged(notes: list[Note]) -> list[Note]:
    """One note for all those that say the same of different columns."""
    same = defaultdict(list)
    for note in notes:
        same[note.message.removeprefix(quoted(note.column))].append(note)
    merged = []
    for first, *others in same.values():
        also = f" The same goes for {listed([note.column for note in others])}." if others else ""
        merged.append(first.model_copy(update={"message": first.message + also}))
    return merged


def _column_notes(
    table: Table, encoder: Encoder, columns: Mapping[int, Column], gaps: list[int]
) -> Iterator[Note]:
    encodings = encoder.encodings
    missing = dict(zip(encoder.positions, gaps, strict=True))
    for position, column in columns.items():
        if position not in encodings:
            name, describes = table.names[position], column.role in CATEGORICAL
            fate = "describes the clusters but does not form them" if describes else "is left out"
            message = f"{quoted(name)} {fate}: {column.reason}."
            yield Note(code=f"{column.role}_column", message=message, column=name)
        elif position == (encoding := encodings[position]).positions[0]:
            yield from encoding.notes(table, [columns[p] for p in encoding.positions], missing[position])


def nothing_to_cluster(table: Table, columns: Mapping[int, Column]) -> InputError:
    reasons = listed(list(columns), FEW_LISTED, lambda p: f"{quoted(table.names[p])} ({columns[p].reason})")
    message = f"no column holds numbers or categories to cluster: {reasons}"
    message += "".join(f". {note.message}" for note in table.notes if note.code == "sheet_chosen")
    return InputError(message, field="data", column=table.names[next(iter(columns))])
