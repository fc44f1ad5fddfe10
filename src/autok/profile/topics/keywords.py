"""The terms that set each cluster apart."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from autok.numeric.arrays import Ints

_CANDIDATES = 40  # for each cluster, of which some will be forms of one word
_USUAL_SHARE = 0.01  # of rows that have a term, to compare with where there is no other cluster
_LEAST_LIFT = 2  # times as common as elsewhere; this keeps out the function words of any language


def distinctive_terms(counts: Any, labels: Ints, k: int) -> Iterator[Ints]:
    """For each cluster, columns of the sparse `counts` that many of its rows have and few others, best first.

    A term scores its part in the Kullback-Leibler divergence of the cluster from the rest.
    """
    members = csr_array((np.ones(len(labels)), (labels, np.arange(len(labels)))), shape=(k, len(labels)))
    having = (members @ (counts != 0)).tocsr()
    totals, sizes = having.sum(axis=0), np.bincount(labels, minlength=k)
    for cluster, size in enumerate(sizes.tolist()):
        own = slice(*having.indptr[cluster : cluster + 2])
        terms, rows = having.indices[own], having.data[own]
        elsewhere = (totals[terms] - rows + 0.5) / (len(labels) - size + 1) if k > 1 else _USUAL_SHARE
        lift = rows / size / elsewhere
        best = np.lexsort((terms, -rows * np.log(lift)))
        best = best[(lift[best] >= _LEAST_LIFT) & (rows[best] >= min(2, rows.max(initial=0)))]
        yield terms[best[:_CANDIDATES]]
