"""Find the order of a column's answers: from its type, from their words, or from numbers in them."""

from __future__ import annotations

import re
from collections import Counter
from typing import Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from autok.tables.infer.categories import MOST_FEATURE_LEVELS, LevelCounts, level_of
from autok.tables.infer.vocabulary import SCALES, is_graded, is_no_answer, wording
from autok.tables.lazy import pl

NUMBERED = re.compile(r"[(\[]?(-?\d{1,2})(?:[\s.:=)\]\u2013\u2014(-]+([^\W\d].*))?")  # 3, or 1 - Poor
BELOW, ABOVE = ("under", "below", "less", "fewer", "up to", "<"), ("over", "above", "more", ">")
_FIRST_NUMBER = re.compile(rf"(?i)({'|'.join(BELOW)})?({'|'.join(ABOVE)})?\D*?(-?\d+(?:\.\d+)?)")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3})")
_STRAY_SHARE = 0.01  # of the answers may be slips of the pen, which count as missing
_FEWEST_ANSWERS = 3  # two are no different from a category
_LONGEST_RATING = 11  # points, as in 0 to 10; on such a scale a number that nobody chose keeps its place


class AnswerScale(BaseModel, frozen=True):
    """A scale's answers from the lowest up. `ranks` places an answer that training did not see."""

    words: list[str] = Field(min_length=1)
    ranks: list[float]
    known_by: str  # "type", "numbers", or a scale of the vocabulary

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.ranks) != len(self.words):
            raise ValueError("each word must have a rank")
        return self

    def position(self, cell: object) -> float:
        """From 1, or NaN. An unseen answer of the same scale lies between its neighbours, or at an end."""
        answer = _answer(cell)
        if answer in self.words:
            return self.words.index(answer) + 1
        rank = _rank(answer, self.known_by)
        return np.nan if rank is None else float(np.interp(rank, self.ranks, range(1, len(self.ranks) + 1)))


def find_scale(cells: pl.Series, levels: LevelCounts, *, is_stated: bool = False) -> AnswerScale | None:
    """The scale of a column, if it has one. If the user says that it does, any numbers in it will serve."""
    if isinstance(cells.dtype, pl.Enum) and len(cells.dtype.categories) <= MOST_FEATURE_LEVELS:
        declared = dict.fromkeys(map(_answer, cells.dtype.categories))
        words = [word for word in declared if word.lower() == "none" or not _is_blank(word)]
        return AnswerScale(words=words, ranks=list(range(len(words))), known_by="type") if words else None
    if levels.distinct > MOST_FEATURE_LEVELS:
        return None
    answers: Counter[str] = Counter()
    for cell, count in levels.cells:
        answers[_answer(cell)] += count
    given = Counter({answer: count for answer, count in answers.items() if not _is_blank(answer)})
    if is_stated or _are_numbered_grades(list(given)):
        candidates = ["numbers", *SCALES]
    else:
        commonest = wording(max(sorted(given), key=given.__getitem__, default=""))
        candidates = [name for name, ranks in SCALES.items() if commonest in ranks]
    strays = {name: sum(n for a, n in given.items() if _rank(a, name) is None) for name in candidates}
    best = min(strays, key=strays.__getitem__, default=None)
    if best is None or strays[best] > _STRAY_SHARE * given.total():
        return None
    scale = _ranked(answers, best)
    return scale if scale and (is_stated or len(scale.words) >= _FEWEST_ANSWERS) else None


def _ranked(answers: Counter[str], known_by: str) -> AnswerScale | None:
    """Each rank goes by its commonest spelling."""
    spellings = sorted(answers, key=lambda answer: (answers[answer], answer))
    words = {rank: answer for answer in spellings if (rank := _rank(answer, known_by)) is not None}
    if not words:
        return None
    low, high = min(words), max(words)
    if known_by == "numbers" and high - low < _LONGEST_RATING and not any(rank % 1 for rank in words):
        words = {float(rank): str(rank) for rank in range(int(low), int(high) + 1)} | words
    return AnswerScale(words=[words[rank] for rank in sorted(words)], ranks=sorted(words), known_by=known_by)


def _answer(cell: object) -> str:
    """As a category's level, except that `None` is kept: it is the lowest answer of some scales."""
    return level_of(cell) or ("" if cell is None else str(cell).strip())


def _label(answer: str) -> str:
    numbered = NUMBERED.fullmatch(answer)
    return wording(numbered[2] or "" if numbered else answer)


def _is_blank(answer: str) -> bool:
    return level_of(answer) is None or is_no_answer(_label(answer))


def _rank(answer: str, known_by: str) -> float | None:
    if known_by != "numbers":
        return SCALES.get(known_by, {}).get(wording(answer))
    if _is_blank(answer) or not (found := _FIRST_NUMBER.match(_THOUSANDS.sub("", answer))):
        return None
    # "Under 18" comes before "18-24", and "Over 65" after "65".
    return float(found[3]) + (bool(found[2]) - bool(found[1])) / 2


def _are_numbered_grades(answers: list[str]) -> bool:
    """`1 - Poor` is a grade, but `1 - Sales` only has a code. A rating may label just its two ends."""
    numbered = [found for answer in answers if (found := NUMBERED.fullmatch(answer))]
    labels = [wording(found[2]) for found in numbered if found[2]]
    only_ends = len(labels) == 2 < len(numbered) and _have_labels_at_the_ends(numbered)
    return len({found[1] for found in numbered}) > 1 and (only_ends or any(map(is_graded, labels)))


def _have_labels_at_the_ends(numbered: list[re.Match[str]]) -> bool:
    lowest, *_, highest = sorted(numbered, key=lambda found: int(found[1]))
    return bool(lowest[2] and highest[2])
