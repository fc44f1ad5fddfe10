"""The judge: a small network that estimates how right each candidate is, from its features and its rivals.

Its weights, `weights.npz`, are made by `python -m training` from generated data alone.
"""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, softmax

from autok.methods.auto.candidates.agreement import Agreement
from autok.numeric.arrays import Floats

ROUNDS = 2  # of messages between candidates
_ACCURACY_WEIGHT = 10  # puts accuracy, from 0 to 1, on the scale of preference, which is a logit
_CONSENSUS_WEIGHT = 20  # the same for the adjusted Rand index with the other likely candidates
_CONSENSUS_TEMPERATURE = 3  # the networks are too sure of their favourite, so the next best get more say
STRONG, _STRONG_LEAD = 0.85, 6  # in accuracy; and in preference, about what a crowd gains by consensus
Array = Any  # NumPy's when judging, JAX's in training


class Verdict(NamedTuple):
    preference: Floats  # for each candidate; the highest wins
    accuracy: Floats  # for each candidate, its expected adjusted Rand index against the true groups
    structureless: float  # the probability that there is only one group


def judge(features: Mapping[str, Floats], agreement: Agreement) -> Verdict:
    ensemble, matrix = _ensemble(tuple(features)), np.array(list(features.values()), np.float32).T
    return consult(ensemble, matrix, agreement)


def consult(ensemble: list[dict[str, Floats]], matrix: Floats, agreement: Agreement) -> Verdict:
    """The mean opinion of these networks. Each candidate has a row of features."""
    related, present = relations(agreement), np.ones(len(matrix), np.float32)
    opinions = [forward(np, weights, matrix, related, present) for weights in ensemble]
    preference, accuracy, structureless = (np.mean(parts, axis=0) for parts in zip(*opinions, strict=True))
    accuracy = expit(accuracy)
    # The two err in different ways: preference tells near-equals apart, accuracy is steadier between others.
    ranking = preference + _ACCURACY_WEIGHT * accuracy
    # Of several likely candidates, the one that is most like the rest is the safest choice.
    ranking += _CONSENSUS_WEIGHT * agreement.rand @ softmax(preference / _CONSENSUS_TEMPERATURE)
    # An answer that is surely right needs no backing, and must not be outvoted by many doubtful ones.
    ranking += _STRONG_LEAD * (accuracy >= STRONG)
    return Verdict(ranking, accuracy, float(expit(structureless)))


@cache
def _ensemble(features: tuple[str, ...]) -> list[dict[str, Floats]]:
    """The weights of each of the networks whose opinions are averaged."""
    with files(__package__).joinpath("weights.npz").open("rb") as file, np.load(file) as stored:
        if tuple(stored["features"]) != features:
            raise RuntimeError("the judge was trained on other features: run python -m training")
        stacked = {name: stored[name].astype(np.float32) for name in stored if name != "features"}
    return [dict(zip(stacked, member, strict=True)) for member in zip(*stacked.values(), strict=True)]


def relations(agreement: Agreement) -> Floats:
    """How far each candidate is like each other one, is split by it, and is merged by it."""
    alike, nesting = agreement.rand.clip(0, 1) ** 2, agreement.nesting.clip(0, 1) ** 2
    alike *= alike
    nesting *= nesting
    splits = nesting * nesting * (1 - nesting.T)
    return np.stack([alike, splits, splits.T])


def forward(
    xp: Any, weights: Mapping[str, Array], features: Array, related: Array, present: Array
) -> tuple[Array, Array, Array]:
    """A verdict as logits, in the array library `xp`. `present` is 0 for rows that are only padding."""

    def layer(name: str, inputs: Array) -> Array:
        return inputs @ weights[name] + weights[f"{name}_bias"]

    def block(name: str, inputs: Array) -> Array:
        return layer(f"{name}_out", xp.maximum(layer(f"{name}_in", inputs), 0))

    def attention(scores: Array) -> Array:
        scores = scores - 1e4 * (1 - present)
        odds = xp.exp(scores - scores.max())
        return odds / odds.sum()

    state = block("read", xp.clip((features - weights["centre"]) / weights["spread"], -5, 5))
    for turn in range(ROUNDS):
        # Each candidate hears from the promising ones among all, its likes, its splits and its merges.
        said = layer(f"say{turn}", state)
        standing, messages = attention(said[:, 0]), said[:, 1:]
        support = (related @ standing)[:, :, None] + 1e-3
        heard = related @ (standing[:, None] * messages) / support
        overall = xp.broadcast_to(standing @ messages, messages.shape)
        context = xp.concatenate([state, overall, *heard, *(xp.log(support) / 3)], axis=1)
        state = state + block(f"hear{turn}", context)
    preference, accuracy, structureless = layer("decide", state).T
    return preference, accuracy, attention(preference) @ structureless
