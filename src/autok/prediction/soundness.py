"""Check that a model's parts fit each other. It may come from anyone's file, and kernels check no bounds.

Each part checks itself as it is read. These checks raise `ValueError`, as those do.
"""

import numpy as np

from autok.core.assigners import Assigner, Gaussians, LatentClasses, Prototypes
from autok.numeric.arrays import Floats
from autok.prediction.reference import Reference
from autok.preprocess.scaling import Space
from autok.registry import MOST_CLUSTERS
from autok.tables import Encoder
from autok.tables.encode.ordered import OrderedEncoding

_LARGEST = 1e40  # far beyond any fitted centre, since points stop at 1e15, yet its square is safe
_MOST_PARTS = 2 * MOST_CLUSTERS  # clusters or Gaussians, of which each is a step for every batch
_MOST_CELLS = 2**27  # 1 GB, of any array that predicting works out from the parts


def check_parts(encoder: Encoder, space: Space, assigner: Assigner, means: Floats) -> None:
    _check_encoder(encoder)
    cells, clusters = len(space.shift), np.unique(assigner.clusters[assigner.clusters >= 0])
    if (encoder.embedding or encoder.layout).width != cells:
        raise ValueError("the space must have a coordinate for each feature of the encoder")
    if assigner.centres.shape[1] != space.width:
        raise ValueError("the assigner's centres must have the width of the space")
    if means.shape != (len(clusters), space.width) or clusters[-1:].tolist() != [len(clusters) - 1]:
        raise ValueError("means must have a row for each of the assigner's clusters, which count from 0")
    if isinstance(assigner, LatentClasses) and assigner.terms.shape[1:] != (3, cells):
        raise ValueError("the classes must have three terms for each coordinate")
    if isinstance(assigner, LatentClasses | Gaussians) and assigner.clusters.min() < 0:
        raise ValueError("only prototypes can stand for noise")
    depth = assigner.whiteners.shape[2] if isinstance(assigner, Gaussians) else 1
    parts = len(clusters if isinstance(assigner, Prototypes) else assigner.clusters)
    if parts > _MOST_PARTS or len(assigner.clusters) * max(cells, depth) * depth > _MOST_CELLS:
        raise ValueError("the assigner is too large")
    for name, array in {"means": means, "centres": assigner.centres, "projection": space.projection}.items():
        if array is not None and not (abs(array) <= _LARGEST).all():
            raise ValueError(f"{name} must be finite, and within ±{_LARGEST:g}")


def _check_encoder(encoder: Encoder) -> None:
    if len(set(encoder.positions)) < len(encoder.positions) or len(set(encoder.names)) < len(encoder.names):
        raise ValueError("the encoder has a column twice")
    if not all(0 <= position < len(encoder.names) for position in encoder.categories + encoder.texts):
        raise ValueError("the encoder's categories and texts must lie within its names")
    if not np.isfinite(encoder.fills).all():
        raise ValueError("the encoder's fills must be finite")
    for encoding in encoder.columns:
        if isinstance(encoding, OrderedEncoding):
            ranks = encoding.scale.ranks
            if not np.isfinite(ranks).all() or ranks != sorted(ranks):
                raise ValueError("the ranks of ordered answers must be finite, and rise")
            if encoding.number and encoding.number.positions != encoding.positions:
                raise ValueError("ordered answers must be read from their own column")


def check_reference(reference: Reference, encoder: Encoder, k: int) -> None:
    if len(reference.temperatures) != k or len(reference.sizes) != k + 1 or not any(reference.sizes):
        raise ValueError("the reference must have a size and a temperature for each cluster")
    if len(reference.histograms) != len(encoder.layout.levels):
        raise ValueError("the reference must have a histogram for each column")
    for histogram, levels in zip(reference.histograms, encoder.layout.levels, strict=True):
        if levels and len(histogram.edges) != levels:
            raise ValueError("a category's histogram must have a bin for each level")
