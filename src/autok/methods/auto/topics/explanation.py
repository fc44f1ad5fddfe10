"""Say what the search for topics chose and why, and offer a coarser and a finer level."""

from autok.core.problem import Problem
from autok.methods.auto.explanation import alternative
from autok.methods.auto.topics.choice import middle
from autok.methods.auto.topics.evidence import Candidate
from autok.notes import Note
from autok.result import Alternative, KScore, Structure

_STRONG, _MODERATE = (0.85, 0.9), (0.55, 0.55)  # the least recurrence, and share of neighbours together
_ANOTHER_LEVEL = 1.6  # times more or fewer topics; a nearer level tells the same story
_WORTH_OFFERING = 0.3  # the least recurrence


def structure(winner: Candidate, is_cut_short: bool) -> Structure:
    """`is_cut_short` says that the spec's limits kept out a better level."""
    if winner.recurrence >= _STRONG[0] and winner.together >= _STRONG[1] and not is_cut_short:
        return "strong"
    return "moderate" if winner.recurrence >= _MODERATE[0] and winner.together >= _MODERATE[1] else "weak"


def explain(winner: Candidate, k: int, allowed: list[Candidate], is_limited: bool) -> str:
    best = max(allowed, key=lambda each: each.score)
    chosen = f"the best of {len(allowed)} levels of detail" + ", within the limits that you set" * is_limited
    if len(allowed) == 1:
        chosen = "the only level of detail" + " within the limits that you set" * is_limited
    elif winner is not best and winner is middle(allowed):
        chosen = f"in the middle of those that score about {chosen}"
    elif winner is not best:
        chosen = f"preferred to {best.k} broader ones, which score higher but hold distinct groups"
    return (
        f"{k} clusters, found by angle in the graph of nearest neighbours, were {chosen}: "
        f"{winner.together:.0%} of each row's nearest neighbours share its cluster, and "
        f"each half of the rows, clustered alone, agrees with them at {winner.recurrence:.2f} out of 1."
    )


def search_notes(problem: Problem, n_sampled: int, favourite: Candidate, k: int) -> list[Note]:
    message = "Rows were compared by angle, as suits embeddings and other very wide data."
    notes = [Note(code="scaling_chosen", message=message)]
    if n_sampled < problem.n_rows:
        message = (
            f"The search needed {n_sampled:,} of the {problem.n_rows:,} rows; every row was then labelled."
        )
        notes.append(Note(code="sampled", message=message))
    low, high = problem.k_bounds
    if low < high and k < high < favourite.k:  # at the bound, every method says so
        message = f"There may be more clusters than k_max ({high}): raise it to look."
        notes.append(Note(code="k_max_reached", message=message))
    return notes


def scores(allowed: list[Candidate], winner: Candidate, k: int) -> list[KScore]:
    """The winner goes by `k`, the number of its topics that kept enough rows."""
    by_count = {each.k: each.score for each in allowed if each is not winner} | {k: winner.score}
    return [KScore(k=count, score=round(score, 3)) for count, score in sorted(by_count.items())]


def alternatives(problem: Problem, candidates: list[Candidate], k: int, most: int) -> list[Alternative]:
    """The best coarser level and the best finer one, of up to `most` topics."""
    offered = [each for each in candidates if each.recurrence >= _WORTH_OFFERING and each.k <= most]
    sides = {
        "A coarser view, with {} broader clusters.": [
            each for each in offered if each.k * _ANOTHER_LEVEL <= k
        ],
        "A finer view, with {} narrower clusters.": [
            each for each in offered if each.k >= _ANOTHER_LEVEL * k
        ],
    }
    best = {words: max(side, key=lambda each: each.score) for words, side in sides.items() if side}
    offers = [
        alternative(problem.spec, each.k, each.score, words.format(each.k)) for words, each in best.items()
    ]
    return sorted(offers, key=lambda offer: -offer.score)
