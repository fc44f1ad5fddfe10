"""Random numbers for compiled code. Each run has its own state, which other threads cannot disturb."""

import numpy as np

from autok.methods.evolution.kernel.no_refcount import Record, record, routine
from autok.numeric.arrays import Floats


def new_rng(generator: np.random.Generator) -> Record:
    return record(state=generator.integers(2**64, dtype=np.uint64))


@routine
def scramble(bits: np.uint64) -> np.uint64:
    """The output function of SplitMix64 (Steele, Lea and Flood 2014)."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@routine
def _next_bits(rng: Record) -> np.uint64:
    rng["state"] += np.uint64(0x9E3779B97F4A7C15)
    return scramble(rng["state"])


@routine
def uniform(rng: Record) -> float:
    """A draw on [0, 1)."""
    return float(np.int64(_next_bits(rng) >> np.uint64(40))) * 2.0**-24


@routine
def pick(rng: Record, count: int) -> int:
    """One of 0 to `count` - 1."""
    return int(uniform(rng) * count)


@routine
def fill_uniform(rng: Record, draws: Floats) -> None:
    """Many draws on [0, 1), as 32-bit hashes of their positions so that the loop vectorises."""
    u32, key = np.uint32, _next_bits(rng)
    start, salt = u32(key), u32(key >> np.uint64(32))
    for index in range(len(draws)):
        bits = u32(start + u32(index) * u32(0x9E3779B9))
        bits = u32(u32(bits ^ (bits >> u32(16))) * u32(0x21F0AAAD) ^ salt)
        bits = u32(u32(bits ^ (bits >> u32(15))) * u32(0x735A2D97))
        draws[index] = np.float32(np.int32(bits >> u32(8))) * np.float32(2.0**-24)
