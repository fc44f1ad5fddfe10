"""What the searched rows tell of their clusters, before any other row is counted."""

from dataclasses import dataclass
from functools import cached_property

from autok.core.labelling import Labelling
from autok.profile.categories import common_levels, tally_levels
from autok.profile.columns import Columns
from autok.profile.longitudes import find_bearings
from autok.profile.outliers.amounts import Amounts
from autok.profile.outliers.scores import OutlierScores, score_outliers
from autok.profile.recognition import are_topics
from autok.profile.tally import LabelledRows, Tallier, Tally
from autok.rules import Conditions, find_rules


@dataclass(frozen=True)
class Profiler:
    """The labelling's `rows` are all of a table's `n_rows`, or a sample of them."""

    labelling: Labelling
    rows: LabelledRows
    n_rows: int

    @cached_property
    def columns(self) -> Columns:
        return Columns(self.labelling)

    @cached_property
    def has_topics(self) -> bool:
        return are_topics(self.labelling)

    @cached_property
    def amounts(self) -> Amounts:
        return Amounts.of(self.columns)

    @cached_property
    def scores(self) -> OutlierScores:
        return score_outliers(self.labelling, self.amounts, self.n_rows / len(self.rows.features.usable))

    @cached_property
    def rules(self) -> Conditions | None:
        if self.labelling.k < 2 or self.has_topics or not self.rows.rule_columns:
            return None
        return find_rules(self.rows.rule_columns, self.labelling, self.columns.used)

    @cached_property
    def tallier(self) -> Tallier:
        labelling, features = self.labelling, self.rows.features
        levels = None
        if self.n_rows > len(features.usable):
            levels = common_levels(tally_levels(features, labelling.labels, self.rows.categories))
        return Tallier(
            is_weightless=labelling.is_weightless,
            heaviest=1.0 if features.weights is None else float(features.weights.max()),
            bearings=find_bearings(labelling),
            amounts=self.amounts,
            fences=self.scores.fences,
            rules=self.rules,
            common_levels=levels,
        )

    def own_tally(self) -> Tally:
        return self.tallier.tally(self.rows, self.scores.far)
