"""Which columns the report shows, and under what names."""

from collections import defaultdict
from itertools import chain

from autok.profile.wording import shortened
from autok.result import Result, SeparatingColumn

_ROWS = 20  # of the heat map
_FEWEST_LEVELS, _MOST_LEVELS = 3, 6  # of one category: about one for each cluster
_LONGEST_NAME = 60  # characters
_WHOLE = 1 - 1e-9  # shares that add up to this leave no room for another level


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


def column_names(result: Result) -> dict[str, str]:
    """A short name for each column that the report may mention, such that no two read alike."""
    features = [*result.separating_columns, *(trait for each in result.clusters for trait in each.traits)]
    names = {feature.category or feature.column for feature in features}
    names |= {category.column for each in result.clusters for category in each.categories}
    ordered = sorted(names | {outlier.column for outlier in result.outliers.rows})
    return dict(zip(ordered, shortened(ordered, _LONGEST_NAME), strict=True))
