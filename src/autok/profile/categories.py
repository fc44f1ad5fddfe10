"""Each cluster's leading value in the category columns."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice
from operator import itemgetter
from typing import TYPE_CHECKING

from autok.core.labelling import Labelling
from autok.result import LeadingCategory

if TYPE_CHECKING:
    import polars as pl

_COLUMNS_READ = 50  # each is a pass over the rows
_LISTED = 5  # for each cluster: as many as a reader takes in
_DECIMALS = 6  # shares are rounded, so that the order of summing cannot break a tie

Tally = list[tuple[int, str, float]]  # cluster, level, rows or their weight


def leading_categories(
    labelling: Labelling, columns: Mapping[str, "pl.Series"]
) -> list[list[LeadingCategory]]:
    """For each cluster, the columns whose commonest value is most over-represented. Gaps do not count."""
    found: list[list[tuple[float, LeadingCategory]]] = [[] for _ in range(labelling.k)]
    for name, cells in islice(columns.items(), _COLUMNS_READ):
        for cluster, stated, leader in _leaders(name, _tally(labelling, cells)):
            # In rows and not in shares, or a column that two rows state would lead.
            found[cluster].append((float(f"{(leader.overall_share - leader.share) * stated:.6g}"), leader))
    return [[leader for _, leader in sorted(each, key=itemgetter(0))[:_LISTED]] for each in found]


def _tally(labelling: Labelling, cells: "pl.Series") -> Tally:
    import polars as pl  # here, so that clustering an array does not pay for it

    features = labelling.problem.features
    levels = cells if features.usable.all() else cells.filter(features.usable)
    frame = pl.DataFrame({"cluster": labelling.labels, "level": levels})
    total = pl.len()
    if features.weights is not None:
        frame, total = frame.with_columns(weight=features.weights), pl.sum("weight")
    rows = frame.drop_nulls("level").group_by("cluster", "level").agg(total).rows()
    return [(cluster, level, amount) for cluster, level, amount in rows if cluster >= 0 and amount > 0]


def _leaders(name: str, tally: Tally) -> Iterator[tuple[int, float, LeadingCategory]]:
    """Each cluster, the rows or weight of it that state the column, and its commonest level."""
    by_cluster: dict[int, float] = defaultdict(float)
    by_level: dict[str, float] = defaultdict(float)
    for cluster, level, amount in tally:
        by_cluster[cluster] += amount
        by_level[level] += amount
    total = sum(by_cluster.values())
    # Sorted by level too, so that a tie does not depend on the order of the rows.
    ranked = sorted(
        (-round(amount / by_cluster[cluster], _DECIMALS), level, cluster) for cluster, level, amount in tally
    )
    best = {cluster: (level, -negated) for negated, level, cluster in reversed(ranked)}
    for cluster, (level, share) in best.items():
        overall = round(by_level[level] / total, _DECIMALS)
        leader = LeadingCategory(column=name, value=level, share=share, overall_share=overall)
        yield cluster, by_cluster[cluster], leader
