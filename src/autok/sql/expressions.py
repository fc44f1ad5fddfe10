"""Small pieces of SQL. Every name and value is a node of sqlglot's tree, which quotes it for the dialect."""

import sys
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import pairwise

from sqlglot import exp

Sql = exp.Expr

LARGEST = sys.float_info.max
# PostgreSQL fails where a product underflows. Coordinates and parameters below this become 0, which no
# distance can show, and the square of a product of three still fits.
NEGLIGIBLE = 1e-40
_LONGEST_CHAIN = 64  # of operands; SQLite and DuckDB refuse an expression that is 1,000 deep


def number(value: float) -> Sql:
    """With an exponent, since most engines read any other literal as an integer or a decimal."""
    digits = repr(min(max(float(value), -LARGEST), LARGEST))
    return exp.Literal(this=digits if "e" in digits else f"{digits.removesuffix('.0')}e0", is_string=False)


def parameter(value: float) -> Sql:
    return number(value if abs(value) >= NEGLIGIBLE else 0)


def integer(value: int) -> Sql:
    return exp.Literal(this=str(int(value)), is_string=False)


def string(value: str) -> Sql:
    return exp.Literal.string(value)


def as_double(value: Sql) -> Sql:
    return exp.Cast(this=value, to=exp.DataType(this=exp.DataType.Type.DOUBLE))


def case(*branches: tuple[Sql, Sql], otherwise: Sql | None = None) -> Sql:
    return exp.Case(ifs=[exp.If(this=when, true=then) for when, then in branches], default=otherwise)


def coalesce(value: Sql, instead: Sql) -> Sql:
    return exp.Coalesce(this=value, expressions=[instead])


def is_null(value: Sql) -> Sql:
    return value.is_(exp.Null())


def among(value: Sql, texts: Iterable[str]) -> Sql:
    # A NUL ends a statement in most drivers, and PostgreSQL's text cannot hold one.
    kept = [string(text) for text in dict.fromkeys(texts) if "\0" not in text]
    return exp.In(this=value, expressions=kept) if kept else exp.false()


def like(text: Sql, pattern: str) -> Sql:
    return text.like(string(pattern))


def trim(text: Sql, characters: str, side: str | None = None) -> Sql:
    return exp.Trim(this=text, expression=string(characters), position=side)


def replace(text: Sql, old: str, new: str = "") -> Sql:
    return exp.Replace(this=text, expression=string(old), replacement=string(new))


def square(value: Sql) -> Sql:
    return value * value


def chain(operator: Callable[..., Sql], operands: Sequence[Sql]) -> Sql:
    """`a + b + c` from left to right, in brackets of a bounded length."""
    if len(operands) > _LONGEST_CHAIN:
        starts = range(0, len(operands), _LONGEST_CHAIN)
        return chain(operator, [chain(operator, operands[at : at + _LONGEST_CHAIN]) for at in starts])
    return exp.Paren(this=reduce(lambda left, right: operator(this=left, expression=right), operands))


def total(terms: Iterable[Sql]) -> Sql:
    return chain(exp.Add, list(terms) or [as_double(number(0))])


def stated_total(terms: Iterable[Sql]) -> Sql:
    """The sum of the terms that are not NULL."""
    return total(coalesce(term, number(0)) for term in terms)


def any_of(conditions: Iterable[Sql]) -> Sql:
    return chain(exp.Or, list(conditions) or [exp.false()])


def interpolate(value: Sql, knots: Sequence[float], heights: Sequence[float]) -> Sql:
    """As `numpy.interp`: straight lines between the knots, and level beyond them."""
    lines = [
        (value < number(right), (value - number(left)) * number((high - low) / (right - left)) + number(low))
        for (left, low), (right, high) in pairwise(zip(knots, heights, strict=True))
        if right > left
    ]
    first, last = number(heights[0]), number(heights[-1])
    return as_double(case((value <= number(knots[0]), first), *lines, (value >= number(knots[-1]), last)))
