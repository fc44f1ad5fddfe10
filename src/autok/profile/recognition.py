"""Which clusterings are described as topics."""

from autok.core.labelling import Labelling
from autok.preprocess.vectors import are_directions
from autok.tables.infer.vectors import find_vectors, says_embedding


def are_topics(labelling: Labelling) -> bool:
    """Of text, a sparse matrix or an embedding. Measurements keep their columns, however many they are."""
    features = labelling.problem.features
    if features.marked_as_vectors:
        return True
    names, values = features.column_names, features.values[labelling.sample]
    if len(find_vectors(dict(enumerate(names)), lambda column: values[:, column])) < len(names):
        return False
    return says_embedding(names[0]) or labelling.partition.space.unit_length or are_directions(values)
