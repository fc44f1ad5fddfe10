"""The candidates that a method keeps."""

from typing import NamedTuple

import numpy as np

from autok.methods.evolution.kernel.encoding import copy, seed_centre
from autok.methods.evolution.kernel.evaluator import Evaluator
from autok.methods.evolution.kernel.no_refcount import entry, routine
from autok.numeric.arrays import Floats


class Population(NamedTuple):
    """A method takes its members in turn, one FE each, so the FE count says whose turn it is."""

    genes: Floats  # members x genes
    losses: Floats  # infinite until a member has been scored
    trial: Floats  # room for one candidate
    draws: Floats  # room for a random draw for each gene


def new_population(
    evaluator: Evaluator, size: int, on_rows: bool, generator: np.random.Generator
) -> Population:
    """Genes drawn uniformly between their bounds; with `on_rows`, the centres are random rows instead."""
    low, high = evaluator.encoding.low, evaluator.encoding.high
    genes = generator.random((size, len(low)), np.float32) * (high - low) + low
    if on_rows:
        _seed_every_centre(evaluator, genes)
    return Population(genes, np.full(size, np.inf), np.zeros_like(low), np.zeros_like(low))


@entry
def _seed_every_centre(evaluator: Evaluator, genes: Floats) -> None:
    for member in range(len(genes)):
        for start in range(evaluator.encoding.n_slots, genes.shape[1], evaluator.rows.width):
            seed_centre(evaluator.rows, genes[member], start, evaluator.rng)


@routine
def accept_trial(population: Population, member: int, loss: float) -> None:
    copy(population.trial, population.genes[member])
    population.losses[member] = loss
