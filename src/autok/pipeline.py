"""From a table to a result. Workers, the estimator and the command line all come this way."""

from autok.core.labelling import Labelling, label_rows
from autok.core.problem import Problem
from autok.errors import InputError
from autok.fitting.clustering import Clustering, conclude_whole
from autok.fitting.search import fit, one_native_thread, prepare_and_search
from autok.model import Model
from autok.monitor import ProgressCallback
from autok.numeric.arrays import Floats
from autok.parts.sizes import is_searched_whole
from autok.spec import Options, Spec
from autok.tables import Encoder, Table, prepare


def check(
    table: Table, spec: Spec, shared: Options | None = None, *, previous: Model | None = None
) -> Encoder:
    """Raise the `InputError` that clustering `table` with `spec` would raise, without searching.

    The encoder tells how the columns would be read. For text it is a stand-in, which cannot embed.
    """
    _check_request(spec, previous)
    if previous is not None:
        from autok.refit import pose

        return pose(table, spec, previous)[0]
    encoder, features = prepare(table, shared or spec)
    _ = Problem(features, spec).k_range
    return encoder


def cluster(
    table: Table,
    spec: Spec,
    on_progress: ProgressCallback | None = None,
    *,
    previous: Model | None = None,
    weights: Floats | None = None,
) -> Clustering:
    """Cluster `table`. The same table and spec give the same result, unless the run is interrupted.

    `previous` is the model to follow. `spec.previous` only names one, and the caller looks it up.
    `weights`, one for each row, take the place of a weight column.
    """
    _check_request(spec, previous)
    if weights is not None and spec.weight is not None:
        raise InputError("weight: give either a weight column or sample_weight, not both", field="weight")
    is_plain = weights is None and type(table) is Table  # the others cannot be stored, and so have no parts
    if not is_plain or is_searched_whole(table.n_rows, len(table.names)):
        searched = fit(table, spec, on_progress, previous, weights)
        return conclude_whole(searched).with_labels(searched.labelling.input_labels)

    from autok.parts.in_memory import TableInParts
    from autok.parts.passes import cluster_in_parts
    from autok.parts.progress import Stages

    parts = TableInParts(table)
    clustering = cluster_in_parts(parts, spec, Stages(on_progress), previous)
    return clustering.with_labels(parts.labels, parts.distances)


def label(
    table: Table, spec: Spec, on_progress: ProgressCallback | None = None, shared: Options | None = None
) -> Labelling:
    """`cluster` without the result and the model, for callers that run many times.

    Runs with one `shared` spec get the same columns, whatever their methods would choose or leave unused.
    """
    _, problem, partition = prepare_and_search(table, spec, shared or spec, on_progress)
    with one_native_thread(spec.method):
        return label_rows(problem, partition)


def check_previous(spec: Spec, previous: Model | None) -> None:
    if spec.previous is not None and previous is None:
        raise InputError("previous: give the Model itself; only a service knows names", field="previous")
    if not isinstance(previous, Model | None):
        message = "previous: give a Model, such as an estimator's model_ or what Model.load returns"
        raise InputError(message, field="previous")


def _check_request(spec: Spec, previous: Model | None) -> None:
    check_previous(spec, previous)
    if spec.source is not None:
        raise InputError("source: give either a table or a source, not both", field="source")
    if spec.destination is not None:
        raise InputError("destination: it needs a source", field="destination")
