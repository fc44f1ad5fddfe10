"""The sampled rows' silhouettes, cluster by cluster."""

import numpy as np

from autok.arrays import Floats
from autok.labelling import Labelling


def silhouettes_by_cluster(labelling: Labelling) -> list[Floats]:
    """A rising array for each cluster; no arrays when there is a single cluster."""
    if labelling.silhouettes is None:
        return []
    labels = labelling.labels[labelling.sample]
    ordered = labelling.silhouettes[np.lexsort((labelling.silhouettes, labels))]
    return np.split(ordered, np.cumsum(np.bincount(labels))[:-1])
