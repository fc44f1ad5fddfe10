"""From the judge's verdict to a ranking that respects the spec."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from autok.core.problem import Problem
from autok.methods.auto.candidate_set import CandidateSet
from autok.methods.auto.candidates.agreement import measure_agreement
from autok.methods.auto.continuum import is_continuum
from autok.methods.auto.judge.network import STRONG, Verdict
from autok.numeric.arrays import Floats, Ints
from autok.result import KScore, Structure

_MODERATE = 0.6  # in expected adjusted Rand index
_LEAST_ACCURACY = 0.3  # under this, a partition is more wrong than useful
_SURE = 0.75  # in accuracy; over this, another sample seldom changes the answer
_MARGIN = 0.1  # in accuracy and chance; an estimate this near a bound could fall on its other side
# The chance of no groups at which they are denied. In a plain cloud false clusters mislead more than
# missed faint ones; a continuum is divided anyway.
_DOUBT, _DOUBT_IN_A_CONTINUUM = 0.3, 0.5
_CRUMB = 0.95  # the largest share that a strong division of a continuum may leave in one cluster
_LOPSIDED = 0.85  # the same for any other division
_UNEVEN = 0.8  # past this largest share, groups that are not strong count as faint
_WORTH_UNSTEADINESS = 0.3  # in accuracy, lost by taking the segments in place of faint groups
_LIKELY = 0.5  # in accuracy
_LIKE_SEGMENTS, _CLOSE_TO_SEGMENTS = 0.6, 0.7  # in adjusted Rand index
_MANY, _LIKELY_MANY = 5, 0.45  # groups that three segments cannot stand for, and their least accuracy
_CLEARLY_TWO, _FAINTEST_TWO = (
    3.0,
    0.1,
)  # the lead in preference over the segments' likes, and the least accuracy
_LITTLE_LEFT = 0.2  # the correlations within clusters, as a share of those in the whole table
_SAME_BORDER = 0.95  # nesting; a border that k-means finds so exactly is a real gap
_AS_GOOD = 0.02  # in accuracy; about how much the judge's estimate moves between samples


class Segments(Protocol):
    """The other answer, which groups must beat."""

    @property
    def is_continuum(self) -> bool: ...

    def label(self, rows: Ints) -> Ints: ...


@dataclass(frozen=True)
class Decision:
    """Candidates go by their places in `proposed`."""

    proposed: CandidateSet
    verdict: Verdict
    segmenter: Segments

    @property
    def problem(self) -> Problem:
        return self.proposed.sample.problem

    @cached_property
    def _order(self) -> list[int]:
        """Best first, without those that leave most of a continuum in one piece, unless all do."""
        order: list[int] = np.argsort(-self.verdict.preference, kind="stable").tolist()
        return list(filter(self._is_balanced, order)) or order

    @property
    def favourite(self) -> int:
        """The candidate that would win with no bounds on K."""
        return self._order[0]

    @cached_property
    def _is_continuum(self) -> bool:
        """If the judge would leave most rows together, it is asked of them: a small group skews any table."""
        best = int(self.verdict.preference.argmax())
        if self._largest_share(best) <= _UNEVEN or self.verdict.accuracy[best] < _MODERATE:
            return self.segmenter.is_continuum
        candidate, sample = self.proposed.candidates[best], self.proposed.sample.among(self.proposed.kept)
        return is_continuum(sample.among(candidate.labels == candidate.sizes.argmax()))

    @cached_property
    def _like_segments(self) -> tuple[Floats, Floats]:
        """Each candidate's adjusted Rand index with the segments, and how well they nest in it."""
        segments = self.segmenter.label(self.proposed.sample.rows[self.proposed.kept])
        agreement = measure_agreement(np.array([segments, *(c.labels for c in self.proposed.candidates)]))
        return agreement.rand[1:, 0], agreement.nesting[1:, 0]

    @property
    def divides_a_continuum(self) -> bool:
        """Whether the rows are a continuum in which any groups are faint."""
        return self._is_faint(self.favourite) and self._is_continuum

    @property
    def is_unsure(self) -> bool:
        """Whether a search on another sample might well decide otherwise."""
        return self.verdict.accuracy[self.favourite] < _SURE and self.is_natural(self.favourite, _MARGIN)

    def is_natural(self, candidate: int, margin: float = 0) -> bool:
        """Whether the rows form groups, and these are they. `margin` is the benefit of the doubt."""
        accuracy, doubt = self.verdict.accuracy[candidate] + margin, self.verdict.structureless - margin
        if not self._is_balanced(candidate):
            return False
        if self._is_faint(candidate, margin) and self._is_continuum:
            return doubt < _DOUBT_IN_A_CONTINUUM and self._beats_segments(candidate, accuracy)
        return bool(doubt < _DOUBT and accuracy >= _LEAST_ACCURACY)

    def is_usable(self, candidate: int) -> bool:
        """Whether it may stand in for the favourite, where the spec's K rules that out."""
        if self.divides_a_continuum:
            return self.is_natural(candidate)
        return self.verdict.accuracy[candidate] >= _LEAST_ACCURACY or not self._is_continuum

    def _beats_segments(self, candidate: int, accuracy: float) -> bool:
        """Faint groups differ from sample to sample, and segments do not, so they must say more."""
        if accuracy < _FAINTEST_TWO:
            return False
        k, preference = self.proposed.candidates[candidate].k, self.verdict.preference
        if accuracy >= _LEAST_ACCURACY and self._explains_relations(candidate):
            return True
        rand, nesting = self._like_segments
        if accuracy >= _LIKELY_MANY and k >= _MANY and rand[candidate] < _LIKE_SEGMENTS:
            return True
        # Groups that the segments come close to cost little steadiness, and have the better borders.
        if accuracy >= _LIKELY and rand[candidate] >= _CLOSE_TO_SEGMENTS:
            return True
        kept = max(rand[candidate], nesting[candidate])
        if accuracy * (1 - kept) >= _WORTH_UNSTEADINESS:
            return True
        # There are seldom two segments, so they cannot say that the rows are of two kinds.
        if k > 2 or kept >= _SAME_BORDER or self._largest_share(candidate) > _UNEVEN:
            return False
        rivals = [i for i in self._order if rand[i] >= _LIKE_SEGMENTS and self.proposed.candidates[i].k > 2]
        return bool(preference[candidate] - preference[rivals].max(initial=-np.inf) >= _CLEARLY_TWO)

    def _explains_relations(self, candidate: int) -> bool:
        """Whether the columns are all but unrelated within its clusters, as in no division of a continuum."""
        features = self.proposed.features
        was_measured = features["latent_dependence"][candidate] > 0
        return bool(was_measured and features["latent_dependence_left"][candidate] < _LITTLE_LEFT)

    def _is_faint(self, candidate: int, margin: float = 0) -> bool:
        least = STRONG if self._largest_share(candidate) > _UNEVEN else _MODERATE
        return bool(self.verdict.accuracy[candidate] + margin < least)

    def _is_balanced(self, candidate: int) -> bool:
        """A crumb of far rows is no answer to a continuum."""
        most = _CRUMB if self.verdict.accuracy[candidate] >= STRONG else _LOPSIDED
        return self._largest_share(candidate) <= most or not self._is_continuum

    def _largest_share(self, candidate: int) -> float:
        sizes = self.proposed.candidates[candidate].sizes
        return float(sizes.max() / sizes.sum())

    def ranking(self, low: int, high: int) -> list[int]:
        """The candidates with `low` to `high` clusters that are all large enough, best first."""
        candidates, n_sampled = self.proposed.candidates, len(self.proposed.candidates[0].labels)
        fewest = (self.problem.spec.min_cluster_size or 0) * n_sampled / self.problem.n_rows
        favourite = candidates[self.favourite]
        if low > favourite.k:
            # Shaving off crumbs would stay closest to the favourite, but is not what asking for more means.
            fewest = max(fewest, min(favourite.sizes.min() / 2, n_sampled / (4 * low)))
        return [
            i for i in self._order if low <= candidates[i].k <= high and candidates[i].sizes.min() >= fewest
        ]

    def structure(self, winner: int) -> Structure:
        accuracy = self.verdict.accuracy[winner]
        if accuracy >= STRONG and not self.presses_on_k_max(winner):
            return "strong"
        return "moderate" if accuracy >= _MODERATE else "weak"

    def presses_on_k_max(self, winner: int) -> bool:
        """Whether K is free, and the winner is at `k_max` or a candidate at or past it is about as good."""
        (low, high), accuracy = self.problem.spec.k_range, self.verdict.accuracy
        counts = np.array([candidate.k for candidate in self.proposed.candidates])
        return low < high and bool((accuracy[counts >= high] >= accuracy[winner] - _AS_GOOD).any())

    @cached_property
    def leaders(self) -> list[int]:
        """What fixing each K would choose, best first."""
        counts = {candidate.k for candidate in self.proposed.candidates}
        leaders = [i for k in counts for i in self.ranking(k, k)[:1] if self.is_usable(i)]
        return sorted(leaders, key=lambda i: -self.verdict.preference[i])

    def score(self, candidate: int, winner: int) -> float:
        """Its estimated accuracy, though never over that of a winner which the judge prefers to it."""
        preference, accuracy = self.verdict.preference, self.verdict.accuracy
        ceiling = accuracy[winner] - 1e-3 if preference[candidate] < preference[winner] else 1
        return round(float(min(accuracy[candidate], ceiling)), 3)

    def scores(self, winner: int) -> list[KScore]:
        """For each K that could have won, its leader's score and k-means' inertia in the winner's view."""
        candidates, (low, high) = self.proposed.candidates, self.problem.k_range
        proposer, preference = candidates[winner].proposer, self.verdict.preference
        scale = proposer.view.unit**2 * self.problem.n_rows / len(proposer.view.points)
        inertias = {len(fit.centres): fit.inertia * scale for fit in proposer.kmeans}
        rivals = [i for i in self.leaders if preference[i] < preference[winner]]
        shown = {candidates[i].k: i for i in [*rivals, winner] if low <= candidates[i].k <= high}
        return [
            KScore(k=k, score=self.score(i, winner), inertia=inertias.get(k))
            for k, i in sorted(shown.items())
        ]
