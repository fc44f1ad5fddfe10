"""From a row's cells to its values, as `Encoder.encode` gives them, with NULL for what is missing."""

from collections.abc import Callable, Sequence
from functools import reduce

from sqlglot import exp

from autok.sql.engines import Engine
from autok.sql.expressions import (
    LARGEST,
    Sql,
    any_of,
    case,
    chain,
    coalesce,
    integer,
    interpolate,
    is_null,
    like,
    number,
    replace,
    string,
    trim,
)
from autok.sql.levels import STORED_BOOLEANS, answer_rank, category_code
from autok.sql.steps import Steps
from autok.tables import Encoder
from autok.tables.encode.category import CategoryEncoding
from autok.tables.encode.number import NumberEncoding
from autok.tables.encode.ordered import OrderedEncoding
from autok.tables.encode.place import LATITUDES, LONGITUDES
from autok.tables.infer.missing_codes import spellings
from autok.tables.readings import Reading

_SPACES = " \t\r\n\u00a0"
_SIGNS = "$£€¥₹%"
_SMALLEST = 1e-280  # below it a number is 0, or PostgreSQL would fail on an underflow while scaling it


def cell_text(cell: Sql, reading: Reading, engine: Engine) -> Sql:
    """A column's type is not known, and text is the one type that every other can be cast to."""
    if not isinstance(reading, NumberEncoding):
        return trim(engine.text(cell), _SPACES)
    text = trim(engine.text(cell), _SPACES + _SIGNS)
    if reading.decimal == ",":  # 1.234 is then over a thousand, unless it was stored as a number
        grouped = any_of([like(text, "%.___"), like(text, "%.___)")]).and_(engine.is_text(cell))
        text = case((grouped, replace(text, ".")), otherwise=text)
    return engine.tidied(cell, text)


def label_by_values(
    steps: Steps,
    encoder: Encoder,
    readings: Sequence[Reading],
    texts: Sequence[Sql],
    label: Callable[[Steps, list[Sql]], Sql],
) -> Sql:
    """`label` of the values. A row with none gets -1, and one with a number that SQL cannot read NULL."""
    engine = steps.statement.engine
    for tidy in (_with_plain_sign, _with_plain_digits):
        texts = [
            engine.tidied(text, tidy(text, reading)) if isinstance(reading, NumberEncoding) else text
            for text, reading in zip(steps.derive(texts), readings, strict=True)
        ]
    texts = steps.derive(texts)
    pairs = list(zip(texts, readings, strict=True))
    unread = any_of(
        is_null(engine.to_number(text)).and_(coalesce(engine.has_digits(text), exp.false()))
        for text, reading in pairs
        if isinstance(reading, NumberEncoding)
    )
    unread, *values = steps.derive([unread, *(_value(*pair, engine) for pair in pairs)])
    unread, *values = steps.derive([unread, *map(_without_codes, values, readings)])
    unread, *values = steps.derive([unread, *_placed(values, encoder)])
    empty = chain(exp.And, [is_null(value) for value in values])
    if encoder.fills:
        values = [coalesce(value, number(fill)) for value, fill in zip(values, encoder.fills, strict=True)]
    return steps.either(
        any_of([unread, empty]),
        lambda _: case((exp.not_(unread), integer(-1))),
        lambda usable: label(usable, values),
    )


def _with_plain_sign(text: Sql, _: NumberEncoding) -> Sql:
    """-$12 and (12) become -12."""
    negative = exp.DPipe(this=string("-"), expression=trim(text, f"()- {_SIGNS}"))
    return case((any_of([like(text, "-%"), like(text, "(%)")]), negative), otherwise=text)


def _with_plain_digits(text: Sql, reading: NumberEncoding) -> Sql:
    if reading.decimal == ",":
        marked, plain = like(text, "%,%"), replace(reduce(replace, ". \u00a0", text), ",", ".")
    else:
        marked, plain = any_of([like(text, "%,___"), like(text, "%,___.%")]), replace(text, ",")
    booleans = [(text.eq(string(word)), string(bit)) for word, bit in STORED_BOOLEANS.items()]
    return case((marked, plain), *booleans, otherwise=text)


def _value(text: Sql, reading: Reading, engine: Engine) -> Sql:
    if isinstance(reading, CategoryEncoding):
        return category_code(text, reading.levels, engine)
    if isinstance(reading, OrderedEncoding):
        return answer_rank(text, reading.scale, engine)
    return engine.to_number(text)


def _without_codes(value: Sql, reading: Reading) -> Sql:
    if not isinstance(reading, NumberEncoding):
        return value
    size = exp.Abs(this=value)
    stated: Sql = size < number(reading.fill_bound or LARGEST)  # which NaN is not, in any engine
    if reading.missing_codes:
        stated = stated.and_(value.isin(*map(number, sorted(spellings(list(reading.missing_codes))))).not_())
    return case((size < number(_SMALLEST), number(0)), (stated, value))


def _placed(values: list[Sql], encoder: Encoder) -> list[Sql]:
    """An answer goes to its position on its scale, and a place that is not on the globe is missing."""
    placed = list(values)
    for at, encoding in enumerate(encoder.encodings.values()):
        if isinstance(encoding, OrderedEncoding):
            ranks = encoding.scale.ranks
            placed[at] = interpolate(values[at], ranks, range(1, len(ranks) + 1))
    for north, east in encoder.layout.sphere:
        valid = values[north].between(*LATITUDES).and_(values[east].between(*LONGITUDES))
        placed[north], placed[east] = case((valid, values[north])), case((valid, values[east]))
    return placed
