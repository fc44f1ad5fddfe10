"""Find each cluster's rule: add the conditions that most improve F1, then revise each given the others.

One pass over the sample picks each cluster's most telling columns, and its search looks at those alone.
"""

from typing import Any

import numpy as np

from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.jit import kernel
from autok.rules.bounds import round_bound
from autok.rules.choices import choose_on_column
from autok.rules.conditions import MOST_CONDITIONS, Conditions, loss, meets
from autok.rules.sample import BINS, Sample

_MOST_COLUMNS = 16  # that one cluster's search looks at
_OPENING_COLUMNS = 3  # the best of them, for the first condition, which has every row to look at
_LONGER_RULE = 1.05  # the factor by which a condition must lower the loss to earn its place
_EARLY_RECALL = 3  # how much more recall counts in the first round, since no later condition wins a row back
_ROUNDS = 3


@kernel
def search_rules(sample: Sample, sizes: Floats, rules: Conditions, scratch: Conditions) -> None:
    """Fill in `rules`, which start with no conditions. `sizes` are the clusters' weights."""
    losses = np.empty((len(sizes), len(sample.bins)))  # of the best single condition
    for column in range(len(sample.bins)):
        hits, selected = np.zeros((len(sizes) + 1, BINS + 1)), np.zeros(BINS + 1)
        for row, at in enumerate(sample.bins[column]):
            hits[sample.labels[row], at] += sample.weights[row]
            selected[at] += sample.weights[row]
        for cluster, size in enumerate(sizes):
            own = hits[cluster]
            losses[cluster, column] = choose_on_column(
                sample, column, own, selected, size, np.inf, scratch[0]
            )
    for cluster, size in enumerate(sizes):
        if size > 0:
            columns = np.argsort(losses[cluster], kind="mergesort")[:_MOST_COLUMNS]
            _search(sample, cluster, size, columns, rules[cluster])


@kernel
def _search(sample: Sample, cluster: int, size: float, columns: Ints, rule: Conditions) -> None:
    met = np.ones((MOST_CONDITIONS, len(sample.labels)), np.bool_)
    settled = 0  # turns since one last changed the rule
    for turn in range(MOST_CONDITIONS * _ROUNDS):
        slot, is_early = turn % MOST_CONDITIONS, turn < MOST_CONDITIONS - 1
        aim, tried = (
            size * (_EARLY_RECALL if is_early else 1),
            columns if turn else columns[:_OPENING_COLUMNS],
        )
        _choose(sample, cluster, aim, tried, _meet_others(met, slot), rule[slot])
        changed = _apply(sample, rule[slot], met[slot])
        settled = 0 if changed or is_early else settled + 1
        if settled == MOST_CONDITIONS:
            break
    while True:
        for slot in range(MOST_CONDITIONS):
            if rule[slot].column >= 0 and rule[slot].levels == 0:
                round_bound(sample, cluster, size, _meet_others(met, slot), rule[slot])
                _apply(sample, rule[slot], met[slot])
        needless = _needless(sample, cluster, size, rule, met)
        if needless < 0:
            return
        rule[needless].column = -1
        _apply(sample, rule[needless], met[needless])


@kernel
def _choose(sample: Sample, cluster: int, size: float, columns: Ints, admitted: Mask, condition: Any) -> None:
    """Make `condition` the best one for the `admitted` rows, or unused if none divides them."""
    rows, least = np.flatnonzero(admitted), np.inf
    counts = np.empty((2, BINS + 1))  # of the other clusters' rows, and of its own
    condition.column = -1
    for column in columns:
        counts[:] = 0
        bins = sample.bins[column]
        for row in rows:
            counts[int(sample.labels[row] == cluster), bins[row]] += sample.weights[row]
        least = choose_on_column(sample, column, counts[1], counts[0] + counts[1], size, least, condition)
    if len(rows) < len(admitted) and least >= _loss_of(sample, cluster, size, admitted):
        condition.column = -1


@kernel
def _needless(sample: Sample, cluster: int, size: float, rule: Conditions, met: Mask) -> int:
    """The condition that is missed least, if it does not earn its place and is not the only one; or -1."""
    needless, used, least = -1, 0, _LONGER_RULE * _loss_of(sample, cluster, size, _meet_others(met, -1))
    for slot in range(MOST_CONDITIONS):
        if rule[slot].column >= 0:
            used += 1
            without = _loss_of(sample, cluster, size, _meet_others(met, slot))
            if without <= least:
                needless, least = slot, without
    return needless if used > 1 else -1


@kernel
def _loss_of(sample: Sample, cluster: int, size: float, admitted: Mask) -> float:
    hits = selected = 0.0
    for row in range(len(admitted)):
        weight = sample.weights[row] * admitted[row]
        hits += weight * (sample.labels[row] == cluster)
        selected += weight
    return loss(hits, selected, size)


@kernel
def _apply(sample: Sample, condition: Any, met: Mask) -> bool:
    """Mark the rows that meet `condition`, and say whether they are others than before."""
    values, changed = sample.values[condition.column], False
    for row in range(len(met)):
        now = condition.column < 0 or meets(values[row], condition)
        changed, met[row] = changed | (now != met[row]), now
    return changed


@kernel
def _meet_others(met: Mask, slot: int) -> Mask:
    admitted = np.ones(met.shape[1], np.bool_)
    for other in range(len(met)):
        if other != slot:
            for row in range(len(admitted)):
                admitted[row] &= met[other, row]
    return admitted
