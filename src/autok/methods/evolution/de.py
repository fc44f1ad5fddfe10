"""Classical differential evolution: F and Cr are constant."""

from autok.core.problem import Partition, Problem
from autok.methods.evolution.differential import Schedule, evolve


def fit(problem: Problem) -> Partition:
    weight = problem.spec.stated_or("differential_weight", 0.8)
    rate = problem.spec.stated_or("crossover_rate", 0.9)
    return evolve(problem, Schedule(weight, weight, rate, rate))
