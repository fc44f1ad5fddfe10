"""Choose the level at which embeddings fall into topics. The same rows give the same levels at any K."""

from dataclasses import replace

import numpy as np

from autok.core.problem import Partition, Problem, one_cluster
from autok.methods.auto.topics import explanation
from autok.methods.auto.topics.centres import fit_centres, level_with, within_size
from autok.methods.auto.topics.chance import Gap, gaps
from autok.methods.auto.topics.choice import best_of_each_count, choose
from autok.methods.auto.topics.directions import Directions, draw_directions, sample_size
from autok.methods.auto.topics.evidence import Candidate, Evidence
from autok.methods.auto.topics.remainder import is_only_noise_around
from autok.methods.auto.topics.terms import are_dealt_at_random
from autok.monitor import Progress
from autok.preprocess.sampling import distinct_rows
from autok.preprocess.vectors import is_all_numbers, share_a_unit
from autok.registry import MOST_CLUSTERS

_FEWEST_ROWS = 20  # different ones; the halves of fewer are too small to search
_FEWEST_TO_RULE_OUT = 40  # among fewer, finding no topics says little, and the search for tables has its turn
_WIDE = 100  # columns
_MANY_ROWS = 1000  # fewer hold no more groups than the search for tables can find
_PROBED_ROWS = 500  # enough to see each column's extent
_GLANCED_ROWS = 2000  # their pairs show even faint topics, and a thousand of them
_TRIAL_ROWS = 4000  # enough to show that there are many topics, though not to find them all
_WORTH_GROWING = 1.25  # times the sample
_FEW = 12  # so few groups are better left to the search for tables, which tries other scalings and shapes
_ROWS_FOR_MANY_GROUPS = 400  # in fewer, the small groups that chance gives may be few
_ROWS_A_SURE_TOPIC = 20  # very sparse rows fall apart by chance, into `strong` groups of about ten
_FINER_STILL = 1.15  # times the greatest excess over chance of a few groups
_LEAST_RECURRENCE = 0.25  # under this, the halves of the rows have next to nothing in common
_FAINT = 0.55  # in recurrence; a faint small group beside a large one takes a mixture to find


def find_topics(problem: Problem) -> Partition | None:
    """None if the rows are to be searched as a table: they are not wide, or show only a few plain groups."""
    if not problem.takes_directions:
        if not _may_be_vectors(problem):
            return None
        problem = replace(problem, features=replace(problem.features, marked_as_vectors=True))
        if not _has_fine_topics(problem):
            return None
    elif not _has_rows(problem, _FEWEST_ROWS):
        return _without_topics(problem, 0) if _few_share_by_chance(problem) else None
    problem.monitor.should_stop(Progress(stage="linking", fraction=0))
    directions, evidence, candidates = _search(problem, size := sample_size(problem))
    grown = sample_size(problem, choose(candidates).k if candidates else 0)
    if min(grown, problem.n_rows) > _WORTH_GROWING * size and not problem.monitor.should_stop(
        Progress(stage="linking", fraction=0.3, fe_count=len(candidates))
    ):
        directions, evidence, candidates = _search(problem, grown)
    problem.monitor.should_stop(Progress(stage="judging", fraction=0.8, fe_count=len(candidates)))
    found = gaps(directions, evidence.halves, problem.spec.seed)
    is_chance = _is_sharing_by_chance(problem, directions, candidates)
    is_faint = not is_chance and _is_faint_and_lopsided(candidates)
    if is_faint and not _is_fine_grained(list(found)):
        return None
    is_real = is_faint or (not is_chance and _recurs(candidates) and any(found))
    if not (is_real or is_chance) and len(directions) < _FEWEST_TO_RULE_OUT:
        return None
    if not is_real and problem.k_range[0] == 1:
        return _without_topics(problem, len(candidates))
    return _adopt(problem, directions, evidence, candidates, is_real)


def _without_topics(problem: Problem, fe_count: int) -> Partition:
    reason = "no division of them stands out from what one group would give. Set k to get segments anyway"
    return replace(one_cluster(problem, reason), fe_count=fe_count)


def _search(problem: Problem, size: int) -> tuple[Directions, Evidence, list[Candidate]]:
    directions = draw_directions(problem, size)
    evidence = Evidence(directions.units, problem.spec.seed)
    return directions, evidence, best_of_each_count(evidence.candidates)


