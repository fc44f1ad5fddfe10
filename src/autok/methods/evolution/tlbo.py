"""AUTO-TLBO: each learner moves towards the teacher, then towards or away from another learner."""

import numpy as np

from autok.core.problem import Partition, Problem
from autok.methods.evolution.kernel.encoding import copy
from autok.methods.evolution.kernel.evaluator import Evaluator, evaluate, running
from autok.methods.evolution.kernel.no_refcount import entry, routine
from autok.methods.evolution.kernel.rng import fill_uniform, pick
from autok.methods.evolution.population import Population, accept_trial
from autok.methods.evolution.search import Search
from autok.numeric.arrays import Floats

_POPULATION = 40  # a usual class size for TLBO


def fit(problem: Problem) -> Partition:
    search = Search(problem)
    population = search.populate(_POPULATION)
    return search.run(_advance, population, np.zeros_like(population.trial))


@entry
def _advance(evaluator: Evaluator, population: Population, mean: Floats) -> None:
    genes, losses, trial, draws = population
    size, rng = len(genes), evaluator.rng
    while running(evaluator.tally):
        phase, learner = divmod(evaluator.tally["count"], size)
        fill_uniform(rng, draws)
        if phase == 0:
            copy(genes[learner], trial)
        elif phase % 2:
            if learner == 0:
                class_mean(genes, mean)
            teacher_move(genes[learner], evaluator.best, mean, 1 + pick(rng, 2), draws, trial)
        else:
            other = (learner + 1 + pick(rng, size - 1)) % size
            learner_move(genes[learner], genes[other], losses[learner] < losses[other], draws, trial)
        loss = evaluate(evaluator, trial, losses[learner])
        if loss < losses[learner]:
            accept_trial(population, learner, loss)


@routine
def class_mean(genes: Floats, mean: Floats) -> None:
    share = np.float32(1 / len(genes))
    for gene in range(len(mean)):
        mean[gene] = 0
    for learner in range(len(genes)):
        for gene in range(len(mean)):
            mean[gene] += share * genes[learner, gene]


@routine
def teacher_move(
    learner: Floats, teacher: Floats, mean: Floats, factor: int, draws: Floats, trial: Floats
) -> None:
    for gene in range(len(trial)):
        trial[gene] = learner[gene] + draws[gene] * (teacher[gene] - np.float32(factor) * mean[gene])


@routine
def learner_move(learner: Floats, other: Floats, is_better: bool, draws: Floats, trial: Floats) -> None:
    sign = np.float32(1 if is_better else -1)
    for gene in range(len(trial)):
        trial[gene] = learner[gene] + draws[gene] * sign * (learner[gene] - other[gene])
