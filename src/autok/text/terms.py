"""Cut texts of any language into terms, and count them."""

from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

_UNSPACED_LETTERS = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_KATAKANA = r"\p{Katakana}\u30fc"  # with the mark for a long vowel
_SPACED = rf"[\w--[_\p{{Han}}\p{{Hiragana}}{_KATAKANA}{_UNSPACED_LETTERS}]]"
# Japanese changes its script between words, which serves in place of spaces.
_RUN = rf"\p{{Han}}+|{_SPACED}{{2,}}|[{_KATAKANA}]{{2,}}|\p{{Hiragana}}{{2,}}|[{_UNSPACED_LETTERS}]{{2,}}"
_SYLLABIC = r"^[\p{Han}\p{Hangul}]"
_SPLIT_VOWELS = {
    "\u0e4d\u0e32": "\u0e33",
    "\u0ecd\u0eb2": "\u0eb3",
}  # of Thai and Lao, which NFKC takes apart
_SYLLABLES, _LETTERS = 2, 4  # in an n-gram: about the length of a word's root
_STEM = 5  # letters

UNSPACED = rf"^[\p{{Han}}{_UNSPACED_LETTERS}]"


def count_words(texts: pl.Series) -> tuple[Any, list[str]]:
    """A sparse matrix of texts by words, and the words. Scripts without spaces give n-grams instead."""
    return _count(texts, pl.col("run").str.contains(UNSPACED))


def count_ngrams(texts: pl.Series, terms: list[str] | None = None) -> tuple[Any, list[str]]:
    """The same for runs of a few characters, which a word shares with its inflections and compounds."""
    return _count(texts, ~pl.col("run").str.contains(r"^\p{Hiragana}"), terms)


def stems(texts: pl.Series) -> pl.Series:
    """Texts with each word cut short, so that most of its inflections are one."""
    return folded(texts).str.replace_all(rf"({_SPACED}{{{_STEM}}}){_SPACED}+", "$1")


def folded(texts: pl.Series) -> pl.Series:
    """Texts as their terms are spelled."""
    return texts.str.normalize("NFKC").str.replace_many(_SPLIT_VOWELS).str.to_lowercase()


def _count(texts: pl.Series, is_split: pl.Expr, terms: list[str] | None = None) -> tuple[Any, list[str]]:
    """Each distinct run is cut up once, and a product of matrices then gives each text its runs' terms."""
    found = pl.DataFrame({"run": folded(texts).str.extract_all(_RUN)}).with_row_index("text").explode("run")
    found = found.filter(pl.col("run").str.contains(r"\p{L}"))
    runs = found["run"].unique().sort()
    run, size = pl.col("run"), pl.col("size")
    length = run.str.len_chars().cast(pl.Int64)
    wanted = pl.when(~is_split).then(length).when(run.str.contains(_SYLLABIC)).then(_SYLLABLES)
    parts = (
        runs.to_frame()
        .with_row_index("index")
        .with_columns(size=pl.min_horizontal(wanted.otherwise(_LETTERS), length))
        .with_columns(start=pl.int_ranges(0, length - size + 1))
        .explode("start")
        .select("index", term=run.str.slice("start", size))
    )
    terms = parts["term"].unique().sort().to_list() if terms is None else terms
    by_run = _matrix(found["text"], found["run"], len(texts), runs)
    return by_run @ _matrix(
        parts["index"], parts["term"], len(runs), pl.Series(terms, dtype=pl.String)
    ), terms


def _matrix(rows: pl.Series, items: pl.Series, n_rows: int, known: pl.Series) -> Any:
    """How often each row has each of the `known` items."""
    columns = known.to_frame("item").with_row_index("column")
    cells = pl.DataFrame({"row": rows, "item": items}).join(columns, on="item")
    places = cells["row"].to_numpy(), cells["column"].to_numpy()
    return csr_array((np.ones(len(cells), np.float32), places), shape=(n_rows, len(known)))