def _may_be_vectors(problem: Problem) -> bool:
    layout = problem.features.layout
    if (
        problem.spec.scale not in ("auto", "none")
        or problem.varying_width < _WIDE
        or not is_all_numbers(layout)
    ):
        return False
    return _has_rows(problem, _MANY_ROWS) and share_a_unit(problem.cells(problem.sample_rows(_PROBED_ROWS)))


def _has_rows(problem: Problem, count: int) -> bool:
    return len(distinct_rows(problem.keys, count)) == count


def _has_fine_topics(problem: Problem) -> bool:
    """A small search, so that a wide table of a few plain groups loses little time to it."""
    if is_only_noise_around(_FEW, problem.points(problem.sample_rows(_GLANCED_ROWS)).astype(np.float32)):
        return False
    directions, evidence, candidates = _search(problem, _TRIAL_ROWS)
    return _recurs(candidates) and _is_fine_grained(
        list(gaps(directions, evidence.halves, problem.spec.seed))
    )


def _recurs(candidates: list[Candidate]) -> bool:
    return bool(candidates) and choose(candidates).recurrence >= _LEAST_RECURRENCE


def _is_faint_and_lopsided(candidates: list[Candidate]) -> bool:
    return _recurs(candidates) and (best := choose(candidates)).level.is_lopsided and best.recurrence < _FAINT


def _is_sharing_by_chance(problem: Problem, directions: Directions, candidates: list[Candidate]) -> bool:
    """Among many rows, chance gives many small groups. A few broad ones may then each rest on one term."""
    best = choose(candidates) if candidates else None
    is_strong = best is not None and explanation.structure(best, is_cut_short=False) == "strong"
    if best and is_strong and len(directions) >= _ROWS_A_SURE_TOPIC * best.k:
        return False
    in_many_groups = best is not None and best.k > _FEW
    is_in_doubt = in_many_groups or len(directions) < _ROWS_FOR_MANY_GROUPS
    return is_in_doubt and are_dealt_at_random(problem, directions.sample.rows, in_many_groups=in_many_groups)


def _few_share_by_chance(problem: Problem) -> bool:
    """Whether the rows are few only because the rest share no term, and what these share is chance."""
    is_remnant = problem.k_range[0] == 1 and problem.n_rows < _FEWEST_ROWS <= len(problem.features.usable)
    rows = problem.sample_rows(_FEWEST_ROWS)
    return is_remnant and are_dealt_at_random(problem, rows, in_many_groups=False)


def _is_fine_grained(found: list[Gap]) -> bool:
    """Embeddings have groups within their groups, where a few clouds have only noise within them."""
    of_few = max((gap.excess for gap in found if gap.k <= _FEW), default=0)
    return any(gap.excess > _FINER_STILL * of_few for gap in found)


def _adopt(
    problem: Problem, directions: Directions, evidence: Evidence, candidates: list[Candidate], is_real: bool
) -> Partition:
    if problem.spec.min_cluster_size:
        candidates = best_of_each_count(evidence.weigh(within_size(problem, directions, evidence.levels)))
    low, high = max(2, problem.k_range[0]), problem.k_range[1]
    allowed = [each for each in candidates if low <= each.k <= high]
    bound = int(np.clip(choose(candidates).k if candidates else low, low, high))
    if all(each.k != bound for each in allowed):
        allowed += evidence.weigh([level_with(bound, evidence.levels, directions)])
    winner = choose(allowed)
    favourite = choose(candidates) if candidates else winner
    assigner, labels, notes = fit_centres(problem, directions, evidence.graph, winner.level)
    k, is_limited = int(assigner.clusters.max()) + 1, winner is not favourite or low == high
    n_sampled = round(directions.sample.copies.sum())
    if k == 1:
        return one_cluster(problem, "no two groups of them could both keep min_cluster_size")
    return Partition(
        problem.space,
        assigner,
        explanation.explain(winner, k, allowed, is_limited),
        fe_count=len(allowed),
        structure=explanation.structure(winner, favourite.k > high) if is_real else "none",
        stability=winner.stability(directions.units, labels, k),
        scores=explanation.scores(allowed, winner, k),
        alternatives=explanation.alternatives(problem, candidates, k, MOST_CLUSTERS) if is_real else [],
        notes=[*explanation.search_notes(problem, n_sampled, favourite, k), *notes],
        k_max=problem.k_bounds[1],
    )
