"""Users' names and values in the page: short, distinct, and in their own direction of writing."""

import re
from collections import defaultdict

from markupsafe import Markup, escape

from autok.profile.names import shortened
from autok.result import Feature, Result

_LONGEST_COLUMN = 60  # characters
_JOINT = re.compile(r"(?<=[^\W_]_)(?=[^\W_])|(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=…)(?=.)")
_RIGHT_TO_LEFT = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"  # Hebrew, Arabic and the scripts between them
# A phrase in those scripts. Our own words, commas, brackets and signs end it.
_PHRASE = re.compile(rf"([{_RIGHT_TO_LEFT}](?:[{_RIGHT_TO_LEFT}\u200c\u200d\d _./?…-]*[{_RIGHT_TO_LEFT}])?)")


class Names:
    """The same label throughout the report for each column, and for each of a column's values."""

    def __init__(self, result: Result) -> None:
        features = [*result.separating_columns, *(trait for each in result.clusters for trait in each.traits)]
        values: defaultdict[str, set[str]] = defaultdict(set)
        for feature in features:
            values[feature.category or feature.column].update(
                [] if feature.level is None else [feature.level]
            )
        for column in result.separating_columns:
            values[column.category or column.column].update(column.scale or [])
        for cluster in result.clusters:
            for category in cluster.categories:
                values[category.column].add(category.value)
            for name, word in cluster.typical_row.words.items():
                values[name].add(word)
        columns = [
            *values,
            *(result.source_columns or result.columns),
            *(o.column for o in result.outliers.rows),
        ]
        self._columns = dict(zip(columns, shortened(columns, _LONGEST_COLUMN), strict=True))
        self._values = {name: dict(zip(own, shortened([*own]), strict=True)) for name, own in values.items()}

    def column(self, name: str) -> Markup:
        return _isolated(self._columns.get(name, name))

    def value(self, column: str, value: str) -> Markup:
        return _isolated(self._values[column][value])

    def feature(self, feature: Feature) -> Markup:
        if feature.category is None or feature.level is None:
            return self.column(feature.column)
        return self.column(feature.category) + ": " + self.value(feature.category, feature.level)


def sentence(text: str) -> Markup:
    """Our words around the user's. A browser would swap an Arabic name with the figure after it."""
    parts = _PHRASE.split(text)
    return Markup().join(_isolated(part) if at % 2 else _breakable(part) for at, part in enumerate(parts))


def _isolated(text: str) -> Markup:
    return Markup("<bdi>{}</bdi>").format(_breakable(text)) if _PHRASE.search(text) else _breakable(text)


def _breakable(text: str) -> Markup:
    """A line may break between the words of a name such as net_income, as it would at a space."""
    return Markup("<wbr>").join(map(escape, _JOINT.split(text)))
