"""ACDE (Das, Abraham and Konar 2008): differential evolution with a random F and a falling Cr."""

from autok.core.problem import Partition, Problem
from autok.methods.evolution.differential import Schedule, evolve


def fit(problem: Problem) -> Partition:
    first = problem.spec.stated_or("crossover_rate", 1.0)
    last = problem.spec.stated_or("final_crossover_rate", 0.5)
    return evolve(problem, Schedule(least_weight=0.5, most_weight=1.0, first_rate=first, last_rate=last))
