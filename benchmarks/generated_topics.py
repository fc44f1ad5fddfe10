"""Unit vectors around known topics, shaped like the embeddings of texts."""

import numpy as np
from numpy.typing import NDArray

_BLOCK_ROWS = 10_000


def generate_topics(
    rows: int,
    topics: int,
    seed: int,
    *,
    columns: int = 384,
    noise: float = 1.2,
    unevenness: float = 1.0,
    themes: float = 0.0,
    subtopics: float = 0.0,
    decay: float = 0.0,
) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    """The vectors, and the topic of each.

    A vector is the sum of a part that all share and parts for its theme, its topic, its subtopic and itself.
    The topic's has length 1; `themes`, `subtopics` and `noise` are the lengths of the others. Sizes are
    lognormal with sigma `unevenness`, and the spread along the nth axis is n to the power of minus `decay`.
    """
    rng = np.random.default_rng(seed)
    spreads = np.arange(1, columns + 1) ** -decay
    spreads = (spreads / np.linalg.norm(spreads)).astype(np.float32)

    def draw(count: int) -> NDArray[np.float32]:
        return rng.standard_normal((count, columns), np.float32) * spreads

    shares = rng.lognormal(0, unevenness, topics)
    labels = rng.choice(topics, rows, p=shares / shares.sum())
    n_themes, each = max(2, round(topics**0.5)), 30
    centres = draw(1) / 2 + themes * draw(n_themes)[rng.integers(n_themes, size=topics)] + draw(topics)
    offsets = subtopics * draw(topics * each) * rng.lognormal(0, 0.3, (topics * each, 1))
    popularity = 1 / np.arange(3, each + 3)
    within = labels * each + rng.choice(each, rows, p=popularity / popularity.sum())
    looseness = noise * rng.lognormal(0, 0.15, topics)[labels] * rng.lognormal(0, 0.2, rows)
    vectors = np.empty((rows, columns), np.float32)
    for start in range(0, rows, _BLOCK_ROWS):
        part = slice(start, start + _BLOCK_ROWS)
        block = (
            centres[labels[part]] + offsets[within[part]] + looseness[part, None] * draw(len(labels[part]))
        )
        vectors[part] = block / np.linalg.norm(block, axis=1, keepdims=True)
    return vectors, labels
