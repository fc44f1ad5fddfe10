"""Say in words what `auto` chose and why, and what else it could have chosen."""

import numpy as np

from autok.methods.auto.candidates.proposals import FAMILIES
from autok.methods.auto.decision import Decision
from autok.methods.auto.views.scalings import SCALINGS
from autok.notes import Note
from autok.result import Alternative
from autok.spec import Spec

_ALIKE = 0.9  # adjusted Rand index, or nesting; partitions this close tell the same story
MOST_ALTERNATIVES = 3
_WORTH_OFFERING = 0.45  # of the winner's accuracy


def explain(decision: Decision, winner: int) -> str:
    proposed, chosen = decision.proposed, decision.proposed.candidates[winner]
    together = (chosen.labels[chosen.proposer.view.graph.neighbours.indices] == chosen.labels[:, None]).mean()
    alike = [proposed.candidates[i] for i in np.flatnonzero(proposed.agreement.rand[winner] >= _ALIKE)]
    others = len(set[str]().union(*(candidate.families for candidate in alike)) - {chosen.recipe.family})
    support = f"{others} of {len(FAMILIES) - 1} other methods find much the same"
    among = "candidates" if winner == decision.favourite else "candidates, within the limits that you set"
    overlap = " They overlap, so take them as divisions of a continuum." * (
        decision.structure(winner) == "weak"
    )
    return (
        f"{chosen.k} clusters, found by {FAMILIES[chosen.recipe.family]} on {_scaling(decision, winner)}, "
        f"were judged the best of {len(proposed.candidates)} {among}: "
        f"{together:.0%} of each row's nearest neighbours share its cluster, "
        f"and {support if others else 'no other method finds the same'}.{overlap}"
    )


def _scaling(decision: Decision, winner: int) -> str:
    chosen = decision.proposed.candidates[winner]
    name = chosen.proposer.view.scaling.name
    if chosen.recipe.family == "latent_class" and name != "mixed":
        name = "log" if len(decision.proposed.sample.log_space.log_columns) else "standard"
    whitened = ", with less weight on how near rows differ" * chosen.proposer.view.scaling.whitened
    return SCALINGS[name] + whitened


def search_notes(decision: Decision, winner: int) -> list[Note]:
    problem, proposed = decision.problem, decision.proposed
    notes = [Note(code="scaling_chosen", message=f"Clustered on {_scaling(decision, winner)}.")]
    if (count := len(proposed.sample.rows)) < problem.n_rows:
        message = f"The search needed {count:,} of the {problem.n_rows:,} rows; every row was then labelled."
        notes.append(Note(code="sampled", message=message))
    if outliers := np.count_nonzero(~proposed.kept):
        message = f"Stray rows ({outliers:,}) had no say in the search, and then joined the closest cluster."
        notes.append(Note(code="strays_set_aside", message=message))
    k_max = problem.spec.k_range[1]
    if proposed.candidates[winner].k < k_max and decision.presses_on_k_max(
        winner
    ):  # at it, every method says so
        message = f"There may be more clusters than k_max ({k_max}): raise it to look."
        notes.append(Note(code="k_max_reached", message=message))
    return notes


def alternatives(decision: Decision, winner: int) -> list[Alternative]:
    """The best readings with another K that differ from the winner and from each other."""
    candidates, rand = decision.proposed.candidates, decision.proposed.agreement.rand
    k, accuracy = candidates[winner].k, decision.verdict.accuracy
    others = [i for i in decision.leaders if accuracy[i] >= _WORTH_OFFERING * accuracy[winner]]
    chosen: list[int] = []
    # One coarser and one finer come first, where there are any.
    for side in ((-1,), (1,), (-1, 1), (-1, 1)):
        fitting = (i for i in others if np.sign(candidates[i].k - k) in side)
        chosen += [i for i in fitting if rand[i, [winner, *chosen]].max() < _ALIKE][:1]
    offers = [_offer(decision, other, winner) for other in chosen[:MOST_ALTERNATIVES]]
    return sorted(offers, key=lambda offer: -offer.score)


def _offer(decision: Decision, other: int, winner: int) -> Alternative:
    k, nesting = decision.proposed.candidates[other].k, decision.proposed.agreement.nesting
    if k < decision.proposed.candidates[winner].k:
        view, how = "coarser", "joins some of these clusters" * int(nesting[other, winner] > _ALIKE)
    else:
        view, how = "finer", "splits some of these clusters" * int(nesting[winner, other] > _ALIKE)
    description = f"A {view} view, with {k} clusters, that {how or 'regroups the rows'}."
    return alternative(decision.problem.spec, k, decision.score(other, winner), description)


def alternative(spec: Spec, k: int, score: float, description: str) -> Alternative:
    fields = spec.model_dump(exclude_defaults=True, exclude={"k_min", "k_max"}) | {"k": k}
    return Alternative(k=k, score=round(score, 3), description=description, spec=fields)
