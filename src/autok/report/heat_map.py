"""The heat map of cluster means: its rows, its cells, and its division into tables."""

from bisect import bisect
from collections import defaultdict
from itertools import chain

import numpy as np

from autok.profile.columns import wrapped
from autok.profile.wording import number, percent, rough
from autok.result import ClusterProfile, Result, SeparatingColumn

_ROWS = 20  # of the heat map
_FEWEST_LEVELS, _MOST_LEVELS = 3, 6  # of one category: about one for each cluster
_WHOLE = 1 - 1e-9  # shares that add up to this leave no room for another level
_SHADES = (0.2, 0.5, 0.9, 1.5)  # standard deviations from the overall mean
_PAGE_WIDTH = 80  # characters of figures that fit on upright A4 or Letter, beside the rows' names
_NARROWEST_CELL = 5  # characters: a cluster's mark and number


def shown_columns(result: Result) -> list[list[SeparatingColumn]]:
    """The heat map's rows, by column and the strongest first. A category has a few of its levels."""
    grouped = defaultdict(list)
    for feature in result.separating_columns:
        grouped[feature.category or feature.column].append(feature)
    offered = []
    for features in grouped.values():
        mirrored = len(features) == 2 and features[0].mean + features[1].mean >= _WHOLE
        # Of two levels that add up to all, the later is the "yes" or "true" that a reader looks for.
        levels = [max(features, key=lambda each: each.column)] if mirrored else features
        offered.append(levels[: min(max(result.k, _FEWEST_LEVELS), _MOST_LEVELS)])
    strongest = sorted(chain(*offered), key=lambda each: -each.separation)[:_ROWS]
    return [shown for levels in offered if (shown := [each for each in levels if each in strongest])]


def heat_tables(result: Result, rows: list[SeparatingColumn]) -> list[list[ClusterProfile]]:
    """The clusters, divided evenly among as few tables as each fit across a printed page."""
    moments = [(row, c.center[row.column], c.spread[row.column]) for row in rows for c in result.clusters]
    moments += [(row, row.mean, row.spread) for row in rows]
    widest = max([_NARROWEST_CELL, *(len(line) for each in moments for line in cell_lines(*each))])
    most = max(1, _PAGE_WIDTH // (widest + 1) - 1)  # the overall mean takes a cell too
    count = -(-result.k // most)
    return [result.clusters[at * result.k // count : (at + 1) * result.k // count] for at in range(count)]


def cell_lines(column: SeparatingColumn, mean: float | None, spread: float | None) -> list[str]:
    """A level's share, or a mean and its spread; nothing if the cluster has no value."""
    if mean is None or spread is None:
        return []
    return [percent(mean)] if column.category else [number(mean, column.spread), f"± {rough(spread)}"]


def shade(mean: float, column: SeparatingColumn) -> str:
    """The stylesheet's class for a cluster's `mean`."""
    gap = float(wrapped(np.array(mean - column.mean))) if column.circular else mean - column.mean
    step = bisect(_SHADES, abs(gap) / column.spread) if column.spread else 0
    return f"{'high' if gap > 0 else 'low'}{step}" if step else "level"
