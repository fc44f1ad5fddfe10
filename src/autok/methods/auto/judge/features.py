"""Everything that the judge is told of a candidate, as named numbers."""

from typing import Any

import numpy as np

from autok.methods.auto.candidates.candidate import Candidate
from autok.methods.auto.candidates.proposals import FAMILIES, TREE_FAMILIES
from autok.methods.auto.judge.borders import BORDER_FEATURES, border_features, strongest_splits
from autok.methods.auto.judge.latent import Explained, LatentFeatures
from autok.methods.auto.judge.separation import SEPARATION_FEATURES, separation_features
from autok.methods.auto.judge.shapes import LIKELIHOODS, Shapes
from autok.methods.auto.views.sample import Sample
from autok.methods.auto.views.view import View
from autok.numeric.arrays import Floats, Ints, Mask

Named = dict[str, Any]  # by feature: a number, or one for each candidate or cluster

_DENSITY_RANK = 8  # the neighbour whose distance measures how sparse a row's surroundings are


class FeatureExtractor:
    """Measures partitions of one view."""

    def __init__(self, view: View, sample: Sample, latent: LatentFeatures | None) -> None:
        self._view, self._latent, coded = view, latent, sample.coded
        self._levels = view.graph.neighbours.sparseness(_DENSITY_RANK)
        self._log_lengths = np.log(view.graph.lengths).astype(np.float64) - np.median(self._levels)
        self._levels -= np.median(self._levels)
        self._whole = Shapes(view, np.zeros(len(view.points), np.int32), 1)
        self._total = self._whole.pooled
        used = view.scaling.space.factor != 0
        as_columns = view.scaling.name != "mixed" and used.sum() == len(self._total)
        self._coded = coded[used] if as_columns else np.zeros(len(self._total), bool)
        self._of_view = self._describe_view(used, sample)

    def extract(self, candidates: list[Candidate]) -> dict[str, Floats]:
        """For each candidate: its view, its families, the partition, and its clusters summed up."""
        wholes, clusters = zip(*(self._measure(c.labels, c.sizes) for c in candidates), strict=True)
        features = {name: np.full(len(candidates), value) for name, value in self._of_view.items()}
        features |= {f"found_by_{f}": np.array([f in c.families for c in candidates]) for f in FAMILIES}
        features |= {name: np.array([whole[name] for whole in wholes]) for name in wholes[0]}
        shares = np.concatenate([c.sizes / len(c.labels) for c in candidates])
        starts = np.cumsum([0] + [candidate.k for candidate in candidates[:-1]])
        by_cluster = {name: np.concatenate([each[name] for each in clusters]) for name in clusters[0]}
        for summary, combine, weights in (
            ("mean", np.add, shares),
            ("min", np.minimum, 1),
            ("max", np.maximum, 1),
        ):
            features |= {
                f"{summary}_{n}": combine.reduceat(v * weights, starts) for n, v in by_cluster.items()
            }
        return features

    def _describe_view(self, used: Mask, sample: Sample) -> Named:
        view = self._view
        spectrum = np.linalg.eigvalsh(self._total) / self._total.trace()
        standard = (view.points - view.points.mean(axis=0)) / np.sqrt(self._total.diagonal())
        return {
            **{f"scaling_{name}": view.scaling.name == name for name in ("none", "minmax", "log", "mixed")},
            "selective": view.scaling.selective,
            "used_share": used.sum() / (sample.numbers | sample.allowed).sum(),
            "category_share": (sample.allowed & ~sample.numbers).sum() / max(1, sample.allowed.sum()),
            "coded_share": sample.coded[used].mean(),
            "log_rows": np.log(len(view.points)),
            "log_columns": np.log(used.sum()),
            "log_dimension": np.log(view.graph.dimension),
            "log_effective_rank": -np.log((spectrum**2).sum()),
            "sphericity": np.log(spectrum.clip(1e-6) * len(spectrum)).mean(),
            "skewness": np.arcsinh(np.abs((standard * standard * standard).mean(axis=0)).mean()),
        }

    def _measure(self, labels: Ints, sizes: Ints) -> tuple[Named, Named]:
        """Features of the partition as a whole, and of each cluster."""
        graph, k = self._view.graph, len(sizes)
        shapes = Shapes(self._view, labels, k)
        order, starts = np.argsort(labels.astype(np.int16), kind="stable"), np.append(0, sizes.cumsum())
        clusters = {"log_size": np.log(sizes), **shapes.cluster_features()}
        for metric, gaps in ("plain", shapes.plain_gaps), ("whitened", shapes.whitened_gaps):
            separation = separation_features(gaps, labels, order, starts).T
            clusters |= {f"{metric}_{n}": v for n, v in zip(SEPARATION_FEATURES, separation, strict=True)}
        edges = graph.ends, self._log_lengths, graph.affinities
        borders = border_features(labels, k, graph.neighbours.indices, *edges, self._levels, graph.dimension)
        clusters |= zip(BORDER_FEATURES, borders.T, strict=True)
        for family, tree in zip(TREE_FAMILIES, self._view.trees, strict=True):
            inside, clusters[f"{family}_split_at_border"] = np.arcsinh(strongest_splits(labels, k, *tree)).T
            if family in ("gaps", "density"):
                clusters[f"{family}_split_inside"] = inside
        latent = self._latent.measure(labels, sizes) if self._latent else Explained()
        whole = {f"latent_{name}": value for name, value in latent._asdict().items()}
        return self._describe_whole(shapes, k) | whole, clusters

    def _describe_whole(self, shapes: Shapes, k: int) -> Named:
        n_rows, within, total = len(self._view.points), shapes.pooled.diagonal(), self._total.diagonal()
        unexplained = within.sum() / total.sum()
        features = {
            "log_k": np.log(k),
            "k_is_two": k == 2,
            "entropy": shapes.entropy,
            "log_unexplained": np.log(unexplained),
        }
        gains, costs = shapes.gains(self._whole), shapes.added_parameters() / n_rows
        criteria = {
            "gain": gains,
            "bic": gains - costs * np.log(n_rows) / 2,
            "aic_by_entropy": 2 * (gains - costs) / shapes.entropy,
        }
        for criterion, values in criteria.items():
            features |= {
                f"{n}_{criterion}": v for n, v in zip(LIKELIHOODS, np.arcsinh(3 * values), strict=True)
            }
        # How the clusters' differences are spread over the columns; one code may hold them all.
        explained = np.maximum(1 - within / total, 0) + 1e-6
        return features | {
            "best_column": explained.max(),
            "best_column_share": explained.max() / explained.sum(),
            "best_code_share": (explained * self._coded).max() / explained.sum(),
        }
