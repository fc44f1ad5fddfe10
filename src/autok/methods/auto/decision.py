"""From the judge's verdict to a ranking that respects the spec."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from autok.core.problem import Problem
from autok.methods.auto.candidate_set import CandidateSet
from autok.methods.auto.continuum import SEGMENT_COUNTS, is_continuum
from autok.methods.auto.judge.network import Verdict
from autok.result import KScore, Structure

_STRONG, _MODERATE = 0.85, 0.6  # in expected adjusted Rand index
_LEAST_ACCURACY = 0.3  # under this, a partition is more wrong than useful
_SURE = 0.75  # in accuracy; over this, another sample seldom changes the answer
_MARGIN = 0.1  # in accuracy and chance; an estimate this near a bound could fall on its other side
# The chance of no groups at which they are denied. In a plain cloud false clusters mislead more than
# missed faint ones; a continuum is divided anyway.
_DOUBT, _DOUBT_IN_A_CONTINUUM = 0.3, 0.5
_CRUMB, _LOPSIDED, _UNEVEN = 0.95, 0.85, 0.8  # the largest share for a strong, moderate and weak division
_MANY = 2 * SEGMENT_COUNTS[-1]
_LITTLE_LEFT = 0.2  # the correlations within clusters, as a share of those in the whole table
_AS_GOOD = 0.02  # in accuracy; about how much the judge's estimate moves between samples


@dataclass(frozen=True)
class Decision:
    """Candidates go by their places in `proposed`."""

    proposed: CandidateSet
    verdict: Verdict

    @property
    def problem(self) -> Problem:
        return self.proposed.sample.problem

    @property
    def favourite(self) -> int:
        """The candidate that would win with no bounds on K."""
        return int(self.verdict.preference.argmax())

    @cached_property
    def _is_continuum(self) -> bool:
        """If the favourite leaves most rows together, it is asked of them: a small group skews any table."""
        sample, favourite = self.proposed.sample, self.proposed.candidates[self.favourite]
        is_bulk = favourite.labels == favourite.sizes.argmax()
        if is_bulk.mean() > _UNEVEN and self.verdict.accuracy[self.favourite] >= _MODERATE:
            sample = sample.among(self.proposed.kept).among(is_bulk)
        return is_continuum(sample)

    @property
    def divides_a_continuum(self) -> bool:
        """Whether the rows are a continuum in which any groups are faint."""
        return bool(self.verdict.accuracy[self.favourite] < _MODERATE) and self._is_continuum

    @property
    def is_unsure(self) -> bool:
        """Whether a search on another sample might well decide otherwise."""
        return self.verdict.accuracy[self.favourite] < _SURE and self.is_natural(self.favourite, _MARGIN)

    def is_natural(self, candidate: int, margin: float = 0) -> bool:
        """Whether the rows form groups, and these are they. `margin` is the benefit of the doubt."""
        accuracy, doubt = self.verdict.accuracy[candidate] + margin, self.verdict.structureless - margin
        if accuracy >= _MODERATE or not self._is_continuum or self._explains_relations(candidate):
            return doubt < _DOUBT and accuracy >= _LEAST_ACCURACY and self._is_balanced(candidate, accuracy)
        # Faint groups differ from sample to sample, where segments do not. They win only with a K that
        # segments would not take: two kinds of row, or many.
        k = self.proposed.candidates[candidate].k
        is_apart = k < SEGMENT_COUNTS.start or (k >= _MANY and accuracy >= _LEAST_ACCURACY)
        return is_apart and doubt < _DOUBT_IN_A_CONTINUUM and self._is_balanced(candidate, accuracy)

    def is_usable(self, candidate: int) -> bool:
        """Whether it may stand in for the favourite, where the spec's K rules that out."""
        if self.divides_a_continuum:
            return self.is_natural(candidate)
        accuracy = self.verdict.accuracy[candidate]
        return self._is_balanced(candidate, accuracy) and (
            accuracy >= _LEAST_ACCURACY or not self._is_continuum
        )

    def _explains_relations(self, candidate: int) -> bool:
        """Whether the columns are all but unrelated within its clusters, as no division of a continuum is."""
        features = self.proposed.features
        was_measured = features["latent_dependence"][candidate] > 0
        return bool(was_measured and features["latent_dependence_left"][candidate] < _LITTLE_LEFT)

    def _is_balanced(self, candidate: int, accuracy: float) -> bool:
        """False if it leaves most of a continuum in one piece: a crumb of far rows is no answer to that."""
        sizes = self.proposed.candidates[candidate].sizes
        most = _CRUMB if accuracy >= _STRONG else _LOPSIDED if accuracy >= _MODERATE else _UNEVEN
        return sizes.max() <= most * sizes.sum() or not self._is_continuum

    def ranking(self, low: int, high: int) -> list[int]:
        """The candidates with `low` to `high` clusters that are all large enough, best first."""
        candidates, n_sampled = self.proposed.candidates, len(self.proposed.candidates[0].labels)
        fewest = (self.problem.spec.min_cluster_size or 0) * n_sampled / self.problem.n_rows
        favourite = candidates[self.favourite]
        if low > favourite.k:
            # Shaving off crumbs would stay closest to the favourite, but is not what asking for more means.
            fewest = max(fewest, min(favourite.sizes.min() / 2, n_sampled / (4 * low)))
        order = np.argsort(-self.verdict.preference, kind="stable").tolist()
        return [i for i in order if low <= candidates[i].k <= high and candidates[i].sizes.min() >= fewest]

    def structure(self, winner: int) -> Structure:
        accuracy = self.verdict.accuracy[winner]
        if accuracy >= _STRONG and not self.presses_on_k_max(winner):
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
