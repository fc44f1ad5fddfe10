"""GCUK (Bandyopadhyay and Maulik 2002): a genetic algorithm on slots that each hold a centre or nothing."""

import numpy as np

from autok.core.problem import Partition, Problem
from autok.methods.evolution.kernel.encoding import copy
from autok.methods.evolution.kernel.evaluator import Evaluator, evaluate, move_to_means, running
from autok.methods.evolution.kernel.no_refcount import Record, entry, routine
from autok.methods.evolution.kernel.rng import fill_uniform, pick, uniform
from autok.methods.evolution.population import Population
from autok.methods.evolution.search import Search
from autok.numeric.arrays import Floats

_POPULATION = 50  # GCUK's published setting
_EPSILON = 1e-9  # keeps the fitness of a zero loss finite


def fit(problem: Problem) -> Partition:
    search = Search(problem)
    population = search.populate(_POPULATION, on_rows=True)
    size, (fewest, n_slots) = len(population.genes), problem.k_range
    counts = search.generator.integers(fewest, n_slots, size=(size, 1), endpoint=True)
    population.genes[:, :n_slots] = search.generator.permuted(np.arange(n_slots) < counts, axis=1)
    rates = problem.spec.stated_or("crossover_rate", 0.8), problem.spec.stated_or("mutation_rate", 0.001)
    return search.run(_advance, population, np.zeros_like(population.genes), np.zeros(size), rates)


@entry
def _advance(
    evaluator: Evaluator, population: Population, parents: Floats, wheel: Floats, rates: tuple[float, float]
) -> None:
    (genes, losses, _, draws), (crossing, mutating) = population, rates
    size, rng, n_slots = len(genes), evaluator.rng, evaluator.encoding.n_slots
    while running(evaluator.tally):
        generation, child = divmod(evaluator.tally["count"], size)
        if generation and child == 0:
            build_wheel(losses, wheel)
            for member in range(size):
                copy(genes[member], parents[member])
            for member in range(size):
                copy(parents[spin(wheel, uniform(rng))], genes[member])
                if member % 2 and uniform(rng) < crossing:
                    cross(genes[member - 1], genes[member], n_slots, 1 + pick(rng, n_slots - 1))
            copy(evaluator.best, genes[0])
        elif generation:
            mutate(genes[child], n_slots, mutating, draws, rng)
        losses[child] = evaluate(evaluator, genes[child], np.inf)
        move_to_means(evaluator, genes[child])


@routine
def build_wheel(losses: Floats, wheel: Floats) -> None:
    """The running total of each chromosome's fitness, 1 / (loss + epsilon)."""
    fitness = 0.0
    for member in range(len(losses)):
        fitness += 1 / (losses[member] + _EPSILON)
        wheel[member] = fitness


@routine
def spin(wheel: Floats, draw: float) -> int:
    """The member in whose share of the wheel `draw` falls."""
    first, last = 0, len(wheel) - 1
    mark = draw * wheel[last]
    while first < last:
        middle = (first + last) // 2
        first, last = (first, middle) if mark < wheel[middle] else (middle + 1, last)
    return first


@routine
def cross(mother: Floats, father: Floats, n_slots: int, cut: int) -> None:
    """Swap the slots from `cut` on."""
    width = len(mother) // n_slots - 1
    for start, end in ((cut, n_slots), (n_slots + cut * width, len(mother))):
        for gene in range(start, end):
            mother[gene], father[gene] = father[gene], mother[gene]


@routine
def mutate(genes: Floats, n_slots: int, rate: float, draws: Floats, rng: Record) -> None:
    """With probability `rate`, a coordinate v becomes v (1 ± 2U), or ±2U if it is 0."""
    fill_uniform(rng, draws)
    for gene in range(n_slots, len(genes)):
        if draws[gene] < rate:
            genes[gene] += (4 * uniform(rng) - 2) * (genes[gene] if genes[gene] else 1.0)
