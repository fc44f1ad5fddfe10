"""Each operator beside its formula. Routines are plain Python when Python calls them."""

import numpy as np
import pytest
from scipy import stats

from autok.methods.evolution import dcpso, differential, gcuk, tlbo
from autok.methods.evolution.kernel.encoding import clip, list_active, new_encoding
from autok.methods.evolution.kernel.rng import fill_uniform, new_rng, uniform

pytestmark = pytest.mark.filterwarnings("ignore:overflow encountered")  # hashes wrap around on purpose


@pytest.fixture
def generator():
    return np.random.default_rng(0)


def rng():
    return new_rng(np.random.default_rng(1))


def test_draws_are_uniform_and_unrelated():
    state, draws = rng(), np.zeros((100, 100), np.float32)
    for row in draws:
        fill_uniform(state, row)
    for sample in (draws.ravel(), draws.T.ravel(), np.array([uniform(state) for _ in range(10_000)])):
        assert 0 <= sample.min() < sample.max() < 1
        assert stats.kstest(sample, "uniform").pvalue > 0.01
        assert abs(np.corrcoef(sample[1:], sample[:-1])[0, 1]) < 0.03


def test_genes_are_clipped_to_their_box():
    encoding = new_encoding(np.float32([[-1, 10], [1, 20]]), (2, 2), 2)
    genes = np.float32([-0.3, 1.7, -5, 15, 0.5, 99])
    clip(encoding, genes)
    assert genes.tolist() == [0, 1, -1, 15, 0.5, 20]


def test_a_threshold_over_a_half_is_active():
    encoding, slots = new_encoding(np.float32([[0], [1]]), (2, 4), 2), np.zeros(4, np.int64)
    k = list_active(encoding, np.float32([0.9, 0.5, 0.51, 0.1, 0, 0, 0, 0]), slots, rng())
    assert slots[:k].tolist() == [0, 2]


def test_two_random_thresholds_are_redrawn_when_too_few_are_active():
    encoding, slots, state = new_encoding(np.float32([[0], [1]]), (2, 4), 2), np.zeros(4, np.int64), rng()
    pairs = set()
    for _ in range(60):
        genes = np.zeros(8, np.float32)
        assert list_active(encoding, genes, slots, state) == 2
        assert np.flatnonzero(genes > 0.5).tolist() == slots[:2].tolist()
        pairs.add(tuple(slots[:2]))
    assert len(pairs) == 6


@pytest.mark.parametrize("factor", [1, 2])
def test_teacher_move(generator, factor):
    learners, r, mean, y = generator.normal(size=(6, 9)), generator.random(9), np.ones(9), np.zeros(9)
    x, best = learners[:2]
    tlbo.class_mean(learners, mean)
    tlbo.teacher_move(x, best, mean, factor, r, y)
    np.testing.assert_allclose(y, x + r * (best - factor * learners.mean(axis=0)), atol=1e-6)


def test_learner_move(generator):
    x, z, r, y = generator.random((4, 9))
    tlbo.learner_move(x, z, True, r, y)
    np.testing.assert_allclose(y, x + r * (x - z))
    tlbo.learner_move(x, z, False, r, y)
    np.testing.assert_allclose(y, x + r * (z - x))


def test_differential_mutation_and_crossover(generator):
    target, a, b, c, draws, trial = generator.random((6, 30))
    differential.mutate(a, b, c, 0.8, trial)
    mutant = trial.copy()
    np.testing.assert_allclose(mutant, a + 0.8 * (b - c), atol=1e-6)
    forced = draws.argmax()
    differential.cross(target, 0.5, forced, draws, trial)
    np.testing.assert_array_equal(trial, np.where((draws < 0.5) | (np.arange(30) == forced), mutant, target))


def test_donors_differ_from_each_other_and_the_target():
    state = rng()
    picks = {differential.pick_donors(state, 4, 2) for _ in range(80)}
    assert len(picks) == 6
    assert all(sorted(pick) == [0, 1, 3] for pick in picks)


@pytest.mark.parametrize(("draw", "spent"), [(0, 0), (0.3, 0.5), (0.99, 1)])
def test_acde_draws_its_weight_and_lowers_its_rate(draw, spent):
    schedule = differential.Schedule(0.5, 1.0, 1.0, 0.5)
    expected = 0.5 * (1 + draw), 1 - 0.5 * spent
    assert differential.weight_and_rate(schedule, draw, spent) == pytest.approx(expected)


def test_the_wheel_selects_in_proportion_to_fitness():
    losses, wheel = np.array([0.5, 2, 1, 4]), np.zeros(4)
    gcuk.build_wheel(losses, wheel)
    picks = np.bincount([gcuk.spin(wheel, draw) for draw in np.arange(1500) / 1500])
    np.testing.assert_allclose(picks / 1500, (1 / losses) / (1 / losses).sum(), atol=1e-3)


def test_gcuk_crosses_whole_slots():
    mother, father = np.arange(9.0), -np.arange(9.0)
    gcuk.cross(mother, father, 3, 2)
    assert mother.tolist() == [0, 1, -2, 3, 4, 5, 6, -7, -8]
    assert father.tolist() == (-mother).tolist()


@pytest.mark.parametrize("value", [0.0, 5.0])
def test_gcuk_mutates_coordinates_by_up_to_twice_their_size(value):
    genes = np.full(5002, value)
    gcuk.mutate(genes, 2, 0.2, np.zeros(len(genes)), rng())
    steps = (genes[genes != value] - value) / (value or 1)
    assert genes[:2].tolist() == [value, value]
    assert len(steps) == pytest.approx(1000, abs=90)
    assert stats.kstest(steps, stats.uniform(-2, 4).cdf).pvalue > 0.01


def test_a_particle_flies_by_the_binary_swarm_rule(generator):
    x, own, best = generator.integers(2, size=(3, 40)).astype(float)
    v = generator.normal(size=40)
    swarm = dcpso.Swarm(x[None].copy(), v[None].copy(), np.zeros(0), 0.75, 0.72, 1.49, 50)
    dcpso.fly(swarm, 0, own, best, rng())
    replay = rng()
    first, second, third = np.reshape([uniform(replay) for _ in range(120)], (40, 3)).T
    expected = 0.72 * v + 1.49 * first * (own - x) + 1.49 * second * (best - x)
    np.testing.assert_allclose(swarm.velocities[0], expected)
    np.testing.assert_array_equal(swarm.bits[0], third < 1 / (1 + np.exp(-expected)))
