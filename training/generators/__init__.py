"""Labelled data sets of every kind that `auto` should handle, each made from its seed."""

import numpy as np

from training.generators import blobs, scenes, structureless, tables
from training.generators.common import Labelled

_KINDS = {
    "scene": (scenes.scene, 0.15),
    "crowded_scene": (scenes.crowded_scene, 0.025),
    "motif": (scenes.motif, 0.11),
    "planar_blobs": (blobs.planar_blobs, 0.15),
    "mixture": (blobs.mixture, 0.135),
    "few_rows": (blobs.few_rows, 0.04),
    "measurements": (tables.measurements, 0.15),
    "species": (tables.species, 0.04),
    "patterns": (tables.patterns, 0.05),
    "structureless": (structureless.structureless, 0.15),
}


def generate(seed: int) -> tuple[str, Labelled]:
    """The kind of the data set with this seed, and the set."""
    rng = np.random.default_rng(seed)
    kind = str(rng.choice(list(_KINDS), p=[share for _, share in _KINDS.values()]))
    return kind, _KINDS[kind][0](rng)
