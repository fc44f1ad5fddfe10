"""Choose how a table's texts become vectors."""

from __future__ import annotations

from contextlib import suppress

from autok.core.features import Features
from autok.errors import InputError
from autok.monitor import Monitor, Progress
from autok.preprocess.layout import Layout
from autok.tables.encode.embeddings.base import distinct_texts
from autok.tables.encode.embeddings.sentences import SentenceEncoding
from autok.tables.encode.embeddings.words import WordEncoding
from autok.tables.lazy import pl
from autok.tables.table import Table

_MOST_FOREIGN = 0.2  # of the texts; the model would put them in one heap, which words alone do not
_LANGUAGE_SAMPLE = 300  # tells that share to a few percent
_FITTED_TEXTS = 100_000  # enough to learn the terms of a thousand topics


def fit_texts(
    table: Table, positions: tuple[int, ...], monitor: Monitor | None
) -> SentenceEncoding | WordEncoding:
    """Without a monitor, the table is only being checked, and the encoding is a stand-in."""
    if monitor is None:
        return SentenceEncoding(positions=positions, width=1, embedder="", digest="")

    from autok.text.language import foreign_share

    texts = distinct_texts(table, positions, WordEncoding.longest)[0]
    if texts.is_empty():
        raise _all_empty()
    share = foreign_share(_sample(texts, _LANGUAGE_SAMPLE).to_list())
    if share > _MOST_FOREIGN and not _has_multilingual_model():
        return WordEncoding.fit(positions, _sample(texts, _FITTED_TEXTS))

    from autok.text.embedder import load_embedder

    monitor.announce(Progress(stage="fetching the text model", fraction=0))
    embedder = load_embedder()
    return SentenceEncoding(
        positions=positions,
        width=embedder.width,
        embedder=embedder.name,
        digest=embedder.digest,
        foreign_share=0 if embedder.is_multilingual else round(share, 2),
    )


def stand_in_features(table: Table, positions: tuple[int, ...]) -> Features:
    """One column that only tells the texts apart, which is all that checking a spec needs."""
    places = distinct_texts(table, positions, SentenceEncoding.longest)[1]
    if not (usable := places >= 0).any():
        raise _all_empty()
    return Features(places[usable, None].astype(float), Layout((0,)), [table.names[positions[0]]], usable)


def _all_empty() -> InputError:
    return InputError("there is nothing to cluster: every text is empty", field="data")


def _sample(texts: pl.Series, size: int) -> pl.Series:
    return texts.gather_every(-(-len(texts) // size))


def _has_multilingual_model() -> bool:
    """The default model is not fetched to find out, and such texts do without one that cannot be had."""
    from autok.text.model_files import DEFAULT_MODEL, configured_model

    if configured_model() != DEFAULT_MODEL:
        from autok.text.embedder import load_embedder

        with suppress(InputError):
            return load_embedder().is_multilingual
    return False
