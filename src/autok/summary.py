"""Turn labelled rows into the result."""

import numpy as np

from autok.indices.cs import estimate_cs
from autok.labelling import Labelling
from autok.notes import Note
from autok.result import ClusterProfile, Result, Structure
from autok.tables import Table
from autok.version import __version__


def summarize(table: Table, labelling: Labelling) -> Result:
    problem, partition = labelling.problem, labelling.partition
    cs, cs_estimated = estimate_cs(labelling.points, labelling.labels) if labelling.k > 1 else (None, False)
    by_cluster = _cluster_silhouettes(labelling)
    silhouette = None if by_cluster is None else float(np.average(by_cluster, weights=labelling.sizes))
    labels = np.full(len(problem.features.usable), -1, np.int32)
    labels[problem.features.usable] = labelling.labels
    clusters = [
        ClusterProfile(
            cluster=cluster,
            size=size,
            silhouette=None if by_cluster is None else by_cluster[cluster],
            stability=None if partition.stability is None else partition.stability[cluster],
        )
        for cluster, size in enumerate(labelling.sizes)
    ]
    return Result(
        k=labelling.k,
        structure=partition.structure or _structure(silhouette),
        explanation=partition.explanation,
        sizes=labelling.sizes.tolist(),
        columns=problem.features.names,
        centers=labelling.centers.tolist(),
        cs=cs if cs is not None and np.isfinite(cs) else None,
        cs_estimated=cs_estimated,
        silhouette=silhouette,
        fe_count=partition.fe_count,
        fe_to_target=partition.fe_to_target,
        method=problem.spec.method,
        objective=problem.spec.chosen_objective,
        stopped_by=problem.watch.interrupted_by or partition.stopped_by,
        notes=[*problem.features.notes, *partition.notes, *_search_notes(labelling)],
        clusters=clusters,
        alternatives=partition.alternatives,
        scores=partition.scores,
        history=partition.history,
        labels=labels.tolist(),
        version=__version__,
        seconds=problem.watch.seconds,
    )


def _cluster_silhouettes(labelling: Labelling) -> list[float] | None:
    if labelling.silhouettes is None:
        return None
    sampled = labelling.labels[labelling.sample]
    return list(np.bincount(sampled, labelling.silhouettes) / np.bincount(sampled))


def _structure(silhouette: float | None) -> Structure:
    """Kaufman and Rousseeuw's reading of the mean silhouette."""
    if silhouette is None:
        return "none"
    return "strong" if silhouette > 0.7 else "moderate" if silhouette > 0.5 else "weak"


def _search_notes(labelling: Labelling) -> list[Note]:
    spec, k = labelling.problem.spec, labelling.k
    low, high = spec.k_range
    notes = []
    if k == high > low:
        message = f"K is at its upper bound, {high}. There may be more clusters: raise k_max to look."
        notes.append(Note(code="k_max_reached", message=message))
    if k < low:
        message = f"The rows form only {k} cluster{'s' * (k > 1)}, fewer than the {low} asked for."
        notes.append(Note(code="k_min_not_reached", message=message))
    if labelling.problem.watch.interrupted_by == "time_limit":
        message = f"The search stopped at the time limit of {spec.time_limit:g} s; this is its best so far."
        notes.append(Note(code="time_limit_reached", message=message))
    return notes
