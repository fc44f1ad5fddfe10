"""Choose among levels. Topics nest, so several may be real; the finest that is a level of its own wins."""

from functools import cache

import numpy as np

from autok.methods.auto.topics.evidence import Candidate

_NEARLY_AS_GOOD = 0.7  # of the best score; a finer level always loses a little to having fewer rows a topic
_DISTINCT = 0.7, 0.1  # the least recurrence and silhouette of topics that are more than handfuls of like rows
_VALLEY = 0.85  # of the finer level's silhouette
_NEARBY = 1.25  # times more or fewer topics; one poor partition among good ones is no valley
_DOUBT = 0.6  # of what a level lacks in recurrence: by that share, another sample could change its score
_SAME_VIEW = 2.5  # times more or fewer topics; a level beyond is another view, however well it scores


def best_of_each_count(candidates: list[Candidate]) -> list[Candidate]:
    leaders = {each.k: each for each in sorted(candidates, key=lambda each: each.score)}
    return [leaders[k] for k in sorted(leaders)]


def choose(candidates: list[Candidate]) -> Candidate:
    """The `middle` level, or a finer one that comes close and has a valley of the silhouette before it.

    Within broad topics the silhouette only drifts. Where they hold distinct ones it falls, while some are
    split and some are not, and then rises again.
    """
    best = max(candidates, key=lambda each: each.score)

    @cache
    def height(k: int) -> float:
        return max(each.silhouette for each in candidates if k / _NEARBY <= each.k <= k * _NEARBY)

    def stands_alone(finer: Candidate) -> bool:
        is_distinct = finer.recurrence >= _DISTINCT[0] and finer.silhouette >= _DISTINCT[1]
        between = (height(each.k) for each in candidates if best.k < each.k < finer.k)
        return is_distinct and min(between, default=1) < _VALLEY * finer.silhouette

    rivals = [each for each in candidates if each.score >= _NEARLY_AS_GOOD * best.score]
    return max(filter(stands_alone, rivals), key=lambda each: each.score, default=middle(candidates))


def middle(candidates: list[Candidate]) -> Candidate:
    """The middle of the levels that score about the best. Which of them leads is left to chance."""
    best = max(candidates, key=lambda each: each.score)
    bar = best.score * (1 - _DOUBT * (1 - best.recurrence))
    near = [c for c in candidates if c.score > bar and best.k / _SAME_VIEW <= c.k <= best.k * _SAME_VIEW]
    if not near:
        return best
    logs = np.log([each.k for each in near])
    return near[int(abs(logs - np.average(logs, weights=[each.score - bar for each in near])).argmin())]
