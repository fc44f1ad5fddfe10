"""Tell categories, dates, ids and free text apart."""

import re

import polars as pl

from autok.tables.infer.categories import count_levels
from autok.tables.infer.identifiers import Verdict
from autok.tables.infer.names import ID, words_of

DATES = Verdict("date", "it holds dates or times")

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = re.compile(
    r"(?i)(?:[a-z]{3,9},? )?"
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|(?:19|20)\d\d[-/][01]\d|\d\d?([-/.]) ?\d\d?\1 ?\d{2,4}"
    r"|\d\d?:\d\d(?::\d\d)?"
    rf"|\d\d?\.?[- ]{_MONTH}(?:[- ,]+\d{{2,4}})?|{_MONTH}[- ]\d{{1,4}}(?:,? \d{{4}})?)"
    r"(?:[ T,.+Z].{0,40})?"
)
_CODE = re.compile(r"(?=\D*\d)\S+|[\d ()+./-]+")
_MOST_LEVELS = 1000
_LEVELS_OF_A_SHORT_TABLE = 10
_DECLARED = {pl.Boolean, pl.Categorical, pl.Enum}


def is_declared_text(cells: pl.Series) -> bool:
    """Whether the column's type says that it is no measurement, even if it could be read as one."""
    return type(cells.dtype) in _DECLARED


def text_verdict(name: str, cells: pl.Series) -> tuple[Verdict, int]:
    """What a column of words is, and how many of its cells are missing."""
    counts, distinct, missing = count_levels(cells)
    present = len(cells) - missing
    if distinct == 1:
        return Verdict("constant", "it has one value throughout"), missing
    if sum(count for level, count in counts.items() if _DATE.fullmatch(level)) >= 0.8 * counts.total():
        return DATES, missing
    if ID.fullmatch(words_of(name)):
        return Verdict("id", "its name says that it is an id"), missing
    repeats = distinct <= present / 2 or is_declared_text(cells)
    if (repeats and distinct <= _MOST_LEVELS) or distinct < min(present, _LEVELS_OF_A_SHORT_TABLE):
        return Verdict("category", f"it has {distinct:,} different values"), missing
    if distinct >= 0.9 * present and all(map(_CODE.fullmatch, counts)):
        return Verdict("id", "nearly every row has its own code"), missing
    return Verdict("text", "it holds free text"), missing
