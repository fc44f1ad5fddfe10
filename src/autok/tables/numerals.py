"""Read numbers as people write them: 1.234,5 or $1,234.50 or (12) or 45 %."""

from typing import NamedTuple

import numpy as np
import polars as pl

from autok.arrays import Floats, Mask

_MISSING = ["", "na", "n/a", "n.a.", "nan", "null", "none", "nil", "nat", "<na>", "missing", "\\n"]
_MISSING += ["?", "-", "--", ".", "..", "\N{EN DASH}", "\N{EM DASH}"]
_SPREADSHEET_ERROR = r"^#(n/a|nv|div/0!|value!|ref!|name\?|num!|null!)$"
_CURRENCY = r"(?:(?:US|[ACR]|AU|CA|HK|NZ)?\p{Sc}|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|PLN|kr\.?|zł|Kč)"
_UNIT = rf"^([-+]?){_CURRENCY}\s*|\s*(?:{_CURRENCY}|%)$"
_EITHER_WAY = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"


def _grammar(decimal: str, thousands: str) -> str:
    grouped = rf"[1-9][0-9]{{0,2}}(?:(?:{thousands}[0-9]{{2}})*(?:[{thousands}\s'\u2019][0-9]{{3}})+)"
    return rf"^[-+]?(?:{grouped}|[0-9]*)(?:[{decimal}][0-9]*)?(?:[eE][-+]?[0-9]+)?$"


class Numerals(NamedTuple):
    """Each cell of some text, read both ways. The two differ only for the likes of 1.234 and 1,234."""

    with_point: Floats  # NaN where the cell is no number
    with_comma: Floats
    shows_point: Mask  # the cell makes sense only if the decimal mark is a point
    shows_comma: Mask
    is_word: Mask  # neither a number nor a way of saying that there is none


def is_missing(text: pl.Expr) -> pl.Expr:
    """Whether stripped `text` says that there is no value."""
    lower = text.str.to_lowercase()
    return text.is_null() | lower.is_in(_MISSING) | lower.str.contains(_SPREADSHEET_ERROR)


def read_numerals(cells: pl.Series) -> Numerals:
    text, bare = pl.col("text"), pl.col("bare")
    point, comma = pl.col("point"), pl.col("comma")
    signed = (
        text.str.replace(r"^'|^=\x22(.*)\x22$", "${1}")  # how spreadsheets mark a number as text
        .str.replace(r"^\((.*)\)$|^(.*[0-9])-$", "-${1}${2}")
        .str.replace("[\N{MINUS SIGN}\N{EN DASH}]", "-")
        .str.replace(_UNIT, "${1}")
    )
    digits = bare.str.replace_all(r"[\s'\u2019]", "")
    as_point = digits.str.replace_all(",", "", literal=True)
    as_comma = digits.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
    frame = (
        cells.str.strip_chars()
        .to_frame("text")
        .lazy()
        .with_columns(bare=pl.when(text.str.contains(r"[0-9]")).then(signed))
        .with_columns(
            point=pl.when(bare.str.contains(_grammar(".", ",")))
            .then(as_point)
            .otherwise(text)  # inf and nan
            .cast(pl.Float64, strict=False),
            comma=pl.when(bare.str.contains(_grammar(",", r"\.")))
            .then(as_comma)
            .cast(pl.Float64, strict=False),
        )
        .select(
            with_point=pl.coalesce(point, comma),
            with_comma=pl.coalesce(comma, point),
            shows_point=point.is_finite().fill_null(False) & comma.is_null(),
            shows_comma=comma.is_not_null() & point.is_null(),
            is_word=point.is_null() & comma.is_null() & ~is_missing(text),
        )
        .collect()
    )
    return Numerals(*(np.asarray(column.to_numpy()) for column in frame))
