"""Tell ids, row counters and codes from measurements."""

import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np

from autok.arrays import Floats
from autok.tables.table import Table, made_up_name

_OWNERS = (
    "customer|cust|client|user|member|account|order|invoice|product|item|patient|employee|emp|row|record"
)
_ID = re.compile(rf"(^|.* )(id|uuid|guid|identifier|ssn|isbn|ean|sku)|id .*|({_OWNERS}) ?(id|key|no|nr|code)")
_PHONE = re.compile(r"(.* )?(phone|telephone|tel|mobile|fax)( ?(no|nr|number))?")
_CODE = re.compile(r"(.* )?(zip|zipcode|postcode|postalcode|plz|fips|code)")
_NUMBERING = re.compile(r"(.* )?(no|nr|num|number|key|serial)|index|idx|row|rownames?|unnamed 0|#|")
_MEASURE = re.compile(r"\b(age|year|score|price|income|salary|amount|weight|height|count|temp\w*|x|y|z)\b")

_SHORTEST_COUNTER = 10
_SHORTEST_OFFSET_COUNTER = 30
MOST_LEVELS = 50


class Identifier(NamedTuple):
    """Why a column of numbers is no measurement. One that is not certain stays if nothing else is left."""

    role: Literal["id", "category"]
    reason: str
    certain: bool = True


def words_of(name: str) -> str:
    """`CustomerID` and `customer_id` both give `customer id`."""
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def is_id_name(name: str) -> bool:
    words = words_of(name)
    return bool(_ID.fullmatch(words))


def number_identifier(
    table: Table, position: int, values: Floats, ranges: Mapping[int, tuple[float, float]]
) -> Identifier | None:
    """`ranges` holds the least and greatest value of every number column."""
    low, high = ranges[position]
    if low < 0 or not (float(low).is_integer() and float(high).is_integer()):
        return None
    values = values[~np.isnan(values)]
    if (values != np.floor(values)).any():
        return None
    name = table.names[position]
    words = "" if name == made_up_name(position) else words_of(name)
    if _ID.fullmatch(words):
        return Identifier("id", "its name says that it is an id")
    if _PHONE.fullmatch(words) and high >= 1e6:
        return Identifier("id", "it holds phone numbers")
    if _CODE.fullmatch(words) and " of " not in words:
        few = len(np.unique(values)) <= min(MOST_LEVELS, len(values) / 2)
        return Identifier("category" if few else "id", "its name says that its numbers are codes")
    if _MEASURE.search(words) or high - low + 1 < 0.9 * len(values):
        return None
    distinct = len(np.unique(values))
    if distinct < 0.9 * len(values):
        return None
    if words and _NUMBERING.fullmatch(words):
        return Identifier("id", "its name and its distinct whole numbers say that it is an id")
    if distinct == table.n_rows and _counts_rows(distinct, low, high):
        return Identifier("id", "it counts the rows", certain=False)
    if position == 0 and not words and _look_like_serials(values, ranges):
        return Identifier("id", "its long, distinct whole numbers look like ids", certain=False)
    return None


def _counts_rows(count: int, low: float, high: float) -> bool:
    """Distinct whole numbers that fill their range, as no measurement does by chance. Some may be deleted."""
    span = high - low + 1
    if count >= _SHORTEST_OFFSET_COUNTER:
        return count >= 0.8 * span
    return count >= _SHORTEST_COUNTER and count == span and low % 100 <= 1


def _look_like_serials(values: Floats, ranges: Mapping[int, tuple[float, float]]) -> bool:
    """Unrounded numbers, mostly of one length, that dwarf every other column."""
    others = [max(-low, high) for position, (low, high) in ranges.items() if position]
    typical = np.median(values)
    if len(values) < _SHORTEST_OFFSET_COUNTER or typical < max(1e6, 1e4 * max(others, default=np.inf)):
        return False
    lengths = np.bincount(np.log10(values + 1).astype(np.int64))
    return bool(lengths.max() > len(values) / 2 and np.mean(values % 10 == 0) < 0.5)
