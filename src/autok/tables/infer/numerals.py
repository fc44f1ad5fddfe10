"""Read numbers as people write them: 1.234,5 or $1,234.50 or (12) or 45 %."""

from __future__ import annotations

import re
from typing import NamedTuple

import numpy as np

from autok.numeric.arrays import Floats, Mask
from autok.tables.lazy import pl

EXACT_DIGITS = 15  # what a float, and so a spreadsheet, keeps of a whole number

# Every pattern for a number is built here, from the same parts. These mean the same to polars and to Python.
_EXPONENT = r"(?:[eE][-+]?[0-9]+)?"
MISSING_SPELLINGS = (
    *("", "na", "n/a", "n.a.", "nan", "-nan", "null", "none", "nil", "nat", "<na>", "missing", "\\n"),
    *("?", "-", "--", ".", "..", ":", "\u2013", "\u2014", "(blank)", "(empty)", "(null)", "(none)"),
    *("#n/a", "#nv", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"),
)
MISSING = f"(?i)^(?:{'|'.join(map(re.escape, MISSING_SPELLINGS))})$"
AMBIGUOUS = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"  # the mark may be a decimal or a thousands one
UNITS = (
    r"[mckµn]?m[²³23]?|[mkµ]?g|lbs?|oz|ft|mi|[mcd]?[lL]|ms|s|sec|min|h|hrs?|hours?|days?|months?|years?|yrs?"
    r"|°[CF]?|km/h|m/s|mph|[kM]?Wh?|[kMG]?Hz|[kKMGT]B|kcal|[hk]?Pa|bar|ppm|bpm|pcs|sq ?ft"
)
_CURRENCY_WORDS = (
    r"USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|PLN|BRL|MXN|CNY|RMB|RUB|UAH|CZK|HUF|RON|TRY|ZAR|NZD|SGD|HKD"
    r"|KRW|AED|kr\.?|zł|Kč|Ft|lei|TL|Fr\.|Rs\.?|Rp\.?|\u0440\u0443\u0431\.?|\u0440\.|грн\.?|円|元|원"
)
# Statistical offices flag a value with letters in alphabetical order, such as b for a break in the series.
_FLAGS = r" b?c?d?e?f?n?p?r?s?u?z?\b"
_POWERS = {
    3: "[kK]| ?(?:thousand|Tsd\\.?)",
    6: "MM?| ?(?:mn|mln|[mM]illion|Mio\\.?)",
    9: "B| ?(?:[bB]n|[bB]illion|Mrd\\.?)",
    12: " ?(?:tn|[tT]rillion)",
}
_MONEY_POWERS = {3: " [kK]", 6: " ?m| M", 9: "b| B", 12: " ?T"}  # without a currency, these are units
_MAGNITUDE = "|".join([*_POWERS.values(), *_MONEY_POWERS.values()])

# These are for polars alone.
_CURRENCY = rf"(?:US|[ACRS]|AU|CA|HK|NZ|MX|NT)?\p{{Sc}}|{_CURRENCY_WORDS}"
_NO_MONEY = r"^(?:\p{Sc}\s*-|-\s+\p{Sc})$"  # how a spreadsheet's accounting format shows zero
_DOLLARS_IN_THOUSANDS = r"^[-+(]?[$£] ?-?[1-9][0-9]{0,2},[0-9]{3}\)?$"
_SPACE = r"\s'\u2019"
_AFFIX = rf"""(?:[-+\u2212\u2013()=%.,'"\s]|{_CURRENCY}){{0,5}}"""
_FORMATTED = (
    rf"^{_AFFIX}[0-9][0-9.,{_SPACE}]*(?:{_EXPONENT}|{_MAGNITUDE}){_AFFIX}(?:{_FLAGS})?$"
    rf"|{_NO_MONEY}|[\uff10-\uff19]"
)
LETTERED = r"^[0-9]+ ?[A-Za-z]{1,2}$"
SIGNED_NUMBER = rf"^ *(?:--?|-\p{{Sc}}?[0-9.,' ]+{_EXPONENT} ?[%\p{{Sc}}]?|\+[0-9.,]+%?) *$"
# Nothing is lost by storing these as numbers, as it would be for 0001 or a 16-digit account number.
EXACT_NUMBER = rf"^-?(?:0|[1-9][0-9]{{0,{EXACT_DIGITS - 1}}})(?:[.,][0-9]+)*{_EXPONENT}$"

PLAIN_NUMBER = re.compile(rf"-?(0|[1-9][0-9]{{0,17}})([.,][0-9]+)?{_EXPONENT}")  # polars parses it in 64 bits
WITH_UNIT = re.compile(rf"[-+]?[0-9.,]+ ?({UNITS})")
FLAGGED = re.compile(rf"{_FLAGS}$")
is_missing = re.compile(MISSING).fullmatch
# Loose on purpose, for finding the header: amounts, dates and times all mark a row as data.
is_value = re.compile(
    rf"(?:[A-Z]{{3}} |[A-Z]{{1,2}}\$|(?:{_CURRENCY_WORDS}) )?\W{{0,4}}\d[\d\W]*(?:[eET][\d\W]+Z?)?"
    rf"(?:[A-Z]{{3}}|{UNITS}|{_CURRENCY_WORDS}|(?:{_MAGNITUDE})\W{{0,2}}|{_FLAGS})?"
    rf"|[-+]?[iI]nf(?:inity)?|[$£€]\s*-|-\s+[$£€]|:{_FLAGS}"
).fullmatch


class Numerals(NamedTuple):
    """Each cell of some text, read both ways. The two differ only for the likes of 1.234 and 1,234."""

    with_point: Floats  # NaN where the cell is no number
    with_comma: Floats
    shows_point: Mask  # the cell makes sense only if the decimal mark is a point
    shows_comma: Mask
    is_word: Mask  # neither a number nor a way of saying that there is none
    is_lettered: Mask  # a whole number with letters after it, such as 12B, which may yet be a code


def read_numerals(cells: pl.Series) -> Numerals:
    """Bare numbers take a few cheap passes; only what is left meets the full grammar."""
    has_comma = _matches(cells, ",", literal=True)
    pointed = cells.str.replace(",", ".", literal=True) if has_comma.any() else cells
    values = pointed.cast(pl.Float64, strict=False)
    with_point = with_comma = values.to_numpy(writable=True)
    is_number = np.isfinite(with_point)
    shows_point, shows_comma = _matches(cells, ".", literal=True) & is_number, has_comma & is_number
    if shows_point.any() or shows_comma.any():
        ambiguous = _matches(cells, AMBIGUOUS)
        thousands = np.rint(np.where(ambiguous, with_point, 0) * 1000)
        with_comma = np.where(ambiguous & shows_point, thousands, with_point)
        with_point = np.where(ambiguous & shows_comma, thousands, with_point)
        shows_point, shows_comma = shows_point & ~ambiguous, shows_comma & ~ambiguous
    is_word = np.array((values.is_null() & cells.is_not_null()).to_numpy())
    numerals = Numerals(with_point, with_comma, shows_point, shows_comma, is_word, np.zeros_like(is_word))
    if len(rows := np.flatnonzero(is_word)):
        rest = cells.filter(is_word).str.strip_chars()
        is_word[rows] = ~_matches(rest, f"{MISSING}|^:{_FLAGS}$")
        if (formatted := _matches(rest, _FORMATTED)).any():
            numerals = numerals._replace(with_comma=with_comma.copy())
            for whole, part in zip(numerals, _read_formatted(rest.filter(formatted)), strict=True):
                whole[rows[formatted]] = part.to_numpy()
    return numerals


def _matches(cells: pl.Series, pattern: str, literal: bool = False) -> Mask:
    return np.asarray(cells.str.contains(pattern, literal=literal).fill_null(False).to_numpy())


def _read_formatted(cells: pl.Series) -> pl.DataFrame:
    text, bare, point, comma = map(pl.col, ("text", "bare", "point", "comma"))
    plain = pl.when(text.str.contains(r"[\uff10-\uff19]")).then(text.str.normalize("NFKC")).otherwise(text)
    if _matches(cells, "[A-Za-z]").any():
        plain = _with_exponent(plain.str.replace(FLAGGED.pattern, ""))
    stripped = (
        plain.str.replace(r'^\x27|^="(.*)"$', "${1}")  # how spreadsheets mark a number as text
        .str.replace(r"[\u2212\u2013]", "-")
        .str.replace(_NO_MONEY, "0")
        .str.replace(rf"^([-+(]?)(?:{_CURRENCY})\s*|\s*(?:{_CURRENCY}|%)(\)?)$", "${1}${2}")
        .str.replace(r"([0-9][.,])--?$", "${1}00")  # a price with no cents, such as 12,-
        .str.replace(r"^\((.*)\)$|^(.*[0-9])-$", "-${1}${2}")
    )
    digits = bare.str.replace_all(f"[{_SPACE}]", "")
    as_point = digits.str.replace_all(",", "", literal=True)
    as_comma = digits.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
    fits_point = bare.str.contains(_grammar(".", ","))
    fits_comma = bare.str.contains(_grammar(",", ".")) & ~text.str.contains(_DOLLARS_IN_THOUSANDS)
    frame = cells.to_frame("text").with_columns(bare=stripped)
    both = frame.select(point=pl.when(fits_point).then(as_point), comma=pl.when(fits_comma).then(as_comma))
    return both.cast(pl.Float64, strict=False).select(
        with_point=pl.coalesce(point, comma),
        with_comma=pl.coalesce(comma, point),
        shows_point=point.is_not_null() & comma.is_null(),
        shows_comma=comma.is_not_null() & point.is_null(),
        is_word=point.is_null() & comma.is_null(),
        is_lettered=pl.coalesce(point, comma).is_not_null() & cells.str.contains(LETTERED),
    )


def _with_exponent(text: pl.Expr) -> pl.Expr:
    """€565K becomes €565e3, which parses without a rounding error."""
    sign = rf"(?:{_CURRENCY})"
    for power, word in _POWERS.items():
        text = text.str.replace(rf"([0-9])(?:{word})(\s*{sign}?\)?)$", f"${{1}}e{power}${{2}}")
        for pattern in (rf"^(.?{sign}.*[0-9])(?:%s)(\)?)$", rf"([0-9])(?:%s)(\s*{sign}\)?)$"):
            text = text.str.replace(pattern % _MONEY_POWERS[power], f"${{1}}e{power}${{2}}")
    return text


def _grammar(decimal: str, thousands: str) -> str:
    """Groups of three digits, which in India follow groups of two."""
    lakhs = "(?:,[0-9]{2})*" if thousands == "," else ""
    grouped = rf"[1-9][0-9]{{0,2}}{lakhs}(?:[{thousands}{_SPACE}][0-9]{{3}})+"
    return rf"^[-+]?(?:{grouped}|[0-9]*)(?:[{decimal}][0-9]*)?{_EXPONENT}$"
