"""Each cluster's leading value in the category columns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from operator import itemgetter
from typing import TYPE_CHECKING

from autok.core.features import Features
from autok.numeric.arrays import Ints
from autok.numeric.parallel import map_columns
from autok.result import LeadingCategory

if TYPE_CHECKING:
    import polars as pl

_COLUMNS_READ = 50  # each is a pass over the rows
_LISTED = 5  # for each cluster: as many as a reader takes in
_DECIMALS = 6  # shares are rounded, so that the order of summing cannot break a tie

_CONTENDERS = 20  # of a cluster's commonest values in a sample; one of them leads among all its rows

LevelTally = list[tuple[int, str | None, float]]  # cluster, level (None for rare ones), rows or their weight
LevelTallies = dict[str, LevelTally]  # by column


def tally_levels(
    features: Features,
    labels: Ints,
    columns: Mapping[str, "pl.Series"],
    common: Mapping[str, list[str]] | None = None,
) -> LevelTallies:
    """Levels that are not `common` are counted together, so that a long tail cannot swell the tallies."""
    names = list(islice(columns, _COLUMNS_READ))
    found = map_columns(lambda name: _tally(features, labels, columns[name]), names, len(labels))
    tallies = dict(zip(names, found, strict=True))
    for name, levels in (common or {}).items():
        kept = {level: level for level in levels}
        tallies[name] = _summed((c, kept.get(level or ""), amount) for c, level, amount in tallies[name])
    return tallies


def add_levels(first: LevelTallies, second: LevelTallies) -> LevelTallies:
    return {name: _summed(tally + second[name]) for name, tally in first.items()}


def common_levels(tallies: LevelTallies) -> dict[str, list[str]]:
    """Those that might lead a cluster."""
    common: dict[str, list[str]] = {}
    for name, tally in tallies.items():
        ranked = defaultdict(list)
        for cluster, level, _ in sorted(tally, key=itemgetter(2, 1), reverse=True):
            ranked[cluster].append(str(level))
        common[name] = sorted({level for levels in ranked.values() for level in levels[:_CONTENDERS]})
    return common


def leading_categories(tallies: LevelTallies, k: int) -> list[list[LeadingCategory]]:
    """For each cluster, the columns whose commonest value is most over-represented. Gaps do not count."""
    found: list[list[tuple[float, LeadingCategory]]] = [[] for _ in range(k)]
    for name, tally in tallies.items():
        for cluster, stated, leader in _leaders(name, tally):
            # In rows and not in shares, or a column that two rows state would lead.
            found[cluster].append((float(f"{(leader.overall_share - leader.share) * stated:.6g}"), leader))
    return [[leader for _, leader in sorted(each, key=itemgetter(0))[:_LISTED]] for each in found]


def _summed(entries: Iterable[tuple[int, str | None, float]]) -> LevelTally:
    sums: dict[tuple[int, str | None], float] = defaultdict(float)
    for cluster, level, amount in entries:
        sums[cluster, level] += amount
    return [(*key, amount) for key, amount in sums.items()]


def _tally(features: Features, labels: Ints, cells: "pl.Series") -> LevelTally:
    import polars as pl  # here, so that clustering an array does not pay for it

    levels = cells if features.usable.all() else cells.filter(features.usable)
    frame = pl.DataFrame({"cluster": labels, "level": levels})
    total = pl.len()
    if features.weights is not None:
        frame, total = frame.with_columns(weight=features.weights), pl.sum("weight")
    rows = frame.drop_nulls("level").group_by("cluster", "level").agg(total).rows()
    return [(cluster, level, amount) for cluster, level, amount in rows if cluster >= 0 and amount > 0]


def _leaders(name: str, tally: LevelTally) -> Iterator[tuple[int, float, LeadingCategory]]:
    """Each cluster, the rows or weight of it that state the column, and its commonest level."""
    by_cluster: dict[int, float] = defaultdict(float)
    by_level: dict[str | None, float] = defaultdict(float)
    for cluster, level, amount in tally:
        by_cluster[cluster] += amount
        by_level[level] += amount
    total = sum(by_cluster.values())
    # Sorted by level too, so that a tie does not depend on the order of the rows.
    ranked = sorted(
        (-round(amount / by_cluster[cluster], _DECIMALS), level, cluster)
        for cluster, level, amount in tally
        if level is not None
    )
    best = {cluster: (level, -negated) for negated, level, cluster in reversed(ranked)}
    for cluster, (level, share) in best.items():
        overall = round(by_level[level] / total, _DECIMALS)
        leader = LeadingCategory(column=name, value=level, share=share, overall_share=overall)
        yield cluster, by_cluster[cluster], leader
