"""Tell texts and sparse rows that have topics from those whose terms were dealt at random.

Rows that happen to share one term lie together, so even random ones fall into many small groups, and those
recur. Only in real topics do the same terms keep meeting.
"""

from typing import Any

import numpy as np
from scipy import sparse

from autok.core.features import Features
from autok.core.problem import Problem
from autok.numeric.arrays import Floats, Ints
from autok.numeric.parallel import map_blocks
from autok.preprocess.vectors import is_mostly_zero

_MOST_ROWS, _MOST_CELLS = 20_000, 300_000  # bound the time; only cells that are not zero count
_COMMON = 0.2  # of the rows; a term in more is part of the phrasing
_FEWEST_TERMS = 3  # shared ones in a typical row; with fewer, two rows can hardly meet in more than one
_ROUNDS = 5  # of swaps, after which next to no cell is where it was
_ANCHORS, _NEAREST = 500, 3
_SURE = 3.0  # standard errors


def are_dealt_at_random(problem: Problem, rows: Ints) -> bool:
    """Whether `rows` are as like their nearest neighbours as they would be with their terms shuffled."""
    rows = rows[np.sort(np.unique(rows, return_index=True)[1])][:_MOST_ROWS]
    if (matrix := _terms(problem.features, rows)) is None or not matrix.nnz:
        return False
    matrix = _telling(matrix[: max(_ANCHORS, matrix.indptr.searchsorted(_MOST_CELLS))])
    if np.median(np.diff(matrix.indptr)) < _FEWEST_TERMS:
        return False
    shuffled = _shuffled(matrix, np.random.default_rng(problem.spec.seed))
    excess = _likeness(matrix) - _likeness(shuffled)
    return bool(abs(excess.mean()) < _SURE * excess.std() / len(excess) ** 0.5)


def _terms(features: Features, rows: Ints) -> Any:
    """A CSR array, if the rows have terms. The columns of a plain array that is mostly zeros are such."""
    if features.terms is not None:
        return features.terms(rows)
    if not is_mostly_zero(features.values[rows[:_ANCHORS]]):
        return None
    blocks = map_blocks(
        lambda part: sparse.csr_array(np.nan_to_num(features.values[rows[part]])),
        len(rows),
        features.values.shape[1],
    )
    return sparse.vstack(blocks, format="csr")


def _telling(matrix: Any) -> Any:
    """The terms that several rows have but few do, the rarer weighing more."""
    terms, places, holders = np.unique(matrix.indices, return_inverse=True, return_counts=True)
    n_rows = matrix.shape[0]
    weights = np.log(n_rows / holders) * ((holders > 1) & (holders <= _COMMON * n_rows))
    values = matrix.data / abs(matrix.data).max() * weights[places]
    weighted = sparse.csr_array((values, places, matrix.indptr.copy()), (n_rows, len(terms)))
    weighted.eliminate_zeros()
    return weighted


def _shuffled(matrix: Any, rng: np.random.Generator) -> Any:
    """Pairs of cells swap rows, unless a row would get a term twice. Rows and terms keep their counts."""
    cells = matrix.tocoo(copy=True)
    rows, starts = cells.row, cells.col.astype(np.int64) * matrix.shape[0]
    for _ in range(_ROUNDS):
        pairs = rng.permutation(len(rows))[len(rows) % 2 :].reshape(2, -1)
        wanted = starts[pairs] + rows[pairs[::-1]]
        _, places, claims = np.unique(
            np.append(wanted, starts + rows), return_inverse=True, return_counts=True
        )
        pairs = pairs[:, (claims[places[: wanted.size]] == 1).reshape(2, -1).all(axis=0)]
        rows[pairs] = rows[pairs[::-1]]
    return sparse.csr_array((cells.data, (rows, cells.col)), matrix.shape)


def _likeness(matrix: Any) -> Floats:
    """For some rows, their mean cosine with the nearest others."""
    units = sparse.diags_array(1 / np.sqrt(matrix.power(2).sum(axis=1)).clip(1e-150)) @ matrix
    cosines = (units[:_ANCHORS].astype(np.float32) @ units.T.astype(np.float32)).toarray()
    np.fill_diagonal(cosines, 0)
    cosines.partition(-_NEAREST)
    return np.asarray(cosines[:, -_NEAREST:].mean(axis=1))
