"""The problem that a table poses to a run that follows a previous model."""

from collections.abc import Iterator
from dataclasses import replace

from autok.core.features import Features
from autok.core.problem import Problem
from autok.model import Model
from autok.monitor import Monitor
from autok.notes import Note
from autok.prediction.drift import DriftTest
from autok.prediction.notes import drift_notes
from autok.refit.columns import prepare_as_before
from autok.refit.settings import followed_spec, unused_fields
from autok.refit.units import in_new_units
from autok.spec import Spec
from autok.tables import Encoder, Table


def pose(
    table: Table, spec: Spec, previous: Model, monitor: Monitor | None = None
) -> tuple[Encoder, Problem, Model]:
    """The last is `previous` in the table's units. A table or a spec at odds with it is refused."""
    spec = followed_spec(spec, previous)
    encoder, features = prepare_as_before(table, spec, previous, monitor)
    previous, converted = in_new_units(previous, Problem(features, spec))
    explained = {note.column for note in converted}
    drifted = [note for note in _drift(previous, features) if note.column not in explained]
    notes = [*converted, *drifted, *features.notes, *unused_fields(spec)]
    problem = Problem(replace(features, notes=notes), spec, monitor or Monitor())
    _ = problem.k_range
    return encoder, problem, previous


def _drift(previous: Model, features: Features) -> Iterator[Note]:
    """An embedding's coordinates mean nothing to the user."""
    if previous.reference is not None and not previous.encoder.embedding:
        histograms = previous.reference.histograms
        test = DriftTest(histograms, features.layout.levels)
        test.count(features.values, counts := test.no_counts())
        yield from drift_notes(previous.encoder, histograms, test.movements(counts))
