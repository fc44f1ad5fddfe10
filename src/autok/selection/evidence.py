"""Everything that the judge is told of a candidate, as one row of numbers."""

import numpy as np

from autok.arrays import Floats, Ints, Mask
from autok.methods.mixture import cluster_moments, squared_gaps, whiten, whitened_gaps
from autok.selection.borders import border_traits, strongest_splits
from autok.selection.candidates import Candidate
from autok.selection.density import sparseness
from autok.selection.proposals import FAMILIES
from autok.selection.separation import separation_traits
from autok.selection.views import View


class Witness:
    """Measures partitions of one view."""

    def __init__(self, view: View, coded: Mask) -> None:
        self._view = view
        self._levels = sparseness(view.graph, 8).astype(np.float64)
        self._log_lengths = np.log(view.graph.lengths).astype(np.float64) - np.median(self._levels)
        self._levels -= np.median(self._levels)
        self._total = cluster_moments(view.points, np.zeros(len(view.points), np.int32), 1).pooled
        self._log_volume = whiten(self._total[None])[1][0]
        used = view.scaling.space.factor != 0
        self._coded = coded[used] if used.sum() == len(self._total) else np.zeros(len(self._total), bool)
        self._setting = self._describe_view(used, coded)

    def testify(self, candidates: list[Candidate]) -> Floats:
        """One row for each candidate: its view, its families, itself as a whole, and its clusters summed up."""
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

    def _measure(self, labels: Ints, sizes: Ints) -> tuple[list[float], Floats]:
        view, graph, k = self._view, self._view.graph, len(sizes)
        n_rows, width = view.points.shape
        moments = cluster_moments(view.points, labels, k)
        pooled = moments.pooled
        covariances = moments.covariances(pooled)
        whiteners, log_volumes = whiten(np.concatenate([pooled[None], covariances]))
        order, starts = np.argsort(labels.astype(np.int16), kind="stable"), np.append(0, sizes.cumsum())
        plain = squared_gaps(view.columns, moments.means.astype(np.float32))
        whitened = whitened_gaps(view.columns, moments.means, whiteners[:1])
        shares, variances = sizes / n_rows, np.einsum("kii->k", covariances)
        clusters = np.column_stack(
            [
                np.log(sizes),
                np.log(shares * k),
                np.log(variances / pooled.trace()),
                np.log(variances / width) - log_volumes[1:] / width,  # elongation
                separation_traits(plain, labels, order, starts),
                separation_traits(whitened, labels, order, starts),
                border_traits(
                    labels,
                    k,
                    graph.neighbours.indices,
                    graph.ends,
                    self._log_lengths,
                    graph.affinities,
                    self._levels,
                    graph.dimension,
                ),
                *(np.arcsinh(strongest_splits(labels, k, *tree)) for tree in view.trees),
            ]
        )
        entropy, unexplained = -shares @ np.log(shares), pooled.trace() / self._total.trace()
        # Log likelihood a row over one Gaussian's, and what the added parameters cost, for three models.
        gains = (
            np.array(
                [
                    -width * np.log(unexplained),
                    self._log_volume - log_volumes[0],
                    self._log_volume - shares @ log_volumes[1:],
                ]
            )
            / 2
            - entropy
        )
        costs = (k - 1) * np.array([width + 1, width + 1, (width + 1) * (width + 2) / 2]) / n_rows
        explained = (1 - pooled.diagonal() / self._total.diagonal()).clip(0) + 1e-6
        whole = [
            np.log(k),
            k == 2,
            entropy,
            unexplained,
            np.log(unexplained),
            np.log((1 / unexplained - 1).clip(1e-4) / (k - 1)),  # Calinski-Harabasz, a row
            *np.arcsinh(3 * gains),
            *np.arcsinh(3 * (gains - costs)),
            *np.arcsinh(3 * (gains - costs * np.log(n_rows) / 2)),
            *np.arcsinh(6 * (gains - costs) / entropy),
            explained.max(),
            explained.min(),
            explained.mean(),
            explained.max() / explained.sum(),
            (explained * self._coded).max() / explained.sum(),
        ]
        return whole, clusters
