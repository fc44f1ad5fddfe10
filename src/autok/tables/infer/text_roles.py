"""Tell categories, dates, ids and free text apart."""

from __future__ import annotations

import re

import numpy as np

from autok.tables.infer.categories import MOST_FEATURE_LEVELS, LevelCounts, count_levels
from autok.tables.infer.column import Column
from autok.tables.infer.identifiers import DISTINCT_SHARE, Inference
from autok.tables.infer.names import ID, PERSON, words_of
from autok.tables.infer.prose import is_prose
from autok.tables.infer.scales import find_scale
from autok.tables.lazy import pl
from autok.tables.table import quoted

DATES = Inference("date", "it holds dates or times")
_FREE_TEXT = Inference("text", "it holds free text")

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
FEW_LEVELS = 10  # fewer make a category if any repeats, as a few rows cannot repeat them all
# Remarks may be mostly stock answers such as "No comment". They show by the share of their values that occur
# once, and the share of the rows that have those; a category's write-in answers take fewer rows.
_LONE_LEVELS, _LONE_ROWS = 0.8, 0.2


def is_declared_text(cells: pl.Series) -> bool:
    """Whether the column's type says that it is no measurement, even if it could be read as one."""
    return isinstance(cells.dtype, pl.Boolean | pl.Categorical | pl.Enum)


def text_column(name: str, cells: pl.Series) -> Column:
    """What a column of words is."""
    levels = count_levels(cells)
    role, reason, _ = _infer(name, cells, levels)
    if role in ("category", "text") and (scale := find_scale(cells, levels)):
        missing = sum(count for cell, count in levels.cells if np.isnan(scale.position(cell)))
        reason = f"its answers run from {quoted(scale.words[0])} to {quoted(scale.words[-1])}"
        return Column("ordered", reason, missing, levels=levels, scale=scale)
    is_varied = role == "text" or (role == "category" and levels.distinct >= FEW_LEVELS)
    return Column(role, reason, levels.missing, levels=levels, is_prose=is_varied and _is_prose(name, levels))


def _is_prose(name: str, levels: LevelCounts) -> bool:
    return is_prose(levels.counts) and not PERSON.fullmatch(words_of(name))


def _infer(name: str, cells: pl.Series, levels: LevelCounts) -> Inference:
    counts, distinct, present = levels.counts, levels.distinct, len(cells) - levels.missing
    if distinct == 1:
        return Inference("constant", "it has one value throughout")
    if (
        sum(count for level, count in counts.items() if _DATE.fullmatch(level))
        >= _DATE_SHARE * counts.total()
    ):
        return DATES
    if ID.fullmatch(words := words_of(name)):
        return Inference("id", "its name says that it is an id")
    category = Inference("category", f"it has {distinct:,} different values")
    if distinct < min(present, FEW_LEVELS):
        return category
    lone = sum(count == 1 for count in counts.values())
    repeats = distinct <= present / 2 or (is_declared_text(cells) and lone <= present / 2)
    are_remarks = lone >= max(_LONE_LEVELS * distinct, _LONE_ROWS * present)
    if repeats and distinct <= _MOST_LEVELS and not are_remarks:
        if PERSON.fullmatch(words):
            return Inference("id", "it holds names or addresses")
        if 2 * sum(count for _, count in counts.most_common(MOST_FEATURE_LEVELS)) < present:
            few = Inference("id", f"each of its {distinct:,} values is shared by few rows")
            return _FREE_TEXT if _is_prose(name, levels) else few
        return category
    if distinct >= DISTINCT_SHARE * present and all(map(_CODE.fullmatch, counts)):
        return Inference("id", "nearly every row has its own code")
    return _FREE_TEXT
