"""Each cluster's keywords and typical texts, from the rows that it has."""

from typing import NamedTuple

import numpy as np

from autok.core.labelling import Labelling
from autok.numeric.arrays import Ints
from autok.tables import Encoder, Table
from autok.tables.infer.prose import read_texts
from autok.tables.sparse import SparseTable
from autok.tables.table import made_up_name

_KEYWORDS, _TYPICAL_TEXTS = 8, 3  # for each cluster: as many as a reader takes in
_READ_ROWS = 300  # of each cluster; a keyword is in many of them
_READ_CHARACTERS, _SHOWN_CHARACTERS = 2000, 200  # of each text


class Names(NamedTuple):
    keywords: list[list[str]]
    typical_texts: list[list[str]]


def name_topics(table: Table, encoder: Encoder, labelling: Labelling, by_centrality: list[Ints]) -> Names:
    """`by_centrality` has each cluster's different rows, the nearest to its middle first."""
    k, input_rows = labelling.k, np.flatnonzero(labelling.problem.features.usable)
    if not encoder.texts and not isinstance(table, SparseTable):
        return Names([[]] * k, [[]] * k)
    sampled = [rows[:: -(-len(rows) // _READ_ROWS)] for rows in by_centrality]
    rows, labels = input_rows[np.concatenate(sampled)], np.repeat(np.arange(k), list(map(len, sampled)))
    if isinstance(table, SparseTable):
        return Names(_leading_columns(table, rows, labels, k), [[]] * k)

    from autok.profile.topics.words import find_keywords

    texts = read_texts(table, encoder.texts, _READ_CHARACTERS)
    typical = [
        texts.gather(input_rows[own[:_READ_ROWS]])
        .drop_nulls()
        .unique(maintain_order=True)
        .head(_TYPICAL_TEXTS)
        for own in by_centrality
    ]
    keywords = find_keywords(texts.gather(rows).fill_null(""), labels, k, _KEYWORDS)
    return Names(keywords, [[cut(text, _SHOWN_CHARACTERS) for text in own] for own in typical])


def cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1].rstrip() + "…"


def _leading_columns(table: SparseTable, rows: Ints, labels: Ints, k: int) -> list[list[str]]:
    """A sparse matrix's columns are most often words, which its owner can look up by position."""
    from autok.profile.topics.keywords import distinctive_terms

    matrix = table.matrix[rows]
    used = np.unique(matrix.indices)
    found = distinctive_terms(matrix[:, used], labels, k)
    return [list(map(made_up_name, used[terms[:_KEYWORDS]].tolist())) for terms in found]
