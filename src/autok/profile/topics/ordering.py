"""Put topics in a row in which like ones stand together, for the map."""

import numpy as np
from pydantic import BaseModel, Field

from autok.numeric.arrays import Floats


class TopicOrder(BaseModel):
    """The leaves of a hierarchy of the clusters."""

    clusters: list[int] = Field(description="Indices into the result's `clusters`.")
    gaps: list[float] = Field(description="How unlike each is to the next: the height at which they merge.")


def order_topics(means: Floats) -> TopicOrder:
    """By Ward's linkage of the clusters' directions from their common middle."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    if (k := len(means)) < 2:
        return TopicOrder(clusters=[0], gaps=[])
    directions = means - means.mean(axis=0)
    directions /= np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), np.finfo(float).tiny)
    merges = linkage(np.sqrt(np.maximum(2 - 2 * directions @ directions.T, 0))[np.triu_indices(k, 1)], "ward")
    order = leaves_list(merges)
    last, gaps = np.append(np.argsort(order), np.zeros(k - 1, int)), np.zeros(k - 1)  # each node's last place
    for node, (left, right, height, _) in enumerate(merges, k):
        gaps[last[int(left)]], last[node] = height, last[int(right)]
    return TopicOrder(clusters=order.tolist(), gaps=gaps.round(3).tolist())
