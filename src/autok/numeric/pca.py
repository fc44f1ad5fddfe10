"""The directions in which rows spread most."""

import numpy as np

from autok.numeric.arrays import Floats

_SPARE_AXES = 16  # extra directions make the last wanted axes converge sooner
_ROUNDS = 3  # each is two passes over the rows, and the axes need only be close


def principal_axes(centred: Floats, most: int, seed: int = 0) -> tuple[Floats, Floats]:
    """Up to `most` orthonormal axes, one to a column and widest first, and the rows' length along each.

    Subspace iteration comes close in time that is linear in the columns, where a full decomposition is cubic.
    It only multiplies by the rows, so they may be a sparse matrix.
    """
    shape = centred.shape[1], min(most + _SPARE_AXES, centred.shape[1])
    basis: Floats = np.random.default_rng(seed).standard_normal(shape, np.float32)
    for _ in range(_ROUNDS):
        basis = np.linalg.qr(centred.T @ (centred @ basis))[0]
    reduced = (centred @ basis).astype(np.float64)
    turns = np.linalg.eigh(reduced.T @ reduced)[1][:, ::-1][:, : min(most, centred.shape[0])]
    return basis @ turns, np.linalg.norm(reduced @ turns, axis=0)
