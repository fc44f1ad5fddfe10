"""Everything that the judge is told of a candidate, as one row of numbers."""

import numpy as np

from autok.methods.auto.candidates.candidate import Candidate
from autok.methods.auto.candidates.proposals import FAMILIES
from autok.methods.auto.judge.borders import border_traits, strongest_splits
from autok.methods.auto.judge.separation import separation_traits
from autok.methods.auto.judge.shapes import Shapes
from autok.methods.auto.views.view import View
from autok.numeric.arrays import Floats, Ints, Mask


class FeatureExtractor:
    """Measures partitions of one view."""

    def __init__(self, view: View, coded: Mask) -> None:
        self._view = view
        self._levels = view.graph.neighbours.sparseness(8)
        self._log_lengths = np.log(view.graph.lengths).astype(np.float64) - np.median(self._levels)
        self._levels -= np.median(self._levels)
        self._whole = Shapes(view, np.zeros(len(view.points), np.int32), 1)
        self._total = self._whole.pooled
        used = view.scaling.space.factor != 0
        self._coded = coded[used] if used.sum() == len(self._total) else np.zeros(len(self._total), bool)
        self._setting = self._describe_view(used, coded)

    def extract(self, candidates: list[Candidate]) -> Floats:
        """One row for each candidate: its view, its families, the whole, and its clusters summed up."""
        wholes, clusters = zip(*(self._measure(c.labels, c.sizes) for c in candidates), strict=True)
        traits, shares = np.vstack(clusters), np.concatenate([c.sizes / len(c.labels) for c in candidates])
        starts = np.cumsum([0] + [candidate.k for candidate in candidates[:-1]])
        return np.hstack(
            [
                np.tile(self._setting, (len(candidates), 1)),
                [[family in candidate.families for family in FAMILIES] for candidate in candidates],
                wholes,
                np.add.reduceat(traits * shares[:, None], starts),
                np.minimum.reduceat(traits, starts),
                np.maximum.reduceat(traits, starts),
            ]
        ).astype(np.float32)

    def _describe_view(self, used: Mask, coded: Mask) -> list[float]:
        view = self._view
        spectrum = np.linalg.eigvalsh(self._total) / self._total.trace()
        standard = (view.points - view.points.mean(axis=0)) / np.sqrt(self._total.diagonal())
        squares = standard * standard
        return [
            *(view.scaling.name == name for name in ("none", "minmax", "log")),
            view.scaling.selective,
            used.mean(),
            coded[used].mean(),
            *np.log(
                [len(view.points), used.sum(), len(spectrum), view.graph.dimension, 1 / (spectrum**2).sum()]
            ),
            spectrum[-1],
            np.log(spectrum.clip(1e-6) * len(spectrum)).mean(),
            np.arcsinh(np.abs((squares * standard).mean(axis=0)).mean()),
            np.log((squares * squares).mean() + 0.1),
            np.arcsinh(self._levels.std() * view.graph.dimension),
        ]

    def _measure(self, labels: Ints, sizes: Ints) -> tuple[Floats, Floats]:
        """Traits of the partition as a whole, and of each cluster."""
        graph, k = self._view.graph, len(sizes)
        shapes = Shapes(self._view, labels, k)
        order, starts = np.argsort(labels.astype(np.int16), kind="stable"), np.append(0, sizes.cumsum())
        edges = graph.ends, self._log_lengths, graph.affinities
        clusters = [
            np.log(sizes),
            *shapes.cluster_traits(),
            separation_traits(shapes.plain_gaps, labels, order, starts),
            separation_traits(shapes.whitened_gaps, labels, order, starts),
            border_traits(labels, k, graph.neighbours.indices, *edges, self._levels, graph.dimension),
            np.arcsinh(np.hstack([strongest_splits(labels, k, *tree) for tree in self._view.trees])),
        ]
        return self._describe_whole(shapes, k), np.column_stack(clusters)

    def _describe_whole(self, shapes: Shapes, k: int) -> Floats:
        n_rows, within, total = len(self._view.points), shapes.pooled.diagonal(), self._total.diagonal()
        unexplained = within.sum() / total.sum()
        calinski_harabasz = max(1 / unexplained - 1, 1e-4) / (k - 1)
        compactness = [
            np.log(k),
            k == 2,
            shapes.entropy,
            unexplained,
            np.log(unexplained),
            np.log(calinski_harabasz),
        ]
        gains, costs = shapes.gains(self._whole), shapes.added_parameters() / n_rows
        akaike, schwarz = gains - costs, gains - costs * np.log(n_rows) / 2
        criteria = np.arcsinh(3 * np.concatenate([gains, akaike, schwarz, 2 * akaike / shapes.entropy]))
        # How the clusters' differences are spread over the columns; one code may hold them all.
        explained = np.maximum(1 - within / total, 0) + 1e-6
        most, summed = explained.max(), explained.sum()
        spread = [
            most,
            explained.min(),
            summed / len(total),
            most / summed,
            (explained * self._coded).max() / summed,
        ]
        return np.concatenate([compactness, criteria, spread])
