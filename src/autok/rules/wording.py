"""A rule's conditions as text."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from autok.rules.columns import RuleColumns
from autok.rules.conditions import Conditions

_CONFUSING = re.compile(r'[<>=`"]|\b(?:and|is)\b')  # in a name, these could be taken for the rule's own words


def settle_bounds(rule: Conditions, columns: RuleColumns) -> None:
    """Give each bound exactly the value that its text states, before the rule is measured."""
    for condition in rule[:]:
        column, low, high, _ = condition.item()
        if column >= 0 and columns.scale(column):
            condition["low"], condition["high"] = np.ceil(low), np.nextafter(np.ceil(high) - 1, np.inf)
        else:
            condition["low"], condition["high"] = float(_figure(low)), float(_figure(high))


def write_rule(rule: Conditions, columns: RuleColumns) -> str:
    """Columns come in the order in which they were chosen, and each one's conditions together."""
    parts = []
    for column in dict.fromkeys(rule["column"][rule["column"] >= 0].tolist()):
        name = columns.name(column)
        name = f"`{name.replace('`', '``')}`" if _CONFUSING.search(name) else name
        parts += [f"{name} {test}" for test in _tests(rule[rule["column"] == column], column, columns)]
    return " and ".join(parts)


def _tests(conditions: Any, column: int, columns: RuleColumns) -> Iterator[str]:
    low, high = conditions["low"].max(), conditions["high"].min()
    if levels := columns.levels(column):
        bits = int(np.bitwise_and.reduce(conditions["levels"]))
        negated = bits >> len(levels)  # the rare levels can be admitted only by naming the others
        named = [_quoted(level) for code, level in enumerate(levels) if (bits >> code & 1) != negated]
        yield f"is {'not ' * negated}{'one of ' * (len(named) > 1)}{', '.join(named)}"
    elif words := columns.scale(column):
        first, last = int(max(low, 1)), int(min(high, len(words)))
        if first == last:
            yield f"is {_quoted(words[first - 1])}"
            return
        if low > -np.inf:
            yield f"is at least {_quoted(words[first - 1])}"
        if high < np.inf:
            yield f"is at most {_quoted(words[last - 1])}"
    else:
        if low > -np.inf:
            yield f">= {_figure(low)}"
        if high < np.inf:
            yield f"< {_figure(high)}"


def _figure(bound: float) -> str:
    return f"{bound + 0.0:.15g}"  # adding turns -0 into 0


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
