"""The problem that a table poses to a run that follows a previous model."""

from dataclasses import replace

from autok.core.problem import Problem
from autok.model import Model
from autok.monitor import Monitor
from autok.refit.columns import prepare_as_before
from autok.refit.settings import followed_spec, unused_fields
from autok.spec import Spec
from autok.tables import Encoder, Table


def pose(
    table: Table, spec: Spec, previous: Model, monitor: Monitor | None = None
) -> tuple[Encoder, Problem]:
    """Raises an `InputError` if the table or the spec is at odds with `previous`."""
    spec = followed_spec(spec, previous)
    encoder, features = prepare_as_before(table, spec, previous, monitor)
    problem = Problem(
        replace(features, notes=[*features.notes, *unused_fields(spec)]), spec, monitor or Monitor()
    )
    _ = problem.k_range
    return encoder, problem
