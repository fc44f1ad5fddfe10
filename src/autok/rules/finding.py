"""Search for rules on a sample, and measure them on every row."""

import numpy as np

from autok.core.labelling import Labelling
from autok.numeric.arrays import Floats, Mask
from autok.numeric.jit import read_only
from autok.numeric.parallel import map_blocks
from autok.result import Rule
from autok.rules.columns import RuleColumns
from autok.rules.conditions import CONDITION, MOST_CONDITIONS, MOST_LEVELS, Conditions, count_matches
from autok.rules.sample import draw_rows, make_sample
from autok.rules.search import search_rules
from autok.rules.wording import settle_bounds, write_rule
from autok.tables import Encoder, Table


def find_rules(table: Table, encoder: Encoder, labelling: Labelling, used: Mask) -> list[Rule | None]:
    """A rule for each cluster, on the `used` columns. Where rows have weights, its figures go by weight."""
    features = labelling.problem.features
    if labelling.k < 2 or features.marked_as_vectors:
        return [None] * labelling.k
    columns = RuleColumns(table, encoder, features)
    weights = None if features.weights is None else features.weights / features.weights.max()
    if weights is None:
        totals = np.append(len(labelling.labels) - labelling.sizes.sum(), labelling.sizes).astype(float)
    else:
        totals = np.bincount(labelling.labels + 1, weights)
    rules = _search(columns, labelling, used, totals)
    hits, selected = _measure(columns, labelling, weights, rules)
    return [
        Rule(text=write_rule(rule, columns), precision=own / matches, recall=min(own / size, 1))
        if own and rule["column"].max() >= 0
        else None
        for rule, own, matches, size in zip(rules, hits, selected, totals[1:], strict=True)
    ]


def _search(columns: RuleColumns, labelling: Labelling, used: Mask, totals: Floats) -> Conditions:
    features = columns.features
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


def _measure(columns: RuleColumns, labelling: Labelling, weights: Floats | None, rules: Conditions) -> Floats:
    def count(rows: slice) -> Floats:
        labels = labelling.labels[rows]
        own = np.ones(len(labels)) if weights is None else weights[rows]
        return count_matches(read_only(columns.values(rows)), labels, own, rules)

    counts = map_blocks(count, *columns.features.values.shape)
    if weights is None and len(others := columns.unusable_values()):
        noise = np.full(len(others), -1, labelling.labels.dtype)
        counts.append(count_matches(read_only(others), noise, np.ones(len(others)), rules))
    return np.asarray(np.sum(counts, axis=0))
