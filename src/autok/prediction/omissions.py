"""What some rows lack. The counts of a table's batches add up to those of the whole."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from autok.numeric.arrays import Ints
from autok.tables import Encoder, Table
from autok.tables.infer.numbers import read_numbers
from autok.tables.table import FEW_LISTED, quoted


@dataclass(frozen=True)
class StrayWords:
    """Those in one column of numbers."""

    count: int = 0
    unstated: int = 0  # the cells with no number: these and the gaps
    examples: tuple[str, ...] = ()  # the first few, each with its place
    first: int = 0  # the position of the first

    def __add__(self, later: Self) -> Self:
        examples, first = (self.examples + later.examples)[:FEW_LISTED], (self if self.count else later).first
        return type(self)(self.count + later.count, self.unstated + later.unstated, examples, first)


@dataclass(frozen=True)
class Omissions:
    """Columns go by their positions in the training table."""

    n_rows: int
    unusable: int
    gaps: dict[int, int]  # in the usable rows, for the columns that have any
    words: dict[int, StrayWords]

    @classmethod
    def of(cls, encoder: Encoder, table: Table, unusable: int, gaps: Ints) -> Self:
        """`gaps` has a count for each column of the values."""
        if encoder.embedding:
            return cls(table.n_rows, unusable, {}, {})
        counted = {encoder.positions[column]: int(gaps[column]) for column in gaps.nonzero()[0]}
        # Fills, of format version 1, hide the gaps.
        suspects = encoder.positions if unusable or encoder.fills else counted
        return cls(table.n_rows, unusable, counted, dict(_find_words(encoder, table, suspects)))

    def __add__(self, later: Self) -> Self:
        words = {
            position: self.words.get(position, StrayWords()) + later.words.get(position, StrayWords())
            for position in sorted(self.words | later.words)
        }
        gaps = dict(Counter(self.gaps) + Counter(later.gaps))
        return type(self)(self.n_rows + later.n_rows, self.unusable + later.unusable, gaps, words)


def _find_words(encoder: Encoder, table: Table, positions: Iterable[int]) -> Iterator[tuple[int, StrayWords]]:
    if not positions:
        return
    numeric = {position for encoding in encoder.columns for position in encoding.decimal_marks()}
    sources = dict(zip(encoder.positions, encoder.locate(table), strict=True))
    for position in (position for position in positions if position in numeric):
        numbers = read_numbers(table, [source := sources[position]])[source]
        rows, unstated = numbers.word_rows[:FEW_LISTED].tolist(), np.count_nonzero(np.isnan(numbers.values))
        examples = tuple(f"{quoted(table.column(source)[row])} in {table.place(row)}" for row in rows)
        first = table.position(rows[0]) if rows else 0
        yield position, StrayWords(len(numbers.word_rows), int(unstated), examples, first)
