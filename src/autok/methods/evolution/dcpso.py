"""DCPSO (Omran, Salman and Engelbrecht 2005): a binary swarm picks centres from a pool k-means renews."""

import math
from typing import NamedTuple

import numpy as np

from autok.core.problem import Partition, Problem
from autok.methods.evolution.kernel.encoding import ACTIVE_OVER, copy, seed_centre
from autok.methods.evolution.kernel.evaluator import Evaluator, evaluate, running, settle
from autok.methods.evolution.kernel.no_refcount import Record, entry, routine
from autok.methods.evolution.kernel.rng import uniform
from autok.methods.evolution.population import Population, accept_trial
from autok.methods.evolution.search import Search
from autok.numeric.arrays import Floats

_POPULATION = 100  # DCPSO's published setting
_KMEANS_STEPS = 50  # a bound only: the steps end once no centre moves


class Swarm(NamedTuple):
    """The particles. Each one's personal best is its member of the population."""

    bits: Floats  # particles x slots
    velocities: Floats
    pool: Floats  # genes whose centres the bits choose from
    p_ini: float
    inertia: float
    acceleration: float
    iterations: int  # for each pool


def fit(problem: Problem) -> Partition:
    search, stated_or = Search(problem), problem.spec.stated_or
    population = search.populate(_POPULATION, on_rows=True)
    shape = len(population.genes), problem.k_range[1]
    swarm = Swarm(
        bits=np.zeros(shape, np.float32),
        velocities=np.zeros(shape, np.float32),
        pool=population.genes[0].copy(),
        p_ini=stated_or("p_ini", 0.75),
        inertia=stated_or("inertia_weight", 0.72),
        acceleration=stated_or("acceleration", 1.49),
        iterations=stated_or("swarm_iterations", 50),
    )
    return search.run(_advance, population, swarm, np.zeros(1, np.int64))


@entry
def _advance(evaluator: Evaluator, population: Population, swarm: Swarm, leader: np.ndarray) -> None:
    bests, losses, trial, _ = population
    size, rng = len(bests), evaluator.rng
    while running(evaluator.tally):
        sweep, particle = divmod(evaluator.tally["count"], size)
        bits, velocities = swarm.bits[particle], swarm.velocities[particle]
        if sweep % swarm.iterations:
            fly(swarm, particle, bests[particle], bests[leader[0]], rng)
        else:
            losses[particle] = np.inf
            for slot in range(len(bits)):
                bits[slot], velocities[slot] = uniform(rng) < swarm.p_ini, 0
            if sweep and particle == 0:
                _renew_pool(evaluator, bests[leader[0]], swarm.pool)
                # One particle starts on the k-means solution, so that it is scored.
                copy(swarm.pool[: len(bits)], bits)
                leader[0] = 0
        copy(swarm.pool, trial)
        copy(bits, trial)
        if _count_chosen(bits) < evaluator.encoding.k_min:
            # Repair will switch slots back on. With K fixed, only new rows there can vary the partition.
            _seed_unchosen(evaluator, trial)
        loss = evaluate(evaluator, trial, losses[particle])
        for slot in range(len(bits)):  # repair may have changed them
            bits[slot] = trial[slot] = trial[slot] > ACTIVE_OVER
        if loss < losses[particle]:
            accept_trial(population, particle, loss)
            leader[0] = particle if loss < losses[leader[0]] else leader[0]


@routine
def fly(swarm: Swarm, particle: int, own_best: Floats, swarm_best: Floats, rng: Record) -> None:
    """Pull each bit's velocity towards the two bests, then set the bit with the sigmoid's probability."""
    bits, velocities = swarm.bits[particle], swarm.velocities[particle]
    for slot in range(len(bits)):
        pull = uniform(rng) * (own_best[slot] - bits[slot]) + uniform(rng) * (swarm_best[slot] - bits[slot])
        velocities[slot] = swarm.inertia * velocities[slot] + swarm.acceleration * pull
        bits[slot] = uniform(rng) * (1 + math.exp(-velocities[slot])) < 1


@routine
def _renew_pool(evaluator: Evaluator, swarm_best: Floats, pool: Floats) -> None:
    """Keep the centres that k-means reaches from the swarm's best, and fill the other slots with new rows."""
    copy(swarm_best, pool)
    settle(evaluator, pool, _KMEANS_STEPS)
    _seed_unchosen(evaluator, pool)


@routine
def _seed_unchosen(evaluator: Evaluator, genes: Floats) -> None:
    rows, n_slots = evaluator.rows, evaluator.encoding.n_slots
    for slot in range(n_slots):
        if genes[slot] <= ACTIVE_OVER:
            seed_centre(rows, genes, n_slots + slot * rows.width, evaluator.rng)


@routine
def _count_chosen(bits: Floats) -> int:
    chosen = 0
    for slot in range(len(bits)):
        chosen += bits[slot] > ACTIVE_OVER
    return chosen
