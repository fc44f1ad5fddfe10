"""What is known about one column."""

from dataclasses import dataclass

from autok.tables.infer.categories import LevelCounts
from autok.tables.infer.identifiers import Role
from autok.tables.infer.missing_codes import NO_CODES, FoundCodes
from autok.tables.infer.numbers import Numbers
from autok.tables.infer.scales import AnswerScale

CATEGORICAL: tuple[Role, ...] = ("category", "ordered")  # chosen together, and both describe the clusters


@dataclass(slots=True)
class Column:
    """What one column is, and why."""

    role: Role
    reason: str
    missing: int
    numbers: Numbers | None = None  # unless clustering it means taking it as a category; codes are NaN
    codes: FoundCodes = NO_CODES  # the numbers in it that stand for "missing"
    levels: LevelCounts | None = None  # if they have been counted
    scale: AnswerScale | None = None  # if its role is `ordered`
    is_prose: bool = False  # its values are sentences, as those of a category may be too
    is_stated: bool = False  # the spec gave its role
