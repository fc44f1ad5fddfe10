"""From the judge's verdict to a ranking that respects the spec, and the alternatives to its winner."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from autok.core.problem import Problem
from autok.methods.auto.candidate_set import CandidateSet
from autok.methods.auto.judge.network import Verdict
from autok.result import Alternative, KScore, Structure

_STRONG, _MODERATE = 0.85, 0.6
_AS_GOOD = 0.02
_MOST_ALTERNATIVES = 3
_TOO_ALIKE = 0.9  # adjusted Rand index
_WORTH_OFFERING = 0.45  # of the winner's accuracy


@dataclass(frozen=True)
class Decision:
    problem: Problem
    proposed: CandidateSet
    verdict: Verdict

    @property
    def favourite(self) -> int:
        """The candidate that would win with no bounds on K."""
        return int(self.verdict.preference.argmax())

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
        return "strong" if accuracy >= _STRONG else "moderate" if accuracy >= _MODERATE else "weak"

    def presses_on_k_max(self, winner: int) -> bool:
        """Whether the winner stops short of `k_max`, yet a candidate at or past it is about as good."""
        k_max, accuracy = self.problem.spec.k_range[1], self.verdict.accuracy
        counts = np.array([candidate.k for candidate in self.proposed.candidates])
        rivals = accuracy[counts >= k_max]
        return bool(counts[winner] < k_max and (rivals >= accuracy[winner] - _AS_GOOD).any())

    def scores(self, winner: int) -> list[KScore]:
        """The estimated accuracy of the leader at each K, and k-means' inertia in the winner's view."""
        proposer = self.proposed.candidates[winner].proposer
        inertias = {len(fit.centres): fit.inertia * proposer.view.unit**2 for fit in proposer.kmeans}
        scale = self.problem.n_rows / len(proposer.view.points)
        return [
            KScore(k=k, score=self._score(leader), inertia=inertias[k] * scale if k in inertias else None)
            for k, leader in sorted(self._leaders.items())
        ]

    def alternatives(self, winner: int) -> list[Alternative]:
        """The best readings with another K that differ from the winner and from each other."""
        rand, accuracy = self.proposed.agreement.rand, self.verdict.accuracy
        k = self.proposed.candidates[winner].k
        others = [i for count, i in self._leaders.items() if count != k]
        others = [i for i in others if accuracy[i] >= _WORTH_OFFERING * accuracy[winner]]
        chosen: list[int] = []
        # One coarser and one finer come first, where there are any.
        for side in ((-1,), (1,), (-1, 1), (-1, 1)):
            fitting = [
                i
                for i in others
                if np.sign(self.proposed.candidates[i].k - k) in side
                and rand[i, [winner, *chosen]].max() < _TOO_ALIKE
            ]
            chosen += fitting[:1]
        ranked = sorted(chosen[:_MOST_ALTERNATIVES], key=lambda i: -accuracy[i])
        return [self._alternative(i, winner) for i in ranked]

    @cached_property
    def _leaders(self) -> dict[int, int]:
        """What fixing each K would choose, best first."""
        counts = {candidate.k for candidate in self.proposed.candidates}
        leaders = [i for k in counts for i in self.ranking(k, k)[:1]]
        return {
            self.proposed.candidates[i].k: i
            for i in sorted(leaders, key=lambda i: -self.verdict.preference[i])
        }

    def _score(self, candidate: int) -> float:
        return round(float(self.verdict.accuracy[candidate]), 3)

    def _alternative(self, other: int, winner: int) -> Alternative:
        k, nesting = self.proposed.candidates[other].k, self.proposed.agreement.nesting
        if k < self.proposed.candidates[winner].k:
            how = "joins some of these clusters" if nesting[other, winner] > 0.9 else "regroups the rows"
            description = f"A coarser view, with {k} clusters, that {how}."
        else:
            how = "splits some of these clusters" if nesting[winner, other] > 0.9 else "regroups the rows"
            description = f"A finer view, with {k} clusters, that {how}."
        spec = self.problem.spec.model_dump(exclude_defaults=True, exclude={"k_min", "k_max"}) | {"k": k}
        return Alternative(k=k, score=self._score(other), description=description, spec=spec)
