"""Put what was decided about a table's columns into words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from autok.errors import InputError
from autok.notes import Note
from autok.numeric.arrays import Mask
from autok.tables.encode.encoder import Encoder
from autok.tables.infer.column import CATEGORICAL, Column
from autok.tables.table import FEW_LISTED, Table, listed, quoted

_NOTES_OF_A_KIND = 10  # the rest share one note, so that a wide table does not bury the other kinds
_ROUTINE = ("category_encoded", "ordered_encoded")  # a survey has one of these for every question


def explain(table: Table, about_columns: Iterable[Note], usable: Mask) -> list[Note]:
    """The table's own notes, those `about_columns` in brief, and one for the rows that are not `usable`."""
    by_code = defaultdict(list)
    for note in about_columns:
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


def describe_columns(
    table: Table, encoder: Encoder, columns: Mapping[int, Column], gaps: list[int]
) -> Iterator[Note]:
    """`columns` are those that the spec leaves in, and `gaps` counts each clustered one's missing values."""
    encodings = encoder.encodings
    missing = dict(zip(encoder.positions, gaps, strict=True))
    for position, column in columns.items():
        if position in encoder.texts and position not in encodings and column.role == "text":
            name = table.names[position]
            message = (
                f"{quoted(name)} does not form the clusters: it holds free text. To use it, set columns."
            )
            yield Note(code="text_column", message=message, column=name)
        elif position not in encodings:
            yield not_clustered(table.names[position], column.role, column.reason)
        elif position == (encoding := encodings[position]).positions[0]:
            yield from encoding.notes(table, [columns[p] for p in encoding.positions], missing[position])


def not_clustered(name: str, role: str, reason: str) -> Note:
    fate = "describes the clusters but does not form them" if role in CATEGORICAL else "is left out"
    return Note(code=f"{role}_column", message=f"{quoted(name)} {fate}: {reason}.", column=name)


def nothing_to_cluster(table: Table, columns: Mapping[int, Column]) -> InputError:
    reasons = listed(list(columns), FEW_LISTED, lambda p: f"{quoted(table.names[p])} ({columns[p].reason})")
    message = f"no column holds numbers, categories or text to cluster: {reasons}"
    message += "".join(f". {note.message}" for note in table.notes if note.code == "sheet_chosen")
    return InputError(message, field="data", column=table.names[next(iter(columns))])
