"""Tell texts and sparse rows that have topics from those whose terms were dealt at random.

Rows that happen to share one term lie together, so even random ones fall into many small groups, and those
recur. Only in real topics do the same terms keep meeting.
"""

from typing import Any

import numpy as np
from scipy import sparse

from autok.core.features import Features
from autok.core.problem import Problem
from autok.methods.auto.topics.levels import FEWEST_ROWS
from autok.numeric.arrays import Floats, Ints
from autok.numeric.parallel import map_blocks
from autok.preprocess.vectors import is_mostly_zero

_MOST_ROWS, _MOST_CELLS = 5000, 40_000  # bound the time; only cells that are not zero count
_COMMON = 0.2  # of the rows; a term in more cannot be what makes many groups
_FEWEST_TERMS = 3  # in a typical row; with fewer, two rows can hardly meet in more than one
_CROWDED = 0.5  # of the cells; with more in use, few can move in a shuffle
_ROUNDS = 5  # of swaps, after which next to no cell is where it was
_ANCHORS, _NEAREST = 400, 3
_LEAST_SPREADS = 0.5, 1e-4  # of `_in_common`, which may be the same in every shuffle of a few rows
_SURE = {3: 20.0, 20: 3.0}  # standard deviations, after so many shuffles; most real topics need only a few


def are_dealt_at_random(problem: Problem, rows: Ints, *, in_many_groups: bool) -> bool:
    """Whether `rows` have as much in common as they would with their terms shuffled."""
    rows = rows[np.sort(np.unique(rows, return_index=True)[1])][:_MOST_ROWS]
    if (matrix := _terms(problem.features, rows)) is None or not matrix.nnz:
        return False
    matrix = matrix[: max(_ANCHORS, matrix.indptr.searchsorted(_MOST_CELLS))]
    if not _can_be_judged(matrix := _telling(matrix, _COMMON if in_many_groups else 1)):
        return False
    rng, found = np.random.default_rng(problem.spec.seed), _in_common(matrix)
    by_chance: list[Floats] = []
    for count, sure in _SURE.items():
        by_chance += [_in_common(_shuffled(matrix, rng)) for _ in range(count - len(by_chance))]
        spread = np.std(by_chance, axis=0, ddof=1) + _LEAST_SPREADS
        if (abs(found - np.mean(by_chance, axis=0)) > sure * spread).any():
            return False
    return True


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


def _telling(matrix: Any, commonest: float) -> Any:
    """The terms that up to the share `commonest` of the rows have. The rarer weigh more."""
    terms, places, holders = np.unique(matrix.indices, return_inverse=True, return_counts=True)
    n_rows = matrix.shape[0]
    weights = np.log(n_rows / holders) * (holders <= commonest * n_rows)
    values = matrix.data / abs(matrix.data).max() * weights[places]
    weighted = sparse.csr_array((values, places, matrix.indptr.copy()), (n_rows, len(terms)))
    weighted.eliminate_zeros()
    return weighted


def _can_be_judged(matrix: Any) -> bool:
    """Not if it is crowded, or if a typical row has so few terms that one of them may be its topic."""
    holders, n_rows = np.bincount(matrix.indices, minlength=1), matrix.shape[0]
    if matrix.nnz > _CROWDED * n_rows * np.count_nonzero(holders):
        return False

    def typical(least: int) -> float:
        """A row's number of terms, of those that `least` rows have."""
        return float(np.median(np.bincount(matrix.tocoo().row, holders[matrix.indices] >= least, n_rows)))

    return typical(2) >= _FEWEST_TERMS or (typical(1) >= _FEWEST_TERMS and not typical(FEWEST_ROWS))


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


def _in_common(matrix: Any) -> Floats:
    """How often some rows share a pair of terms with another row, and their mean cosine with the nearest.

    The first is much the keener test. The second also sees rows that are alike only in their values.
    """
    shared = _with_anchors((matrix != 0).astype(np.float32))
    cosines = _with_anchors(
        sparse.diags_array(1 / np.sqrt(matrix.power(2).sum(axis=1)).clip(1e-150)) @ matrix
    )
    cosines.partition(-_NEAREST)
    return np.array([np.vdot(shared, shared - 1) / 4, cosines[:, -_NEAREST:].mean()])


def _with_anchors(matrix: Any) -> Floats:
    products: Floats = (matrix[:_ANCHORS].astype(np.float32) @ matrix.T.astype(np.float32)).toarray()
    np.fill_diagonal(products, 0)
    return products
