"""Tell categories, dates, ids and free text apart."""

from __future__ import annotations

import re

from autok.tables.infer.categories import count_levels
from autok.tables.infer.identifiers import DISTINCT_SHARE, Inference
from autok.tables.infer.names import ID, words_of
from autok.tables.lazy import pl

DATES = Inference("date", "it holds dates or times")

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = re.compile(
    r"(?i)(?:[a-z]{3,9},? )?"
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|(?:19|20)\d\d[-/][01]\d|\d\d?([-/.]) ?\d\d?\1 ?\d{2,4}"
    r"|\d\d?:\d\d(?::\d\d)?"
    rf"|\d\d?\.?[- ]{_MONTH}(?:[- ,]+\d{{2,4}})?|{_MONTH}[- ]\d{{1,4}}(?:,? \d{{4}})?)"
    r"(?:[ T,.+Z].{0,40})?"
)
_CODE = re.compile(r"(?=\D*\d)\S+|[\d ()+./-]+")
_DATE_SHARE = 0.8  # of a date column's cells; the rest may be words such as "never"
_MOST_LEVELS = 1000  # more are names or remarks, even if they repeat
_LEVELS_OF_A_SHORT_TABLE = 10  # fewer make a category if any repeats, as a few rows cannot repeat them all


def is_declared_text(cells: pl.Series) -> bool:
    """Whether the column's type says that it is no measurement, even if it could be read as one."""
    return isinstance(cells.dtype, pl.Boolean | pl.Categorical | pl.Enum)


def infer_text_role(name: str, cells: pl.Series) -> tuple[Inference, int]:
    """What a column of words is, and how many of its cells are missing."""
    counts, distinct, missing = count_levels(cells)
    present = len(cells) - missing
    if distinct == 1:
        return Inference("constant", "it has one value throughout"), missing
    if (
        sum(count for level, count in counts.items() if _DATE.fullmatch(level))
        >= _DATE_SHARE * counts.total()
    ):
        return DATES, missing
    if ID.fullmatch(words_of(name)):
        return Inference("id", "its name says that it is an id"), missing
    repeats = distinct <= present / 2 or is_declared_text(cells)
    if (repeats and distinct <= _MOST_LEVELS) or distinct < min(present, _LEVELS_OF_A_SHORT_TABLE):
        return Inference("category", f"it has {distinct:,} different values"), missing
    if distinct >= DISTINCT_SHARE * present and all(map(_CODE.fullmatch, counts)):
        return Inference("id", "nearly every row has its own code"), missing
    return Inference("text", "it holds free text"), missing
