"""Gather the candidates of every view, without repeats."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from autok.methods.auto.candidates.agreement import measure_agreement
from autok.methods.auto.candidates.proposals import Proposer, Recipe
from autok.monitor import Monitor
from autok.numeric.arrays import Ints
from autok.numeric.parallel import parallel_map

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
    proposer.prepare()

    def make(recipes: Iterable[Recipe]) -> list[Candidate]:
        made = (_candidate(proposer, r) for r in recipes if r.family == "kmeans" or not monitor.is_over())
        return [candidate for candidate in made if candidate.k > 1 and candidate.sizes.min() >= fewest]

    # Of equal partitions the first is kept, and latent classes are the better model for new rows.
    # They are one task, since each fit decides whether another follows.
    tasks: list[Iterable[Recipe]] = [] if monitor.is_over() else [proposer.latent_recipes(required)]
    tasks += [] if only_latent else [[recipe] for recipe in proposer.recipes(required)]
    found = list(chain.from_iterable(parallel_map(make, tasks)))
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


def _candidate(proposer: Proposer, recipe: Recipe) -> Candidate:
    """With its clusters numbered so that none is empty."""
    labels = proposer.make(recipe)
    sizes = np.bincount(labels)
    if not sizes.all():
        labels, sizes = (np.cumsum(sizes > 0) - 1)[labels], sizes[sizes > 0]
    return Candidate(proposer, labels.astype(np.int32, copy=False), sizes, [recipe])
