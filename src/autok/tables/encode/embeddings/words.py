"""Texts in a language that the sentence model does not know become vectors of their own words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar, Literal, Self

from pydantic import model_validator

from autok.errors import InputError
from autok.notes import Note
from autok.numeric.arrays import Floats
from autok.tables.encode.embeddings.base import TextEmbedding
from autok.tables.encode.embeddings.reduction import Reduction, shared_columns
from autok.tables.infer.column import Column
from autok.tables.lazy import pl
from autok.tables.table import Table, listed


class WordEncoding(TextEmbedding, frozen=True):
    """TF-IDF of the words' n-grams, reduced by SVD. A text that has none of `terms` has no vector."""

    longest: ClassVar[int] = 10_000  # several pages, by which a text has shown its topic
    step: ClassVar[int] = 2**21

    kind: Literal["words"] = "words"
    terms: list[str]
    reduction: Reduction

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (len(self.terms), self.width) != (self.reduction.n_columns, self.reduction.width):
            raise ValueError("the reduction must have a row for each term")
        return self

    @classmethod
    def fit(cls, positions: tuple[int, ...], texts: pl.Series) -> Self:
        from autok.text.terms import count_ngrams

        counts, terms = count_ngrams(texts)
        if not len(shared := shared_columns(counts)):
            raise InputError("there is nothing to cluster: no two texts have a word in common", field="data")
        reduction = Reduction.fit(counts[:, shared], of_counts=True)
        kept = [terms[term] for term in shared]
        return cls(positions=positions, width=reduction.width, terms=kept, reduction=reduction)

    def vectors(self, texts: pl.Series) -> Floats:
        from autok.text.terms import count_ngrams

        return self.reduction.apply(count_ngrams(texts, self.terms)[0])

    def notes(self, table: Table, columns: list[Column], missing: int) -> Iterator[Note]:
        names = [table.names[position] for position in self.positions]
        message = (
            f"Much of the text of {listed(names)} is not in English, the language of the text model. "
            "It is clustered by its own words (TF-IDF and SVD), so texts that say the same in other words "
            "may be apart."
        )
        yield Note(code="text_by_words", message=message, column=names[0])
        yield from super().notes(table, columns, missing)
