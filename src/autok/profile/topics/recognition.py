"""Which clusterings are described as topics."""

import numpy as np

from autok.core.labelling import Labelling
from autok.tables.infer.vectors import find_vectors

_SAME_LENGTH = 0.02  # relative; leaves room for vectors that were rounded or quantised


def are_topics(labelling: Labelling) -> bool:
    """Of text, a sparse matrix or an embedding. Measurements keep their columns, however many they are."""
    features = labelling.problem.features
    if features.is_embedding:
        return True
    names, values = features.column_names, features.values[labelling.sample]
    if sum(map(len, find_vectors(dict(enumerate(names)), lambda column: values[:, column]).values())) < len(
        names
    ):
        return False
    lengths = np.linalg.norm(values, axis=1)
    return names[0].endswith("]") or bool(np.ptp(lengths) <= _SAME_LENGTH * lengths.max())
