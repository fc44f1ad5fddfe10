"""Texts become the vectors of a sentence model."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, ClassVar, Literal

import numpy as np

from autok.errors import InputError
from autok.notes import Note
from autok.numeric.arrays import Floats, Ints
from autok.tables.encode.embeddings.base import TextEmbedding
from autok.tables.infer.column import Column
from autok.tables.lazy import pl
from autok.tables.table import Table, listed, quoted

_NOTABLE_SHARE = 0.05  # of the texts; fewer that seem foreign are mostly names and slang
# A few texts may share topics in meaning alone, if over this share of their words are in no other text.
_MANY_TEXTS, _VARIED = 200, 0.2


class SentenceEncoding(TextEmbedding, frozen=True):
    """It records its embedder but never chooses one, so that a saved model cannot start a download."""

    longest: ClassVar[int] = 1000  # about the 250 tokens that such models are trained on
    step: ClassVar[int] = 2**17  # about a second on one core

    kind: Literal["sentences"] = "sentences"
    embedder: str
    digest: str  # SHA-256 of its files
    foreign_share: float = 0  # of the training texts, those in a language that it does not know

    def vectors(self, texts: pl.Series) -> Floats:
        from autok.text.embedder import load_embedder

        embedder = load_embedder()
        if (embedder.digest, embedder.width) != (self.digest, self.width):
            raise InputError(
                f"the model needs the text model {quoted(self.embedder)} ({self.digest[:8]}), but this is "
                f"{quoted(embedder.name)} ({embedder.digest[:8]}). "
                "Set AUTOK_TEXT_MODEL to the first, or fit again"
            )
        return embedder.embed(texts.to_list())

    def count_terms(self, table: Table, rows: Ints) -> Any:
        counts = super().count_terms(table, rows)
        used_once = np.count_nonzero(np.bincount(counts.indices) == 1)
        return None if len(rows) < _MANY_TEXTS and used_once > _VARIED * counts.nnz else counts

    def notes(self, table: Table, columns: list[Column], missing: int) -> Iterator[Note]:
        names = [table.names[position] for position in self.positions]
        message = f"The text of {listed(names)} is clustered by its meaning, with the model {self.embedder}."
        yield Note(code="text_embedded", message=message, column=names[0])
        if self.foreign_share >= _NOTABLE_SHARE:
            message = (
                f"About {self.foreign_share:.0%} of the texts are not in English, the model's one language. "
                "They may be grouped by language rather than by topic: cluster them on their own."
            )
            yield Note(code="text_languages_mixed", message=message, column=names[0])
        yield from super().notes(table, columns, missing)
