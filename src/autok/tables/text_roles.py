"""Tell categories, dates, ids and free text apart."""

from typing import TYPE_CHECKING

import polars as pl

from autok.tables.categories import as_levels
from autok.tables.identifiers import MOST_LEVELS, is_id_name

if TYPE_CHECKING:
    from autok.tables.roles import Role

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = (
    r"(?i)^(?:[a-z]{3,9},? )?(?:\d{4}[-/.]\d\d?(?:[-/.]\d\d?)?|\d\d?[-/.] ?\d\d?[-/.] ?\d{2,4}|\d\d?:\d\d(?::\d\d)?"
    rf"|\d\d?\.?[- ]{_MONTH}(?:[- ,]+\d{{2,4}})?|{_MONTH}[- ]\d{{1,4}}(?:,? \d{{4}})?)(?:[ T,.].*)?$"
)


def declared_role(cells: pl.Series) -> "tuple[Role, str] | None":
    """The role that a typed column's type settles."""
    dtype = cells.dtype
    if dtype.is_temporal():
        return "date", "it holds dates or times"
    return None


def text_role(name: str, cells: pl.Series) -> "tuple[Role, str, int]":
    """The role of a column of words, the reason for it, and how many of its cells are missing."""
    counts = cells.rename("cell").value_counts()
    counts = counts.group_by(as_levels(counts["cell"])).agg(pl.col("count").sum()).drop_nulls()
    levels, present = counts["level"], int(counts["count"].sum())
    missing = len(cells) - present
    if len(levels) == 1:
        return "constant", "it has one value throughout", missing
    if counts["count"].filter(levels.str.contains(_DATE)).sum() >= 0.8 * present:
        return "date", "it holds dates or times", missing
    if is_id_name(name):
        return "id", "its name says that it is an id", missing
    if len(levels) <= present / 2 or len(levels) < min(present, MOST_LEVELS // 5):
        return "category", f"it has {len(levels):,} different values", missing
    if len(levels) >= 0.9 * present and levels.str.contains(r"^\S*\d\S*$").all():
        return "id", "nearly every row has its own code", missing
    return "text", "it holds free text", missing
