"""Fit the judge's network to examples."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from autok.methods.auto.candidates.agreement import Agreement
from autok.methods.auto.judge.network import ROUNDS, Array, forward, relations
from autok.numeric.arrays import Floats
from training.examples import Example

_STATE, _HIDDEN, _MESSAGE = 64, 128, 16
_SHOWN = 96  # candidates shown at once: a random part of a larger set, which also keeps the judge general
_BATCH = 16
_RECOVERABLE = 0.3  # classes that no candidate matches this well teach nothing
_INPUT_NOISE = 0.12

Weights = dict[str, Array]


class Batch(NamedTuple):
    features: Floats
    related: Floats
    present: Floats
    worth: Floats
    rand: Floats
    structureless: Floats


def is_learnable(example: Example) -> bool:
    return bool(example.true_k == 1 or example.rand.max() >= _RECOVERABLE)


def train(examples: Sequence[Example], epochs: int, seed: int) -> dict[str, Floats]:
    rng = np.random.default_rng(seed)
    examples = list(filter(is_learnable, examples))
    features = np.vstack([example.features[::5] for example in examples]).astype(np.float32)
    scaling = {"centre": features.mean(axis=0), "spread": features.std(axis=0) + 1e-2}
    weights = _initial_weights(rng, features.shape[1])
    steps = epochs * (len(examples) // _BATCH)
    schedule = optax.warmup_cosine_decay_schedule(0, 3e-3, steps // 20, steps)
    optimiser = optax.chain(optax.clip_by_global_norm(1), optax.adamw(schedule, weight_decay=0.1))

    @jax.jit
    def step(weights: Weights, state: optax.OptState, batch: Batch) -> tuple[Weights, optax.OptState]:
        gradient = jax.grad(lambda w: jax.vmap(_loss, (None, 0))(w | scaling, batch).mean())(weights)
        updates, state = optimiser.update(gradient, state, weights)
        return optax.apply_updates(weights, updates), state

    state = optimiser.init(weights)
    for _ in range(epochs):
        for batch in _batches(examples, scaling["spread"], rng):
            weights, state = step(weights, state, batch)
    return {name: np.asarray(value) for name, value in (weights | scaling).items()}


def _initial_weights(rng: np.random.Generator, width: int) -> Weights:
    shapes = {"read_in": (width, _HIDDEN), "read_out": (_HIDDEN, _STATE), "decide": (_STATE, 3)}
    for turn in range(ROUNDS):
        shapes[f"say{turn}"] = (_STATE, 1 + _MESSAGE)
        shapes[f"hear{turn}_in"] = (_STATE + 4 * _MESSAGE + 3, _HIDDEN)
        shapes[f"hear{turn}_out"] = (_HIDDEN, _STATE)
    weights = {
        name: rng.standard_normal(shape, np.float32) * 0.7 * shape[0] ** -0.5
        for name, shape in shapes.items()
    }
    return weights | {f"{name}_bias": np.zeros(shape[1], np.float32) for name, shape in shapes.items()}


def _batches(examples: Sequence[Example], spread: Floats, rng: np.random.Generator) -> Iterator[Batch]:
    order = rng.permutation(len(examples))
    for start in range(0, len(order) - _BATCH + 1, _BATCH):
        parts = [_shown(examples[place], spread, rng) for place in order[start : start + _BATCH]]
        yield Batch(*map(np.stack, zip(*parts, strict=True)))


def _shown(example: Example, spread: Floats, rng: np.random.Generator) -> Batch:
    shown = np.resize(rng.permutation(len(example.counts)), _SHOWN)
    worth = (
        0.75 * example.rand
        + 0.25 * example.matching
        + 0.04 * (example.counts == min(example.true_k, example.counts.max()))
    )
    # One shift for all candidates imitates data of another kind, and leaves the candidates' order alone.
    shift = rng.standard_normal(len(spread), np.float32) * spread * _INPUT_NOISE
    return Batch(
        example.features[shown] + shift,
        relations(Agreement(example.together[shown][:, shown].astype(np.float32))),
        (np.arange(_SHOWN) < len(example.counts)).astype(np.float32),
        worth[shown].astype(np.float32),
        example.rand[shown].clip(0, 1).astype(np.float32),
        np.array(example.true_k == 1, np.float32),
    )


def _loss(weights: Weights, batch: Batch) -> Array:
    preference, accuracy, structureless = forward(jnp, weights, batch.features, batch.related, batch.present)
    absent = 1e4 * (1 - batch.present)
    log_choice = jax.nn.log_softmax(preference - absent)
    ideal = jax.nn.softmax(batch.worth / 0.04 - absent)
    regret = jnp.exp(log_choice) @ ((batch.worth - absent).max() - batch.worth)
    choosing = (1 - batch.structureless) * (-0.25 * ideal @ log_choice + 3 * regret)
    # Estimates matter most for the candidates that get chosen.
    emphasis = batch.present / batch.present.sum() + 0.5 * jax.lax.stop_gradient(jnp.exp(log_choice))
    estimating = emphasis @ optax.sigmoid_binary_cross_entropy(accuracy, batch.rand)
    return (
        choosing
        + 3 * estimating
        + 0.5 * optax.sigmoid_binary_cross_entropy(structureless, batch.structureless)
    )
