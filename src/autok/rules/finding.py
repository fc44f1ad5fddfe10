"""Search for rules on a sample, and measure them on every row."""

import numpy as np

from autok.core.labelling import Labelling
from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.jit import read_only
from autok.numeric.parallel import map_blocks
from autok.result import Rule
from autok.rules.columns import RuleColumns
from autok.rules.conditions import CONDITION, MOST_CONDITIONS, MOST_LEVELS, Conditions, count_matches
from autok.rules.sample import draw_rows, make_sample
from autok.rules.search import search_rules
from autok.rules.wording import settle_bounds, write_rule


def find_rules(columns: RuleColumns, labelling: Labelling, used: Mask) -> Conditions:
    """A rule for each cluster, on the `used` columns. Where rows have weights, they count by them."""
    features = columns.features
    weights = None if features.weights is None else features.weights / features.weights.max()
    totals = np.bincount(labelling.labels + 1, weights).astype(float)
    n_levels = np.array(features.layout.levels)
    searched = np.flatnonzero(used & (n_levels <= MOST_LEVELS))
    # Users may not see a gap where autok does, as in "none", and would then count it as "is not".
    negatable = n_levels[searched] > 0
    if features.incomplete is not None:
        negatable[negatable] = [not np.isnan(features.values[:, at]).any() for at in searched[negatable]]
    negatable &= features.usable.all()
    rows, weights = draw_rows(labelling, totals)
    values, labels = columns.values(rows)[:, searched], labelling.labels[rows]
    rules = np.full((labelling.k, MOST_CONDITIONS), np.array((-1, -np.inf, np.inf, 0), CONDITION))
    sample = make_sample(values, n_levels[searched], negatable, labels, weights)
    search_rules(sample, totals[1:], rules, np.empty(1, CONDITION))
    rules["column"] = np.append(searched, -1)[rules["column"]]
    for rule in rules:
        settle_bounds(rule, columns)
    return rules


def count_rule_matches(columns: RuleColumns, labels: Ints, weights: Floats, rules: Conditions) -> Floats:
    """For each cluster's rule, the weight of its own rows that meet it, and that of all rows that do."""

    def count(rows: slice) -> Floats:
        return count_matches(read_only(columns.values(rows)), labels[rows], weights[rows], rules)

    counts = [np.zeros((2, len(rules))), *map_blocks(count, *columns.features.values.shape)]
    if columns.features.weights is None and len(others := columns.unusable_values()):
        noise = np.full(len(others), -1, labels.dtype)
        counts.append(count_matches(read_only(others), noise, np.ones(len(others)), rules))
    return np.asarray(np.sum(counts, axis=0))


def write_rules(
    columns: RuleColumns, rules: Conditions, matches: Floats, totals: Floats
) -> list[Rule | None]:
    """`totals` are the clusters' weights, in the units of `matches`."""
    return [
        Rule(text=write_rule(rule, columns), precision=own / selected, recall=min(own / total, 1))
        if own and rule["column"].max() >= 0
        else None
        for rule, own, selected, total in zip(rules, *matches, totals, strict=True)
    ]
