"""Categories and ordered answers from their text, as `level_of` and `AnswerScale.position` read them."""

import re
import unicodedata
from functools import reduce
from string import ascii_letters, digits

from sqlglot import exp

from autok.sql.engines import Engine
from autok.sql.expressions import (
    Sql,
    among,
    any_of,
    as_double,
    case,
    coalesce,
    integer,
    is_null,
    like,
    number,
    replace,
    string,
    trim,
)
from autok.tables.infer.numerals import MISSING_SPELLINGS
from autok.tables.infer.scales import ABOVE, BELOW, AnswerScale
from autok.tables.infer.vocabulary import NO_ANSWER_OPENINGS, NO_ANSWERS, SCALES

_DECIMAL = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_SEPARATORS = " _-'\u2019.,/!"  # within or after the words of an answer
_AROUND_NUMBERS = " ()[]<>=:~$£€¥₹≤≥"
STORED_BOOLEANS = {"true": "1", "false": "0"}  # as SQLite keeps them


def category_code(text: Sql, levels: list[str], engine: Engine) -> Sql:
    """A level's position, one past them for any other, and NULL where it is missing."""
    missing = any_of([is_null(text), among(exp.Lower(this=text), MISSING_SPELLINGS)])
    known = [(_is_level(text, level, levels, engine), integer(code)) for code, level in enumerate(levels)]
    return case((missing, exp.Null()), *known, otherwise=integer(len(levels)))


def answer_rank(text: Sql, scale: AnswerScale, engine: Engine) -> Sql:
    """The rank of an answer, whether or not training saw it; NULL if it has none."""
    ranked = zip(scale.words, scale.ranks, strict=True)
    seen = [(_is_level(text, word, scale.words, engine), number(rank)) for word, rank in ranked]
    unseen = None
    if scale.known_by == "numbers":
        unseen = _first_number(text, engine)
    elif ranks := SCALES.get(scale.known_by):
        letters = _letters(text)
        ifs = [exp.If(this=string(words.replace(" ", "")), true=number(at)) for words, at in ranks.items()]
        neither = [(like(letters, "neither%or%"), number(ranks["neutral"]))] if "neutral" in ranks else []
        unseen = exp.Case(this=letters, ifs=ifs, default=case(*neither) if neither else None)
    return as_double(case(*seen, otherwise=unseen))


def _is_level(text: Sql, level: str, levels: list[str], engine: Engine) -> Sql:
    if level in STORED_BOOLEANS:
        return among(exp.Lower(this=text), [level, *{STORED_BOOLEANS[level]}.difference(levels)])
    matches = among(text, [level, unicodedata.normalize("NFD", level)])
    if found := _DECIMAL.fullmatch(level):  # a column of floats or decimals spells 1 as 1.0 or 1.00
        matches = matches.or_(among(trim(text, "0", "TRAILING"), [level if found[1] else f"{level}."]))
        if engine.spells_exponents:
            matches = matches.or_(like(text, "%.%E%").and_(engine.to_number(text).eq(number(float(level)))))
    return matches


def _letters(text: Sql) -> Sql:
    lower: Sql = exp.Lower(this=text)
    return reduce(replace, _SEPARATORS, lower)


def _first_number(text: Sql, engine: Engine) -> Sql:
    """As in `Under 18`, `18-24` or `4 - Good`, but not `9 - Don't know`."""
    rest = trim(replace(text, ","), ascii_letters + _AROUND_NUMBERS, "LEADING")
    after = trim(exp.Substring(this=rest, start=integer(2)), f"{digits}.", "LEADING")
    length = exp.Length(this=rest) - exp.Length(this=after)
    value = engine.to_number(trim(exp.Substring(this=rest, start=integer(1), length=length), ".", "TRAILING"))
    nudges = [
        (any_of(like(exp.Lower(this=text), f"{word}%") for word in words), number(nudge))
        for words, nudge in [(BELOW, -0.5), (ABOVE, 0.5)]
    ]
    label = trim(_letters(text), f"{digits}{_AROUND_NUMBERS}\u2013\u2014")
    openings = (like(label, f"{words.replace(' ', '')}%") for words in NO_ANSWER_OPENINGS)
    no_answer = any_of([among(label, (words.replace(" ", "") for words in NO_ANSWERS)), *openings])
    return case((no_answer, exp.Null()), otherwise=value + coalesce(case(*nudges), number(0)))
