"""Gather the candidates of every view, without repeats."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from autok.methods.auto.candidates.agreement import measure_agreement
from autok.methods.auto.candidates.proposals import Proposer, Recipe
from autok.monitor import Monitor
from autok.numeric.arrays import Ints

_SAME = 0.995  # adjusted Rand index; two such partitions differ in a row or two
_FEWEST_ROWS = (2, 4)  # in a cluster, growing with the sample; fewer are outliers


@dataclass(frozen=True)
class Candidate:
    proposer: Proposer
    labels: Ints
    sizes: Ints
    recipes: list[Recipe]  # all that made this partition

    @property
    def recipe(self) -> Recipe:
        return self.recipes[0]

    @cached_property
    def families(self) -> set[str]:
        return {recipe.family for recipe in self.recipes}

    @property
    def k(self) -> int:
        return len(self.sizes)


def propose(
    proposer: Proposer, required: Collection[int], monitor: Monitor, only_latent: bool
) -> list[Candidate]:
    """One view's candidates. Once `monitor` says stop, k-means alone proposes."""
    fewest = np.clip(len(proposer.view.points) // 40, *_FEWEST_ROWS)
    found = []
    # Of equal partitions the first is kept, and latent classes are the better model for new rows.
    recipes = chain(
        () if monitor.is_over() else proposer.latent_recipes(required),
        () if only_latent else proposer.recipes(required),
    )
    for recipe in recipes:
        if recipe.family != "kmeans" and monitor.is_over():
            continue
        labels = proposer.make(recipe)
        sizes = np.bincount(labels)
        labels = (np.cumsum(sizes > 0, dtype=np.int32) - np.int32(1))[labels]
        sizes = sizes[sizes > 0]
        if len(sizes) > 1 and sizes.min() >= fewest:
            found.append(Candidate(proposer, labels, sizes, [recipe]))
    if not found:
        return []
    rand = measure_agreement(np.array([candidate.labels for candidate in found])).rand
    counts = np.array([candidate.k for candidate in found])
    alike = (rand > _SAME) & (counts == counts[:, None])
    kept = np.zeros(len(found), bool)
    for place, candidate in enumerate(found):
        earlier = np.flatnonzero(alike[place] & kept)
        if len(earlier):
            found[earlier[0]].recipes.append(candidate.recipe)
        kept[place] = not len(earlier)
    return [candidate for candidate, keep in zip(found, kept, strict=True) if keep]
