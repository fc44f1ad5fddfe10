"""One line for each cluster, such as "income about 86,000 (high), plan gold (92%), Channel 2"."""

from collections import defaultdict
from collections.abc import Hashable, Iterable

import numpy as np

from autok.numeric.arrays import Ints
from autok.profile.column_statistics import ColumnStatistics
from autok.profile.columns import Columns
from autok.profile.descriptions.terms import NOTABLE, Sample, column_terms
from autok.profile.names import readable_names

_TERMS = 3  # more do not read as one line
_LONGEST_LINE = 100  # characters; past them, only what tells two clusters apart is added
_FALLBACK_TERMS = 2  # for a cluster that is notable in nothing
_BEST_SEPARATING, _BEST_OF_EACH = 16, 5  # the columns that are looked at; each costs a sort of the sample
_WELL_STATED = 0.5  # a column that less of a cluster states does not describe it
_DECIMALS = 3  # what is ranked is rounded first, so that the order of summing cannot reorder it


def describe_clusters(columns: Columns, stats: ColumnStatistics, typical_numbers: Ints) -> list[str]:
    """No two are alike. `typical_numbers` are the typical rows, as the user counts them."""
    k = columns.labelling.k
    if k == 1:
        return ["all rows, as one group" if columns.labelling.labels.min() == 0 else "all clustered rows"]
    writer = _Writer(columns, stats)
    chosen = [writer.choose(cluster) for cluster in range(k)]
    for _ in range(_TERMS - 1):
        for group in _alike(writer.gist(cluster, chosen[cluster]) for cluster in range(k)):
            writer.tell_apart(chosen, group)
    lines = [writer.line(cluster, chosen[cluster]) for cluster in range(k)]
    for group in _alike(lines):
        for cluster in group:
            lines[cluster] = writer.line(cluster, chosen[cluster], as_range=True)
    for group in _alike(lines):
        for cluster in group:
            lines[cluster] += f", like row {typical_numbers[cluster]}"
    return lines


def _alike(items: Iterable[Hashable]) -> list[list[int]]:
    """The groups of places that hold the same item."""
    places = defaultdict(list)
    for place, item in enumerate(items):
        places[item].append(place)
    return [group for group in places.values() if len(group) > 1]


def _candidates(columns: Columns, stats: ColumnStatistics) -> Ints:
    """Among the columns that the clustering used: those that separate best, overall or for some cluster."""
    starts, used = columns.layout.starts[:-1], np.flatnonzero(columns.used)
    separation = np.maximum.reduceat(stats.separation, starts)[used]
    differences = np.maximum.reduceat(abs(stats.differences), starts, axis=1)[:, used]
    overall = np.argsort(-separation, kind="stable")[:_BEST_SEPARATING]
    each = np.argsort(-differences, kind="stable")[:, :_BEST_OF_EACH]
    places = [place for place in columns.layout.sphere if columns.used[place[0]]]
    return np.union1d(used[np.union1d(overall, each)], np.array(places, int))


class _Writer:
    """A column is known here by its place among the candidates."""

    def __init__(self, columns: Columns, stats: ColumnStatistics) -> None:
        candidates, sample = _candidates(columns, stats).tolist(), Sample(columns.labelling)
        names = readable_names(columns.names)  # all of them, or one could be taken for another
        self._names = [names[column] for column in candidates]
        self._terms = [column_terms(columns, stats, sample, column) for column in candidates]
        self._coverage = stats.coverage[:, columns.layout.starts[candidates]]
        self._strengths = np.column_stack([terms.strengths for terms in self._terms]).round(_DECIMALS)
        self._separation = (columns.labelling.shares @ self._strengths**2).round(_DECIMALS)
        self._partners = {
            candidates.index(one): candidates.index(other)
            for place in columns.layout.sphere
            for one, other in (place, place[::-1])
            if one in candidates
        }
        self._texts: dict[tuple[int, int, bool], str] = {}

    def choose(self, cluster: int) -> list[int]:
        """The columns that are notable in themselves and beside the strongest, which comes first."""
        coverage = self._coverage[cluster]
        stated = np.flatnonzero((coverage > 0) & (coverage >= min(_WELL_STATED, coverage.max())))
        strengths = self._strengths[cluster, stated]
        order = np.argsort(-strengths, kind="stable")
        notable = order[strengths[order] >= max(NOTABLE, strengths.max(initial=0) / 2)]
        fallback = np.argsort(-self._separation[stated], kind="stable")[:_FALLBACK_TERMS]
        chosen: list[int] = []
        for column in stated[notable if len(notable) else fallback].tolist():
            longer = self._with_partners(cluster, [*chosen, column])
            if chosen and (len(longer) > _TERMS or len(self.line(cluster, longer)) > _LONGEST_LINE):
                break
            if not self._repeats(cluster, column, chosen):
                chosen = longer
            if len(chosen) == _TERMS:
                break
        return chosen

    def _with_partners(self, cluster: int, chosen: list[int]) -> list[int]:
        """A latitude means little without its longitude."""
        partners = (self._partners.get(column, column) for column in chosen)
        return [c for c in dict.fromkeys([*chosen, *partners]) if self._coverage[cluster, c] > 0]

    def _repeats(self, cluster: int, column: int, chosen: list[int]) -> bool:
        """Whether a phrase such as "no internet service" is said already, of the same rows."""
        gist, strengths = self._terms[column].gist(cluster), self._strengths[cluster]
        same = (self._terms[c].gist(cluster) == gist and strengths[c] == strengths[column] for c in chosen)
        return " " in str(gist) and any(same)

    def gist(self, cluster: int, chosen: list[int]) -> Hashable:
        return frozenset((column, self._terms[column].gist(cluster)) for column in chosen)

    def tell_apart(self, chosen: list[list[int]], group: list[int]) -> None:
        """Name the column in which `group` differs most, if need be in place of the weakest."""
        ranges = np.array([np.ptp(terms.positions[group], axis=0).max() for terms in self._terms])
        ranges = (ranges * (self._coverage[group].min(axis=0) > 0)).round(_DECIMALS)
        column = int(ranges.argmax())
        if ranges[column] >= NOTABLE and column not in chosen[group[0]]:
            for cluster in group:
                kept = chosen[cluster][: _TERMS - 1 - (column in self._partners)]
                chosen[cluster] = self._with_partners(cluster, [column, *kept])

    def line(self, cluster: int, chosen: list[int], *, as_range: bool = False) -> str:
        """In the table's order of columns, so that clusters are easy to compare."""
        for column in chosen:
            if (key := (cluster, column, as_range)) not in self._texts:
                self._texts[key] = self._terms[column].text(cluster, as_range=as_range)
        parts = [f"{self._names[c]} {self._texts[cluster, c, as_range]}" for c in sorted(chosen)]
        return ", ".join(parts) or "no value in the columns that tell the clusters apart"
