"""Labelled data sets of every kind that `auto` should handle, each made from its seed."""

import numpy as np

from training.generators import blobs, common, mixed, scenes, structureless, studies, tables
from training.generators.common import Labelled

_KINDS = {  # each with its share of the sets
    scenes.scene: 11,
    scenes.crowded_scene: 2,
    scenes.motif: 8,
    blobs.planar_blobs: 10.5,
    blobs.mixture: 9.5,
    blobs.few_rows: 2.5,
    tables.measurements: 12,
    tables.species: 3,
    tables.dimensions: 4,
    tables.patterns: 4,
    mixed.independent_answers: 6,
    mixed.records: 10,
    mixed.catalogue: 4,
    mixed.syndromes: 4,
    mixed.groups_with_categories: 4,
    mixed.continuum: 2.5,
    mixed.customers: 3,
    mixed.unrelated_columns: 1,
    structureless.evenly_spaced: 1,
    structureless.structureless: 9.5,
}
_STUDIES = {studies.varieties: 5.5, studies.patients: 2.5, studies.screening: 2}
SETS, _STUDY_SETS = (
    14_400,
    2400,
)  # of so many seeds in a row, the last give studies, where the judge errs most
_MAY_HAVE_COPIES = blobs.planar_blobs, blobs.mixture, tables.species, structureless.structureless
_COPIES, _GAPS = 0.06, 0.05  # the chance of each in a set of numbers that may have it


def generate(seed: int) -> tuple[str, Labelled]:
    """The kind of the data set with this seed, and the set."""
    rng = np.random.default_rng(seed)
    kinds = _KINDS if seed % SETS < SETS - _STUDY_SETS else _STUDIES
    shares = np.array(list(kinds.values()))
    kind = list(kinds)[rng.choice(len(shares), p=shares / shares.sum())]
    data = kind(rng)
    if kind in _MAY_HAVE_COPIES and rng.random() < _COPIES:
        data = common.with_copies(rng, data)
    if kind in (*_MAY_HAVE_COPIES, tables.measurements) and rng.random() < _GAPS:
        data = data._replace(values=common.with_gaps(rng, data.values))
    return kind.__name__, data
