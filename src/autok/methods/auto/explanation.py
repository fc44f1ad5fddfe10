"""Say in words what `auto` chose and why."""

import numpy as np

from autok.methods.auto.candidates.proposals import FAMILIES
from autok.methods.auto.decision import Decision
from autok.methods.auto.views.scalings import SCALINGS, Scaling
from autok.notes import Note

_NAMES_LISTED = 8
_AGREES = 0.9  # adjusted Rand index


def explain(decision: Decision, winner: int) -> str:
    proposed = decision.proposed
    chosen, neighbours = (
        proposed.candidates[winner],
        proposed.candidates[winner].proposer.view.graph.neighbours.indices,
    )
    together = (chosen.labels[neighbours] == chosen.labels[:, None]).mean()
    alike = [proposed.candidates[i] for i in np.flatnonzero(proposed.agreement.rand[winner] >= _AGREES)]
    others = len(set[str]().union(*(candidate.families for candidate in alike)) - {chosen.recipe.family})
    support = (
        f"{others} of {len(FAMILIES) - 1} other methods find much the same"
        if others
        else "no other method finds the same"
    )
    among = "candidates" if winner == decision.favourite else "candidates, within the limits that you set"
    return (
        f"{chosen.k} clusters, found by {FAMILIES[chosen.recipe.family]} on "
        f"{SCALINGS[chosen.proposer.view.scaling.name]}, "
        f"were judged the best of {len(proposed.candidates)} {among}: "
        f"{together:.0%} of each row's nearest neighbours share its cluster, and {support}."
    )


def scaling_notes(scaling: Scaling, names: list[str]) -> list[Note]:
    space = scaling.space
    used = space.factor != 0
    notes = [Note(code="scaling_chosen", message=f"Clustered on {SCALINGS[scaling.name]}.")]
    if logged := [names[column] for column in space.log_columns if used[column]]:
        notes.append(Note(code="log_scale", message=f"Skewed, so compared by ratio: {_listed(logged)}."))
    if unused := [names[column] for column in np.flatnonzero(~used)]:
        message = f"Given no weight, as they say little or nothing of the groups: {_listed(unused)}."
        notes.append(Note(code="columns_ignored", message=message))
    if space.width < used.sum():
        message = f"{used.sum()} columns were reduced to {space.width} principal components."
        notes.append(Note(code="projected", message=message))
    return notes


def search_notes(decision: Decision, winner: int) -> list[Note]:
    n_rows, n_sampled = decision.problem.n_rows, len(decision.proposed.sample.rows)
    notes = []
    if n_sampled < n_rows:
        message = f"The search needed {n_sampled:,} of the {n_rows:,} rows; every row was then labelled."
        notes.append(Note(code="sampled", message=message))
    if outliers := np.count_nonzero(~decision.proposed.kept):
        message = f"Stray rows ({outliers:,}) had no say in the search, and then joined the closest cluster."
        notes.append(Note(code="strays_set_aside", message=message))
    if decision.presses_on_k_max(winner):
        message = (
            f"There may be more clusters than k_max ({decision.problem.spec.k_range[1]}): raise it to look."
        )
        notes.append(Note(code="k_max_reached", message=message))
    return notes


def _listed(names: list[str]) -> str:
    more = len(names) - _NAMES_LISTED
    return ", ".join(names[:_NAMES_LISTED]) + (f" and {more} more" if more > 0 else "")
