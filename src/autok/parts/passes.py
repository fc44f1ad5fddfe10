"""Sample, search and label. What the labels show of all rows may call for another search."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from autok.core.labelling import Labelling, reordered
from autok.errors import InputError
from autok.fitting.clustering import Clustering, conclude
from autok.fitting.search import Fit, fit
from autok.model import Model
from autok.notes import Note
from autok.numeric.arrays import Floats
from autok.parts.labelling import Count, Label, Labelled
from autok.parts.progress import Stages
from autok.parts.rare_groups import gains_a_cluster, with_rare_groups
from autok.parts.sampling import Draw, draw_sample, thinned_for_text
from autok.parts.tasks import Parts
from autok.prediction.notes import gap_notes, word_notes
from autok.spec import Spec
from autok.tables import Table

_SAMPLED, _SEARCHED, _COUNTED = 0.3, 0.35, 0.6  # shares of the run
_COUNTED_ROWS = 10_000_000  # past this, a pass costs too much to spend on the order of nearly equal sizes
_SURE = 5  # standard errors between two sizes in the sample
_SIZE_ATTEMPTS = 4  # at meeting min_cluster_size, each of which asks for more of the sample
_RECOUNTED = {"fitted_on_sample", "missing_imputed", "rows_unusable", "stray_text"}  # notes, by code
_COUNTING = {"new_levels", "wild_values"}


def cluster_in_parts(parts: Parts, spec: Spec, stages: Stages, previous: Model | None) -> Clustering:
    def search(sample: Table, weights: Floats | None, least: int | None) -> Fit:
        scaled = spec.model_copy(update={"min_cluster_size": least})
        return fit(sample, scaled, stages.of_search(_SEARCHED), previous, weights)

    _check_size(spec, parts.n_rows)
    sample = draw_sample(parts, spec.seed, stages.of_pass(Draw.stage, _SAMPLED))
    sample = thinned_for_text(sample, spec, previous)
    least, weights = spec.min_cluster_size and math.ceil(spec.min_cluster_size * sample.sampled_share), None
    searched, labelled = _label(parts, search(sample, weights, least), stages)

    may_grow = searched.labelling.k < searched.labelling.problem.k_range[1]
    if may_grow and labelled.far and (larger := with_rare_groups(searched, labelled.far)):
        again = search(*larger, least)
        if gains_a_cluster(searched, again):
            (searched, labelled), weights = _label(parts, again, stages), larger[1]

    for _ in range(_SIZE_ATTEMPTS):
        is_short = labelled.tally.sizes < (spec.min_cluster_size or 0)
        if not is_short.any():
            break
        least = int(searched.labelling.sizes[is_short].max()) + 1
        searched, labelled = _label(parts, search(searched.table, weights, least), stages)
    return _conclude(searched, labelled, spec, stages)


def _label(parts: Parts, searched: Fit, stages: Stages) -> tuple[Fit, Labelled]:
    """Rows are written with their final numbers, so sizes that the sample cannot rank are counted first."""
    is_cheap = parts.n_rows <= _COUNTED_ROWS and not searched.encoder.embedding
    if searched.previous is None and is_cheap and _might_swap(searched.labelling):
        task = Count(model=Model.of(searched.encoder, searched.labelling))
        order = np.argsort(-parts.run(task, stages.of_pass(Count.stage, _COUNTED)), kind="stable")
        searched = replace(searched, labelling=reordered(searched.labelling, order))
    return searched, parts.run(Label.of(searched), stages.of_pass(Label.stage, 1))


def _might_swap(labelling: Labelling) -> bool:
    """Rows that were added to a sample have weights, and its sizes then tell little."""
    larger, smaller = labelling.sizes[:-1], labelling.sizes[1:]
    are_close = larger - smaller < _SURE * np.sqrt(larger + smaller)
    return bool(are_close.any()) or labelling.problem.features.weights is not None


def _check_size(spec: Spec, n_rows: int) -> None:
    """The search would say the same in the sample's figures."""
    size, fewest = spec.min_cluster_size or 1, spec.k_range[0]
    if fewest > max(1, n_rows // size):
        message = f"min_cluster_size: {n_rows} rows cannot form {fewest} clusters of {size} rows each"
        raise InputError(message, field="min_cluster_size")


def _conclude(searched: Fit, labelled: Labelled, spec: Spec, stages: Stages) -> Clustering:
    clustering = conclude(searched, labelled.tally, labelled.moves)
    result = clustering.result
    result.notes = list(_notes(searched, labelled, result.notes, spec))
    result.scores = [
        each.model_copy(update={"inertia": each.inertia and each.inertia / searched.table.sampled_share})
        for each in result.scores
    ]
    result.seconds = stages.seconds
    return clustering


def _notes(searched: Fit, labelled: Labelled, of_sample: list[Note], spec: Spec) -> Iterator[Note]:
    for note in of_sample:
        if note.code in _COUNTING:
            yield note.model_copy(update={"message": f"{note.message} The count is of a sample."})
        elif note.code not in _RECOUNTED:
            yield note
    yield from word_notes(searched.encoder, labelled.omissions, {})
    yield from gap_notes(searched.encoder, labelled.omissions)
    message = (
        f"The search had a sample of {searched.table.n_rows:,} of the {searched.n_rows:,} rows. Every row was"
        " then labelled, and counts in the sizes, means, spreads, rules and outliers."
    )
    yield Note(code="fitted_on_sample", message=message)
    if (smallest := labelled.tally.sizes.min()) < (spec.min_cluster_size or 0):
        message = f"The smallest cluster has {smallest:,} rows, which is under min_cluster_size."
        yield Note(code="min_cluster_size_not_reached", message=message)
