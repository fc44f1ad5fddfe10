"""Turn generated data sets into what the judge learns from: candidates of known worth."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from joblib import Memory
from scipy.optimize import linear_sum_assignment
from threadpoolctl import threadpool_limits

from autok.core.problem import Problem
from autok.methods.auto.candidate_set import generate_candidates
from autok.methods.auto.views.sample import draw_sample
from autok.numeric.arrays import Floats, Ints
from autok.numeric.parallel import core_allowance
from autok.spec import Spec
from autok.tables import as_table, prepare
from training.generators import generate
from training.generators.common import Labelled


class Example(NamedTuple):
    kind: str
    true_k: int
    names: tuple[str, ...]
    features: Floats
    together: Floats
    counts: Ints  # each candidate's K
    rand: Floats  # each candidate's adjusted Rand index against the classes
    matching: Floats  # the same by clusters rather than pairs, so that small classes count


def make_example(seed: int, folder: Path | None = None) -> Example | None:
    """None where `auto` would have nothing to judge. One kept in `folder` for the same data is used again."""
    kind, data = generate(seed)
    if folder is None:
        return _examine(kind, data, seed)
    return Memory(folder, verbose=0).cache(_examine)(kind, data, seed)


def _examine(kind: str, data: Labelled, seed: int) -> Example | None:
    spec = Spec(seed=seed)
    with core_allowance(lambda: 1), threadpool_limits(1):
        features = prepare(as_table(data.table()), spec)[1]
        proposed = generate_candidates(draw_sample(Problem(features, spec)))
    if proposed is None:
        return None
    classes = data.classes[features.usable][proposed.sample.rows[proposed.kept]]
    known = classes >= 0
    classes = np.unique(classes[known], return_inverse=True)[1]
    true_k = int(classes.max()) + 1
    tables = [
        np.bincount(classes * c.k + c.labels[known], minlength=true_k * c.k).reshape(true_k, c.k)
        for c in proposed.candidates
    ]
    return Example(
        kind,
        true_k,
        tuple(proposed.features),
        np.array(list(proposed.features.values()), np.float16).T,
        proposed.agreement.together.astype(np.float16),
        np.array([candidate.k for candidate in proposed.candidates]),
        np.array([_adjusted_rand(table) for table in tables]),
        np.array([_matching(table) for table in tables]),
    )


def _adjusted_rand(table: Ints) -> float:
    both, rows, columns, every = (
        float((counts * (counts - 1)).sum()) for counts in (table, table.sum(0), table.sum(1), table.sum())
    )
    chance = rows * columns / max(every, 1)
    return (both - chance) / ((rows + columns) / 2 - chance + 1e-9)


def _matching(table: Ints) -> float:
    """The mean Jaccard overlap of classes paired with clusters; one without a partner counts 0."""
    overlaps = table / (table.sum(0) + table.sum(1)[:, None] - table)
    return float(overlaps[linear_sum_assignment(-overlaps)].sum() / max(table.shape))
