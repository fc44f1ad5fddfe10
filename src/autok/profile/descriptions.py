"""One line for each cluster, such as "high income, low spending"."""

from collections import defaultdict

import numpy as np

from autok.core.labelling import Labelling
from autok.numeric.arrays import Floats, Ints
from autok.profile.column_statistics import ColumnStatistics
from autok.profile.wording import about, short_names

_TERMS = 3  # more do not read as one line
_NOTABLE = 0.5  # standard deviations from the other clusters: a difference that shows in a chart
_MAJORITY = 0.5  # "mostly" must be true of most rows

Terms = dict[int, str]  # by column

_SPREAD_DISCOUNT = 3  # spread should be named only where centres coincide, as those of rings do


def describe_clusters(labelling: Labelling, stats: ColumnStatistics, traits: Ints, ranked: Ints) -> list[str]:
    """No two are alike. `traits` has each cluster's strongest columns; `ranked`, the best separating."""
    if labelling.k == 1:
        return ["all rows, as one group"]
    writer = _Writer(labelling, stats, np.union1d(traits, ranked))
    terms = [
        writer.plain_terms(cluster, columns) or writer.middling(ranked)
        for cluster, columns in enumerate(traits)
    ]
    for group in _alike([_line(each) for each in terms]):
        writer.tell_apart(terms, group, ranked)
    lines = [_line(each) for each in terms]
    for group in _alike(lines):
        for cluster in group:
            lines[cluster] += f" (cluster {cluster})"
    return lines


def _line(terms: Terms) -> str:
    return ", ".join(terms[column] for column in sorted(terms))


def _alike(lines: list[str]) -> list[list[int]]:
    """The groups of places that hold the same line."""
    places = defaultdict(list)
    for place, line in enumerate(lines):
        places[line].append(place)
    return [group for group in places.values() if len(group) > 1]


class _Writer:
    def __init__(self, labelling: Labelling, stats: ColumnStatistics, columns: Ints) -> None:
        features = labelling.problem.features
        self._names = dict(zip(columns, short_names([features.names[c] for c in columns]), strict=True))
        self._groups = features.layout.groups
        self._centers = labelling.centers
        self._stats = stats

    def plain_terms(self, cluster: int, columns: Ints) -> Terms:
        """High or low, for the columns that are notable in themselves and beside the strongest."""
        differences = self._stats.differences[cluster, columns].tolist()
        least = max(_NOTABLE, abs(differences[0]) / 2)
        notable = [(c, d) for c, d in zip(columns.tolist(), differences, strict=True) if abs(d) >= least]
        # Being mostly one level of a category says all there is to say about its other levels.
        settled = {self._groups[c] for c, d in notable if d > 0 and self._groups[c] >= 0}
        telling = [(c, d) for c, d in notable if d > 0 or self._groups[c] not in settled]
        return {c: f"{self._word(cluster, c, d)} {self._names[c]}" for c, d in telling[:_TERMS]}

    def _word(self, cluster: int, column: int, difference: float) -> str:
        if self._groups[column] < 0:
            return "high" if difference > 0 else "low"
        if difference < 0:
            return "less often"
        return "mostly" if self._centers[cluster, column] > _MAJORITY else "more often"

    def middling(self, ranked: Ints) -> Terms:
        return {column: f"average {self._names[column]}" for column in ranked[:2].tolist()}

    def tell_apart(self, terms: list[Terms], group: list[int], ranked: Ints) -> None:
        """Add figures from the columns in which `group` differs most, until its lines differ."""
        overall = self._stats.overall_spread[ranked]
        cells = np.ix_(np.array(group), ranked)
        figures: Floats = np.hstack([self._centers[cells], self._stats.spreads[cells]])
        unit = np.where(overall > 0, overall, np.inf)
        ranges = (np.ptp(figures, axis=0) / np.append(unit, _SPREAD_DISCOUNT * unit)).round(4)
        for place in np.argsort(-ranges, kind="stable")[:_TERMS]:
            if not ranges[place] or not _alike([_line(terms[cluster]) for cluster in group]):
                return
            column = int(ranked[place % len(ranked)])
            word = "about" if place < len(ranked) else "spread"
            for cluster, figure in zip(group, figures[:, place].tolist(), strict=True):
                detail = f"{word} {about(figure, self._stats.overall_spread[column])}"
                term = terms[cluster].get(column)
                terms[cluster][column] = f"{term} ({detail})" if term else f"{self._names[column]} {detail}"
