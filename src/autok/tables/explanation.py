"""Put what was decided about a table's columns into words."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from autok.arrays import Mask
from autok.errors import InputError
from autok.notes import Note
from autok.tables.encoder import Encoder
from autok.tables.roles import Column
from autok.tables.table import Table, listed, quoted

_NOTES_OF_A_KIND = 10
_ROWS_NAMED = 5


def explain(
    table: Table,
    columns: list[Column],
    encoder: Encoder,
    allowed: list[int],
    level_counts: Mapping[int, int],
    usable: Mask,
) -> list[Note]:
    """A note for each decision. Past a few of one kind, the rest share a note."""
    by_code = defaultdict(list)
    for note in _column_notes(table, columns, encoder, allowed, level_counts):
        by_code[note.code].append(note)
    notes = []
    for code, alike in by_code.items():
        notes += alike[:_NOTES_OF_A_KIND]
        if rest := [str(note.column) for note in alike[_NOTES_OF_A_KIND:]]:
            notes.append(Note(code=code, message=f"The same goes for {listed(rest)}."))
    if not usable.all():
        rows = np.flatnonzero(~usable)
        places = _some([table.place(row) for row in rows[:_ROWS_NAMED]], len(rows))
        message = f"Rows with no value to cluster on have the label -1: {places}."
        notes.append(Note(code="rows_unusable", message=message))
    return notes


def _column_notes(
    table: Table, columns: list[Column], encoder: Encoder, allowed: list[int], level_counts: Mapping[int, int]
) -> Iterator[Note]:
    fills = dict(zip(encoder.positions, encoder.fills, strict=True))
    for position in allowed:
        column, name = columns[position], table.names[position]
        if position not in fills:
            fate = (
                "describes the clusters but does not form them"
                if column.role == "category"
                else "is left out"
            )
            message = f"{quoted(name)} {fate}: {column.reason}."
            yield Note(code=f"{column.role}_column", message=message, column=name)
        elif position in encoder.levels:
            message = f"{quoted(name)} is clustered as a category, with the weight of one number column."
            if level_counts[position] > (kept := len(encoder.levels[position])):
                message += (
                    f" All but the commonest {kept} of its {level_counts[position]:,} values count as one."
                )
            yield Note(code="category_encoded", message=message, column=name)
        elif column.missing and column.numbers:
            if len(rows := column.numbers.word_rows):
                cells = table.column(position)
                words = [f"{quoted(cells[int(row)])} in {table.place(row)}" for row in rows[:_ROWS_NAMED]]
                message = (
                    f"Text among the numbers of {quoted(name)} counts as missing: {_some(words, len(rows))}."
                )
                yield Note(code="stray_text", message=message, column=name)
            count = f"{column.missing:,} missing value{'s' * (column.missing > 1)}"
            message = f"{quoted(name)} has {count}; its median, {fills[position]:g}, stands in."
            yield Note(code="missing_imputed", message=message, column=name)


def _some(examples: list[str], count: int) -> str:
    return ", ".join(examples) + (f" and {count - len(examples):,} more" if count > len(examples) else "")


def nothing_to_cluster(table: Table, columns: list[Column], allowed: list[int]) -> InputError:
    reasons = [f"{quoted(table.names[p])} ({columns[p].reason})" for p in allowed[:_ROWS_NAMED]]
    message = f"no column holds numbers or categories to cluster: {_some(reasons, len(allowed))}"
    return InputError(message, field="data", column=table.names[allowed[0]])
