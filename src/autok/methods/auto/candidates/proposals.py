"""Candidate partitions of one view, from every family of models."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

import numpy as np

from autok.algorithms.em import MixtureFit
from autok.algorithms.gaussian_mixture import fit_mixture
from autok.algorithms.graph_cuts import GraphCuts
from autok.algorithms.kmeans.lloyd import KMeansFit
from autok.algorithms.kmeans.sweep import sweep
from autok.algorithms.knn_graph import smoothed
from autok.algorithms.latent_class import Classes
from autok.methods.auto.views.view import View
from autok.methods.common.latent import LatentRows
from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.parallel import side_by_side, unlocked_property

FAMILIES = {
    "kmeans": "k-means",
    "mixture": "a Gaussian mixture",
    "tied_mixture": "a Gaussian mixture whose clusters share one shape",
    "linkage": "merging along the neighbour graph",
    "spectral": "spectral clustering of the neighbour graph",
    "latent_class": "a latent class model",
    "gaps": "cutting at the widest gaps",
    "fine_density": "cutting at narrow valleys in density",
    "density": "cutting at valleys in density",
    "smooth_density": "cutting at broad valleys in density",
}
TREE_FAMILIES = ("gaps", "fine_density", "density", "smooth_density")
_LADDER = (2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 20, 27, 36)  # tried whatever the data
_EM_WORK, _EM_STEPS = 5e7, (5, 30)  # arithmetic for one Gaussian mixture, and the bounds on its steps
_LATENT_STEPS = 30
_LATENT_PATIENCE = 2  # rungs of the ladder without a better BIC
_FEW_DIMENSIONS = 3.5  # in more, density says little


class Recipe(NamedTuple):
    """How a candidate is made. `start` names the family whose partition a mixture starts from."""

    family: str
    k: int
    start: str = "kmeans"


class Proposer:
    """Makes any recipe with up to `k_max` clusters in one view, sharing the work between them."""

    def __init__(self, view: View, k_max: int, seed: int, latent: LatentRows | None = None) -> None:
        self.view, self.latent = view, latent
        self._classes: dict[Recipe, MixtureFit[Classes]] = {}
        self.k_max = min(k_max, len(view.points))
        self._seed = seed

    @unlocked_property
    def kmeans(self) -> list[KMeansFit]:
        """From K = 1 to one past `k_max`, which shows whether `k_max` itself stands out."""
        return sweep(self.view.points, self.k_max + 1, np.random.default_rng(self._seed))

    @unlocked_property
    def _cuts(self) -> GraphCuts:
        return GraphCuts(self.view.graph)

    def prepare(self) -> None:
        """Work out what the recipes share, so that threads can then make them side by side."""
        side_by_side(lambda: self.kmeans, lambda: (self._cuts.spectral_strengths, self.view.trees))

    def among(self, kept: Mask, k_max: int, seed: int) -> "Proposer":
        return Proposer(self.view.among(kept), k_max, seed, self.latent and self.latent.among(kept))

    def classes(self, recipe: Recipe) -> MixtureFit[Classes]:
        if recipe not in self._classes:
            assert self.latent is not None
            start = self.make(Recipe(recipe.start, recipe.k))
            self._classes[recipe] = self.latent.fitter.fit(start, int(start.max()) + 1, _LATENT_STEPS)
        return self._classes[recipe]

    def make(self, recipe: Recipe) -> Ints:
        """The recipe's labels, with fewer clusters where the view cannot give K."""
        family, k = recipe.family, min(recipe.k, self.k_max)
        if family == "kmeans":
            return self.kmeans[min(k, len(self.kmeans)) - 1].labels
        if family in ("linkage", "spectral"):
            cut: Callable[[int], Ints] = getattr(self._cuts, family)
            return cut(min(k, len(self._cuts.linkage_strengths) + 1))
        if family in TREE_FAMILIES:
            labels = self.view.trees[TREE_FAMILIES.index(family)].cut(k)
            return smoothed(labels, self.view.graph.neighbours.indices, 2) if "density" in family else labels
        if family == "latent_class":
            return self.classes(recipe).posterior.labels
        n_rows, width = self.view.points.shape
        steps = int(np.clip(_EM_WORK / (n_rows * k * (width**2 + 40)), *_EM_STEPS))
        start = self.make(Recipe(recipe.start, k))
        return fit_mixture(self.view.columns.T, start, family == "tied_mixture", steps)[1]

    def recipes(self, required: Collection[int]) -> list[Recipe]:
        """Small K for every family, larger K where the next split is much weaker, and `required`."""
        inertias = np.array([fit.inertia for fit in self.kmeans]) + 1e-12
        gains = np.log(inertias[:-1] / inertias[1:]).clip(0) * np.arange(2, len(inertias) + 1) ** 0.5
        elbows = self._cliffs(gains + 0.02, 3)
        by_bond = self._cliffs(self._cuts.linkage_strengths, 3)
        by_spectrum = self._cliffs(self._cuts.spectral_strengths, 2)
        shared = {*required, elbows[0], by_bond[0], by_spectrum[0]}
        wanted = {
            "kmeans": {*_LADDER, self.k_max, *elbows, *shared},
            "linkage": {*range(2, 8), *by_bond, *shared},
            "spectral": {*_LADDER[:11], *by_spectrum, *shared},
            "mixture": {*range(2, 7), *shared},
            "tied_mixture": {*range(2, 6), *shared},
        }
        narrow = self.view.graph.dimension < _FEW_DIMENSIONS
        for family, tree in zip(TREE_FAMILIES, self.view.trees, strict=True):
            floor = 0.02 * tree.strengths[0] + 1e-9
            wanted[family] = {
                *range(2, 9 if narrow else 4),
                *self._cliffs(tree.strengths + floor, 4),
                *required,
            }
        recipes = [Recipe(family, k) for family, counts in wanted.items() for k in sorted(counts)]
        recipes += [Recipe("mixture", k, "linkage") for k in sorted({*by_bond, *shared})]
        recipes += [Recipe("mixture", k, "spectral") for k in range(2, 6 if narrow else 4)]
        return [recipe for recipe in recipes if 2 <= recipe.k <= self.k_max]

    def latent_recipes(self, required: Collection[int]) -> Iterator[Recipe]:
        """Up the ladder while BIC improves, from two starts while K is small."""
        if self.latent is None:
            return
        least, best = np.inf, 0
        for rung, k in enumerate(k for k in _LADDER if k <= self.k_max):
            if rung > best + _LATENT_PATIENCE:
                break
            for start in ("kmeans", "spectral") if k <= _LADDER[6] else ("kmeans",):
                yield (recipe := Recipe("latent_class", k, start))
                if (bic := self.latent.fitter.bic(self.classes(recipe))) < least:
                    least, best = bic, rung
        yield from (Recipe("latent_class", k) for k in required if 2 <= k <= self.k_max)

    def _cliffs(self, strengths: Floats, count: int) -> list[int]:
        """The K after which `strengths` (of the splits that make 2, 3, ... clusters) fall most steeply."""
        strengths = strengths[: self.k_max]
        falls = strengths[:-1] / strengths[1:]
        # Late splits are all alike, so a fall among them says more than the same fall among the first.
        surprise = np.log(falls) * np.arange(2, len(falls) + 2) ** 0.3
        return [int(place) + 2 for place in np.argsort(-surprise)[:count]] or [2]
