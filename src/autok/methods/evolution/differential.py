"""DE/rand/1/bin (Storn and Price 1997), with the varying F and Cr that `de` and `acde` each fill in."""

from typing import NamedTuple

import numpy as np

from autok.core.problem import Partition, Problem
from autok.methods.evolution.kernel.encoding import copy
from autok.methods.evolution.kernel.evaluator import Evaluator, evaluate, running
from autok.methods.evolution.kernel.no_refcount import Record, entry, routine
from autok.methods.evolution.kernel.rng import fill_uniform, pick, uniform
from autok.methods.evolution.population import Population, accept_trial
from autok.methods.evolution.search import Search
from autok.numeric.arrays import Floats

_MEMBERS_FOR_EACH_COLUMN = 10  # the usual rule of thumb for differential evolution
_POPULATION = (20, 150)  # wide data still needs generations, and one column some variety


class Schedule(NamedTuple):
    """F is drawn for each trial between two weights. Cr moves between two rates over the FE budget."""

    least_weight: float
    most_weight: float
    first_rate: float
    last_rate: float


def evolve(problem: Problem, schedule: Schedule) -> Partition:
    search = Search(problem)
    size = int(np.clip(_MEMBERS_FOR_EACH_COLUMN * search.layout.rows.width, *_POPULATION))
    return search.run(_advance, search.populate(size), schedule, search.budget)


@entry
def _advance(evaluator: Evaluator, population: Population, schedule: Schedule, budget: int) -> None:
    genes, losses, trial, draws = population
    rng, tally = evaluator.rng, evaluator.tally
    while running(tally):
        generation, target = divmod(tally["count"], len(genes))
        if generation == 0:
            copy(genes[target], trial)
        else:
            weight, rate = weight_and_rate(schedule, uniform(rng), tally["count"] / budget)
            base, plus, minus = pick_donors(rng, len(genes), target)
            mutate(genes[base], genes[plus], genes[minus], weight, trial)
            fill_uniform(rng, draws)
            cross(genes[target], rate, pick(rng, len(trial)), draws, trial)
        loss = evaluate(evaluator, trial, losses[target])
        if loss <= losses[target]:
            accept_trial(population, target, loss)


@routine
def weight_and_rate(schedule: Schedule, draw: float, spent: float) -> tuple[float, float]:
    least, most, first, last = schedule
    return least + draw * (most - least), first + spent * (last - first)


@routine
def pick_donors(rng: Record, size: int, target: int) -> tuple[int, int, int]:
    """Three different members, none of them the target."""
    while True:
        a, b, c = pick(rng, size), pick(rng, size), pick(rng, size)
        if a != b and a != c and b != c and a != target and b != target and c != target:
            return a, b, c


@routine
def mutate(base: Floats, plus: Floats, minus: Floats, weight: float, trial: Floats) -> None:
    for gene in range(len(trial)):
        trial[gene] = base[gene] + np.float32(weight) * (plus[gene] - minus[gene])


@routine
def cross(target: Floats, rate: float, forced: int, draws: Floats, trial: Floats) -> None:
    """Keep the mutant's gene where its draw is under `rate`, and at `forced`; take the target's elsewhere."""
    kept = trial[forced]
    for gene in range(len(trial)):
        mutant, own = trial[gene], target[gene]
        trial[gene] = mutant if draws[gene] < np.float32(rate) else own
    trial[forced] = kept
