"""The sampled rows' silhouettes, cluster by cluster."""

import numpy as np

from autok.core.labelling import Labelling
from autok.numeric.arrays import Floats


def silhouettes_by_cluster(labelling: Labelling) -> list[Floats]:
    """A rising array for each cluster; no arrays when there is a single cluster."""
    if labelling.silhouettes is None:
        return []
    labels = labelling.labels[labelling.sample]
    ordered = labelling.silhouettes[np.lexsort((labelling.silhouettes, labels))]
    return np.split(ordered, np.cumsum(np.bincount(labels))[:-1])
