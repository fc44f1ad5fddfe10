"""Cluster a source, or score one with a fitted model."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from autok.errors import InputError
from autok.fitting.clustering import Clustering, conclude_whole
from autok.fitting.search import fit
from autok.limits import DEFAULT_LIMITS, Limits
from autok.model import Model
from autok.monitor import ProgressCallback
from autok.notes import Note
from autok.parts.passes import cluster_in_parts
from autok.parts.progress import Stages
from autok.pipeline import check_previous
from autok.prediction.outcome import Scoring
from autok.read_options import ReadOptions
from autok.spec import Spec
from autok.storage.destination import Destination
from autok.storage.location import ANYWHERE, Scope
from autok.streaming.passing import naming_the_file
from autok.streaming.pieces import Reading
from autok.streaming.rounds import Workers
from autok.streaming.running import work_here
from autok.streaming.source import Source
from autok.streaming.tasks import Copy, Score
from autok.streaming.urls import admit_urls
from autok.tables.table import UNTRAINED, TrainingLayout

_READ, _SEARCHED = 0.15, 0.9  # shares of a run whose table is searched whole


def cluster_source(
    spec: Spec,
    on_progress: ProgressCallback | None = None,
    *,
    previous: Model | None = None,
    scope: Scope = ANYWHERE,
    workers: Workers = work_here,
    token: str | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> Clustering:
    """Cluster `spec.source` as `pipeline.cluster` would the same table.

    The labels go to `spec.destination`, or else into the result if there are at most `limits.max_rows`.
    Attempts with one `token` may share a destination.
    """
    check_previous(spec, previous)
    stages = Stages(on_progress)
    with _opened(spec, UNTRAINED, scope, workers, token, limits, stages) as source:
        source.keeps = not source.destination and source.n_rows <= limits.max_rows
        if source.is_searched_whole:
            clustering = _cluster_whole(source, spec, stages, previous)
        else:
            clustering = cluster_in_parts(source, spec, stages, previous)
    result = clustering.result
    result.notes, result.seconds = source.notes + result.notes, stages.seconds
    if not (source.destination or source.keeps):
        message = f"The result has no labels, as there are over {limits.max_rows:,} rows. Set destination."
        result.notes.append(Note(code="labels_left_out", message=message))
    return clustering.with_labels(*source.kept) if source.keeps else clustering


def score_source(
    model: Model,
    spec: Spec,
    on_progress: ProgressCallback | None = None,
    *,
    scope: Scope = ANYWHERE,
    workers: Workers = work_here,
    token: str | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> Scoring:
    """Label `spec.source` into `spec.destination`. Of the other fields, only those on reading count."""
    if spec.destination is None:
        raise InputError(
            "destination: scoring a source needs one, for the labelled rows", field="destination"
        )
    stages, training = Stages(on_progress), TrainingLayout(model.encoder.names, model.encoder.origin)
    with _opened(spec, training, scope, workers, token, limits, stages) as source:
        observed = source.run(Score(model=model), stages.of_pass(Score.stage, 1))
        notes, drift = model.predictor.conclude(observed, source.notes)
    sizes = observed.sizes[1:].tolist()
    return Scoring(n_rows=source.n_rows, sizes=sizes, drift=drift, notes=notes, seconds=stages.seconds)


def _cluster_whole(source: Source, spec: Spec, stages: Stages, previous: Model | None) -> Clustering:
    table = source.whole(stages.of_pass("reading", _READ))
    searched = fit(table, spec, stages.of_search(_SEARCHED), previous)
    labels, distances = searched.labelling.input_labels, searched.labelling.input_distances
    if source.destination:
        source.run(Copy(labels=labels, distances=distances), stages.of_pass(Copy.stage, 1))
    source.kept = [labels, distances]
    return conclude_whole(searched)


@contextmanager
def _opened(
    spec: Spec,
    training: TrainingLayout,
    scope: Scope,
    workers: Workers,
    token: str | None,
    limits: Limits,
    stages: Stages,
) -> Iterator[Source]:
    """The destination is marked complete if the block ends well."""
    location, folder = admit_urls(spec, scope)
    destination = Destination(folder, token or secrets.token_hex(16)) if folder else None
    if destination:
        destination.refuse_others()
    options = ReadOptions.model_validate(spec.model_dump(include=set(ReadOptions.model_fields)))
    # A batch of a narrow table may have more rows than the operator allows an upload.
    of_batch = DEFAULT_LIMITS.model_copy(update={"max_columns": limits.max_columns, "max_rows": 2**63})
    source = Source(location, scope, Reading(options, of_batch, training), workers, stages)
    source.destination = destination
    with naming_the_file(source.parts):
        yield source
    source.complete()
