"""Put what was decided about a table's columns into words."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from autok.errors import InputError
from autok.notes import Note
from autok.numeric.arrays import Ints, Mask
from autok.tables.encode.encoder import Encoder
from autok.tables.infer.roles import Column
from autok.tables.table import Table, listed, quoted

_NOTES_OF_A_KIND = 10
_ROWS_NAMED = 5


class Decisions(NamedTuple):
    """What `prepare` found, beyond what the encoder keeps."""

    columns: list[Column]
    allowed: list[int]  # the columns that the spec leaves in
    level_counts: Mapping[int, int]  # of the clustered categories
    gaps: Ints  # in each column of the matrix
    usable: Mask


def explain(table: Table, encoder: Encoder, decisions: Decisions) -> list[Note]:
    """A note for each decision. Past a few of one kind, the rest share a note."""
    by_code = defaultdict(list)
    for note in _column_notes(table, encoder, decisions):
        by_code[note.code].append(note)
    notes = []
    for code, alike in by_code.items():
        notes += alike[:_NOTES_OF_A_KIND]
        if rest := [str(note.column) for note in alike[_NOTES_OF_A_KIND:]]:
            notes.append(Note(code=code, message=f"The same goes for {listed(rest)}."))
    if not decisions.usable.all():
        rows = np.flatnonzero(~decisions.usable)
        places = _some([table.place(row) for row in rows[:_ROWS_NAMED]], len(rows))
        message = f"Rows with no value to cluster on have the label -1: {places}."
        notes.append(Note(code="rows_unusable", message=message))
    return notes


def _column_notes(table: Table, encoder: Encoder, decisions: Decisions) -> Iterator[Note]:
    columns, allowed, level_counts, gaps, _ = decisions
    features = {position: feature for feature, position in enumerate(encoder.feature_positions)}
    for position in allowed:
        column, name = columns[position], table.names[position]
        if position not in features:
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
        elif (missing := gaps[features[position]]) and column.numbers:
            if len(rows := column.numbers.word_rows):
                cells = table.column(position)
                words = [f"{quoted(cells[int(row)])} in {table.place(row)}" for row in rows[:_ROWS_NAMED]]
                message = (
                    f"Text among the numbers of {quoted(name)} counts as missing: {_some(words, len(rows))}."
                )
                yield Note(code="stray_text", message=message, column=name)
            count = f"{missing:,} missing value{'s' * int(missing > 1)}"
            message = (
                f"{quoted(name)} has {count}; its median, {encoder.fills[features[position]]:g}, stands in."
            )
            yield Note(code="missing_imputed", message=message, column=name)


def _some(examples: list[str], count: int) -> str:
    return ", ".join(examples) + (f" and {count - len(examples):,} more" if count > len(examples) else "")


def nothing_to_cluster(table: Table, columns: list[Column], allowed: list[int]) -> InputError:
    reasons = [f"{quoted(table.names[p])} ({columns[p].reason})" for p in allowed[:_ROWS_NAMED]]
    message = f"no column holds numbers or categories to cluster: {_some(reasons, len(allowed))}"
    message += "".join(f". {note.message}" for note in table.notes if note.code == "sheet_chosen")
    return InputError(message, field="data", column=table.names[allowed[0]])
