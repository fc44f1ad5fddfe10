"""Weights that come beside a table rather than as a column of it, as scikit-learn gives them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from autok.core.features import Features
from autok.core.labelling import label_rows
from autok.core.problem import Partition, Problem
from autok.errors import InputError
from autok.numeric.arrays import Floats

_MOST_COPIED_CELLS = 2**20  # 8 MB; past that, searches work on samples, which are drawn by weight anyway


def with_weights(features: Features, weights: Floats | None) -> Features:
    """`weights` has one for each input row. They multiply those of a weight column."""
    if weights is None:
        return features
    if not weights[features.usable].any():
        raise InputError("sample_weight: every row that has a value has zero weight", field="sample_weight")
    return replace(
        features, weights=weights[features.usable] * (1 if features.weights is None else features.weights)
    )


def search_with_copies(problem: Problem, search: Callable[[Problem], Partition]) -> Partition:
    """A whole weight stands for that many copies of its row, which are also that much more evidence.

    The clusters keep the order that the copies give them, by falling weight.
    """
    features, weights = problem.features, problem.features.weights
    if (
        weights is None
        or (weights % 1).any()
        or weights.sum() * features.values.shape[1] > _MOST_COPIED_CELLS
    ):
        return search(problem)
    rows = np.repeat(np.arange(len(weights)), weights.astype(np.intp))
    gapped = None if features.incomplete is None else features.incomplete[rows]
    terms = features.terms
    copies = replace(
        features,
        values=features.values[rows],
        usable=np.ones(len(rows), np.bool_),
        weights=None,
        incomplete=gapped if gapped is not None and gapped.any() else None,
        terms=None if terms is None else lambda some: terms(rows[some]),
    )
    copied = replace(problem, features=copies)
    return replace(label_rows(copied, search(copied)).partition, gone=[])
