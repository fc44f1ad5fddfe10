"""Gather the candidates of every view, without repeats."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from autok.methods.auto.candidates.agreement import measure_agreement
from autok.methods.auto.candidates.proposals import Proposer, Recipe
from autok.monitor import Monitor
from autok.numeric.arrays import Ints

_SAME = 0.995


@dataclass(frozen=True)
class Candidate:
    proposer: Proposer
    recipe: Recipe
    labels: Ints
    sizes: Ints
    families: set[str]  # all that found this partition

    @property
    def k(self) -> int:
        return len(self.sizes)


def propose(proposer: Proposer, required: Collection[int], monitor: Monitor) -> list[Candidate]:
    """One view's candidates. Once `watch` says stop, k-means alone proposes."""
    fewest = np.clip(len(proposer.view.points) // 40, 2, 4)
    found = []
    for recipe in proposer.recipes(required):
        if recipe.family != "kmeans" and monitor.is_over():
            break
        labels = proposer.make(recipe)
        sizes = np.bincount(labels)
        labels = (np.cumsum(sizes > 0, dtype=np.int32) - np.int32(1))[labels]
        sizes = sizes[sizes > 0]
        if len(sizes) > 1 and sizes.min() >= fewest:
            found.append(Candidate(proposer, recipe, labels, sizes, {recipe.family}))
    if not found:
        return []
    rand = measure_agreement(np.array([candidate.labels for candidate in found])).rand
    counts = np.array([candidate.k for candidate in found])
    alike = (rand > _SAME) & (counts == counts[:, None])
    kept = np.zeros(len(found), bool)
    for place, candidate in enumerate(found):
        earlier = np.flatnonzero(alike[place] & kept)
        if len(earlier):
            found[earlier[0]].families.add(candidate.recipe.family)
        kept[place] = not len(earlier)
    return [candidate for candidate, keep in zip(found, kept, strict=True) if keep]
