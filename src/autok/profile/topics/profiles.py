"""Say what each topic is about."""

from collections import Counter

import numpy as np

from autok.core.labelling import Labelling
from autok.numeric.arrays import Ints
from autok.profile.categories import leading_categories
from autok.profile.names import shortened
from autok.profile.outliers.listing import list_outliers
from autok.profile.profiler import Profiler
from autok.profile.profiles import Profiles, cluster_basics, with_nulls
from autok.profile.tally import Tally
from autok.profile.topics.naming import Names, cut, name_topics
from autok.profile.wording import percent
from autok.result import ClusterProfile, LeadingCategory, TypicalRow
from autok.tables import Encoder, Table

_DESCRIBING_KEYWORDS = 4  # and more where two clusters share them
_DESCRIBING_CHARACTERS = 60  # of a typical text, for a cluster with no keywords
_TELLING_LEAD = 0.3  # by which a category's share in a cluster must pass its share in all, to describe it
_DECIMALS = 9  # distances are rounded, so that the order of summing cannot reorder them


def profile_topics(table: Table, encoder: Encoder, profiler: Profiler, tally: Tally) -> Profiles:
    """No cluster is described by single coordinates, which mean nothing to a reader."""
    labelling = profiler.labelling
    by_centrality = _by_centrality(labelling)
    central = np.array([rows[0] for rows in by_centrality])
    typical = (labelling.problem.features.positions_of(central) + 1).tolist()
    names = name_topics(table, encoder, labelling, by_centrality)
    leaders = leading_categories(tally.levels, labelling.k)
    descriptions = _describe(names, leaders, typical)
    clusters = [
        ClusterProfile(
            **cluster_basics(labelling, tally, cluster),
            description=descriptions[cluster],
            center={},
            spread={},
            keywords=names.keywords[cluster],
            typical_texts=names.typical_texts[cluster],
            traits=[],
            categories=leaders[cluster],
            typical_row=TypicalRow(row=typical[cluster], values={}),
        )
        for cluster in range(labelling.k)
    ]
    sources = [table.names[position] for position in encoder.positions]
    # A text has no mean.
    means = np.full((labelling.k, len(sources)), np.nan) if encoder.embedding else tally.moments.means
    outliers = list_outliers(labelling, profiler.amounts, tally.farthest, central)
    return Profiles(sources, sources, with_nulls(means), clusters, [], outliers)


def _by_centrality(labelling: Labelling) -> list[Ints]:
    """Each cluster's different rows, the nearest to its middle first. Copies would drown out the rest."""
    keys, distances = labelling.problem.keys, labelling.distances.round(_DECIMALS)
    distinct = [rows[np.unique(keys[rows], return_index=True)[1]] for rows in labelling.members]
    return [rows[np.argsort(distances[rows], kind="stable")] for rows in distinct]


def _describe(names: Names, leaders: list[list[LeadingCategory]], typical: list[int]) -> list[str]:
    """No two are alike."""
    lines = [
        ", ".join(keywords[:_DESCRIBING_KEYWORDS]) or _without_keywords(texts, categories)
        for keywords, texts, categories in zip(*names, leaders, strict=True)
    ]
    copies = Counter(lines)
    lines = [
        ", ".join(keywords) if keywords and copies[line] > 1 else line
        for line, keywords in zip(lines, names.keywords, strict=True)
    ]
    copies = Counter(lines)
    return [
        f"rows like row {row}" if not line else f"{line}, like row {row}" if copies[line] > 1 else line
        for line, row in zip(lines, typical, strict=True)
    ]


def _without_keywords(texts: list[str], categories: list[LeadingCategory]) -> str:
    if texts:
        return cut(texts[0], _DESCRIBING_CHARACTERS)
    telling = [each for each in categories if each.share - each.overall_share >= _TELLING_LEAD][:1]
    return "".join(f"{' '.join(shortened([c.column, c.value]))} ({percent(c.share)})" for c in telling)
