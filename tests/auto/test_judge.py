"""The judge reads the features that it was trained on."""

from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

from autok import AutoCluster, Spec
from autok.core.problem import Problem
from autok.methods.auto.candidate_set import generate_candidates
from autok.methods.auto.judge.network import judge
from autok.methods.auto.views.sample import draw_sample
from autok.tables import as_table, prepare
from tests.support import blobs
from training.generators import generate, mixed

PINNED = Path(__file__).with_name("pinned_features.csv")
UNSEEN = 10**6  # training takes its seeds from 0


def pinned_candidates():
    return generate_candidates(
        draw_sample(Problem(prepare(as_table(blobs(200, 4, 3)[0]), Spec())[1], Spec()))
    )


def pinned_features():
    """Those of the first three candidates, which rounding on another processor cannot change."""
    features = pinned_candidates().features
    rows = np.array([values[:3] for values in features.values()], float).round(4)
    return pl.DataFrame(rows, ["first", "second", "third"], orient="row").insert_column(
        0, pl.Series("name", [*features])
    )


def test_features_keep_their_meaning():
    """After a deliberate change, retrain the judge and run this file to pin the features again."""
    found, pinned = pinned_features(), pl.read_csv(PINNED)
    assert found["name"].to_list() == pinned["name"].to_list()
    np.testing.assert_allclose(found.drop("name").to_numpy(), pinned.drop("name").to_numpy(), atol=5e-3)


def test_other_features_are_refused():
    proposed = pinned_candidates()
    first, second, *rest = proposed.features.items()
    for features in ([second, first, *rest], [first, *rest]):
        with pytest.raises(RuntimeError, match="other features"):
            judge(dict(features), proposed.agreement)


def mean_accuracy(count, of_mixed_kinds):
    drawn = (generate(seed) for seed in range(UNSEEN, UNSEEN + 1000))
    wanted = (data for kind, data in drawn if hasattr(mixed, kind) == of_mixed_kinds)
    scores = []
    for data in islice(wanted, count):
        classes, model = data.classes, AutoCluster().fit(data.table())
        # One group is rightly divided if the answer says that it is a continuum.
        is_continuum = classes.max() == 0 and "they form a continuum" in model.result_.explanation
        scores.append(is_continuum or adjusted_rand_score(classes[classes >= 0], model.labels_[classes >= 0]))
    return np.mean(scores)


def test_accuracy_on_unseen_sets_of_numbers():
    assert mean_accuracy(60, of_mixed_kinds=False) > 0.85


def test_accuracy_on_unseen_mixed_tables():
    assert mean_accuracy(20, of_mixed_kinds=True) > 0.65


if __name__ == "__main__":
    pinned_features().write_csv(PINNED)
