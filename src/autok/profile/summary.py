"""Turn labelled rows into the result."""

import numpy as np

from autok.core.labelling import Labelling
from autok.notes import Note
from autok.profile.profiler import Profiler
from autok.profile.profiles import profile_clusters
from autok.profile.tally import Tally
from autok.profile.topics.profiles import profile_topics
from autok.result import ClusterProfile, Result, Structure
from autok.rules import write_rules
from autok.tables import Encoder, Table
from autok.version import __version__

_STRONG, _MODERATE = 0.7, 0.5  # Kaufman and Rousseeuw's reading of the mean silhouette


def summarize(table: Table, encoder: Encoder, profiler: Profiler, tally: Tally) -> Result:
    """The result without its labels. `table` holds the rows that were searched, and `tally` covers all."""
    labelling = profiler.labelling
    problem, partition = labelling.problem, labelling.partition
    cs, cs_estimated = labelling.cs
    if profiler.has_topics:
        profiles = profile_topics(table, encoder, profiler, tally)
    else:
        profiles = profile_clusters(profiler, tally)
    if profiler.rules is not None and (columns := profiler.rows.rule_columns):
        rules = write_rules(columns, profiler.rules, tally.matches, tally.totals[1:])
        for profile, rule in zip(profiles.clusters, rules, strict=True):
            profile.rule = rule
    silhouette = _mean_silhouette(profiles.clusters)
    return Result(
        name=problem.spec.name,
        k=labelling.k,
        structure=_structure(labelling, silhouette),
        searched=problem.k_range[1] > 1,
        explanation=partition.explanation,
        sizes=tally.sizes.tolist(),
        columns=profiles.columns,
        source_columns=profiles.source_columns,
        centers=profiles.centers,
        cs=cs if cs is not None and np.isfinite(cs) else None,
        cs_estimated=cs_estimated or (cs is not None and tally.n_rows > table.n_rows),
        silhouette=silhouette,
        fe_count=partition.fe_count,
        fe_to_target=partition.fe_to_target,
        method=problem.spec.method,
        objective=problem.spec.chosen_objective,
        stopped_by=problem.monitor.interrupted_by or partition.stopped_by,
        notes=[*problem.features.notes, *problem.notes, *partition.notes, *_search_notes(labelling)],
        clusters=profiles.clusters,
        separating_columns=profiles.separating_columns,
        outliers=profiles.outliers,
        alternatives=partition.alternatives,
        scores=partition.scores,
        history=partition.history,
        version=__version__,
        seconds=problem.monitor.seconds,
    )


def _mean_silhouette(clusters: list[ClusterProfile]) -> float | None:
    parts = [cluster.share * cluster.silhouette for cluster in clusters if cluster.silhouette is not None]
    return sum(parts) if parts else None


def _structure(labelling: Labelling, silhouette: float | None) -> Structure:
    if silhouette is None:
        return "none"
    structure = labelling.partition.structure or (
        "strong" if silhouette > _STRONG else "moderate" if silhouette > _MODERATE else "weak"
    )
    # A better K may lie beyond the bound. Only `auto` looks there, and it rates its own result.
    unsure = _is_at_k_max(labelling) and labelling.problem.spec.method != "auto"
    return "moderate" if structure == "strong" and unsure else structure


def _is_at_k_max(labelling: Labelling) -> bool:
    low, high = labelling.problem.spec.k_range
    return labelling.k == (labelling.partition.k_max or high) > low


def _search_notes(labelling: Labelling) -> list[Note]:
    spec, k = labelling.problem.spec, labelling.k
    low = spec.k_range[0]
    notes = []
    if _is_at_k_max(labelling):
        message = f"K is at its upper bound, {k}. There may be more clusters: raise k_max to look."
        notes.append(Note(code="k_max_reached", message=message))
    if k < low:
        message = f"The rows form only {k} cluster{'s' * (k > 1)}, fewer than the {low} asked for."
        notes.append(Note(code="k_min_not_reached", message=message))
    if labelling.problem.monitor.interrupted_by == "time_limit":
        message = f"The search stopped at the time limit of {spec.time_limit:g} s; this is its best so far."
        notes.append(Note(code="time_limit_reached", message=message))
    return notes
