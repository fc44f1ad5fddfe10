"""Encodings that give each row one vector. Such an encoding is the only one of its encoder."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
from pydantic import PositiveInt

from autok.errors import AutokError, LimitError
from autok.monitor import Monitor, Progress
from autok.notes import Note
from autok.numeric.arrays import Floats, Ints
from autok.tables.encode.base import Encoding
from autok.tables.infer.column import Column
from autok.tables.infer.prose import read_texts, text_cells
from autok.tables.lazy import pl
from autok.tables.table import Table, listed

MOST_TEXTS = 1_000_000  # rows; their vectors take about 3 GB
_SHARE_OF_A_RUN = 0.8  # of its time, roughly, for the progress that is shown


class Embedding(Encoding, frozen=True):
    """Its vectors have unit length."""

    width: PositiveInt

    @abstractmethod
    def embed(self, table: Table, sources: list[int], monitor: Monitor) -> Floats:
        """A row of NaN where there is nothing to embed. `sources` says where `positions` are in `table`."""

    @abstractmethod
    def count_terms(self, table: Table, rows: Ints) -> Any:
        """A CSR array of the words or columns that these rows have; None if those say too little."""


class TextEmbedding(Embedding, frozen=True):
    """The cells of a row are read as one text, and equal texts are embedded once."""

    longest: ClassVar[int]  # characters read of each cell
    step: ClassVar[int]  # characters between two reports of progress

    @abstractmethod
    def vectors(self, texts: pl.Series) -> Floats:
        """A text's vector must not depend on the others."""

    def embed(self, table: Table, sources: list[int], monitor: Monitor) -> Floats:
        texts, places = distinct_texts(table, sources, self.longest)
        vectors, by_text = np.empty((len(places), self.width)), np.argsort(places)
        starts = places[by_text].searchsorted(np.arange(len(texts) + 1))  # of each text's rows in `by_text`
        vectors[by_text[: starts[0]]] = np.nan
        read = texts.str.len_chars().to_numpy().cumsum(dtype=np.int64)
        for first, last in pairwise([*np.unique(read // self.step, return_index=True)[1], len(texts)]):
            done = (read[first - 1] if first else 0) / read[-1]
            if monitor.announce(Progress(stage="embedding", fraction=_SHARE_OF_A_RUN * done)):
                raise AutokError(
                    "the run was stopped while it embedded the texts, before it had any clusters"
                )
            rows = by_text[starts[first] : starts[last]]
            vectors[rows] = self.vectors(texts[first:last])[places[rows] - first]
        monitor.begin_search(_SHARE_OF_A_RUN)
        return vectors

    def count_terms(self, table: Table, rows: Ints) -> Any:
        from autok.text.terms import count_words, stems

        return count_words(stems(read_texts(table, self.positions, self.longest).gather(rows)))[0]

    def notes(self, table: Table, columns: list[Column], missing: int) -> Iterator[Note]:
        names = [table.names[position] for position in self.positions]
        if len(names) > 1:
            yield Note(code="texts_joined", message=f"{listed(names)} are read as one text.", column=names[0])
        for position, name in zip(self.positions, names, strict=True):
            if count := int((text_cells(table, position).str.len_chars() > self.longest).sum()):
                rows = "1 row" if count == 1 else f"{count:,} rows"
                message = f"Long texts are cut: in {rows}, only the first {self.longest:,} characters of "
                yield Note(code="text_truncated", message=f"{message}{listed([name])} count.", column=name)


def distinct_texts(table: Table, positions: Sequence[int], longest: int) -> tuple[pl.Series, Ints]:
    """The different texts, and each row's place among them, or -1. Like lengths are together, for batches."""
    if table.n_rows > MOST_TEXTS:
        raise LimitError(f"the table has more rows of text than the limit of {MOST_TEXTS:,}")
    texts = read_texts(table, positions, longest)
    distinct = texts.drop_nulls().unique().sort()
    by_length = np.argsort(distinct.str.len_chars().to_numpy(), kind="stable")
    places = np.append(-1, np.argsort(by_length))[texts.rank("dense").fill_null(0).to_numpy()]
    return distinct.gather(by_length), places
