"""A model from a file is either refused as it is read, or safe to predict with."""

import json
import random

import numpy as np
import polars as pl
import pytest
from scipy.sparse import random_array

from autok import AutoCluster, InputError, Model
from autok.tables import as_table
from tests.prediction.samples import VERSION_1

ODD_VALUES = [
    None,
    True,
    "x",
    "",
    -1,
    0,
    1,
    3,
    0.5,
    2**31,
    10**30,
    10**400,
    1e308,
    -1e308,
    1e-320,
    [],
    [[]],
    {},
]
ODD_VALUES += [float("nan"), float("inf"), [0], [[0]], {"0": 1}]


def shoppers():
    rng, group = np.random.default_rng(0), np.arange(90) % 3
    return pl.DataFrame(
        {
            "spend": np.where(rng.random(90) < 0.1, np.nan, rng.lognormal(group * 2, 0.3)),
            "age": rng.normal(20 + 20 * group, 2),
            "latitude": rng.normal(40 + group, 0.1),
            "longitude": rng.normal(group, 0.1),
            "plan": np.array(["a", "b", "c"])[group],
            "mood": rng.choice(["Disagree", "Neutral", "Agree"], 90),
        }
    )


def mutate(stored, rng):
    """Change one part, at any depth."""
    parent, key = stored, rng.choice(list(stored))
    while isinstance(inner := parent[key], dict | list) and inner and rng.random() < 0.8:
        parent, key = inner, rng.choice(list(inner) if isinstance(inner, dict) else range(len(inner)))
    changes = [rng.choice(ODD_VALUES), rng.choice(ODD_VALUES), [inner]]
    if isinstance(inner, list):
        changes += [inner[1:], inner + inner[:1], inner[::-1]]
        if all(isinstance(row, list) for row in inner):
            changes += [[row[1:] for row in inner], [row + row[:1] for row in inner]]
    if rng.random() < 0.1:
        del parent[key]
    else:
        parent[key] = rng.choice(changes)


def assert_refused_or_safe(text, table, count):
    rng, refused = random.Random(0), 0
    for _ in range(count):
        mutate(stored := json.loads(text), rng)
        try:
            model = Model.from_json(json.dumps(stored).encode())
        except InputError:
            refused += 1
            continue
        model = Model.from_json(model.model_dump_json().encode())  # as the service stores it
        try:
            with np.errstate(all="ignore"):
                prediction = model.predictor.predict(table)
        except InputError:  # it now asks for other columns
            continue
        assert set(prediction.labels) <= {-1, *model.numbers}
        confidence = prediction.confidence[prediction.labels >= 0]
        assert ((confidence > 0) & (confidence <= 1)).all()
        json.loads(prediction.to_json())
    assert count / 3 < refused < count


@pytest.mark.parametrize(
    "fields",
    [{}, {"method": "gmm"}, {"method": "latent_class"}, {"method": "hdbscan"}, {"metric": "cosine"}],
    ids=str,
)
def test_a_damaged_model(fields):
    frame = shoppers().select("spend", "age") if "metric" in fields else shoppers()
    model = AutoCluster(columns=frame.columns, **fields).fit(frame).model_
    assert_refused_or_safe(model.model_dump_json(), as_table(frame), 400)


def test_a_damaged_model_of_a_sparse_matrix():
    matrix = random_array((30, 110), density=0.1, rng=0)
    model = AutoCluster(method="kmeans", k=2).fit(matrix).model_
    assert_refused_or_safe(model.model_dump_json(), as_table(matrix), 150)


@pytest.mark.parametrize("name", ["categories", "logarithms", "projection"])
def test_a_damaged_model_of_version_1(name):
    table = as_table(pl.read_csv(VERSION_1 / f"{name}.csv"))
    assert_refused_or_safe((VERSION_1 / f"{name}.json").read_text(), table, 300)


@pytest.mark.parametrize("text", [b"", b"[]", b"{", b"\xff", b"[" * 10_000, b'{"format_version": 1}'])
def test_what_is_no_model_at_all(text):
    with pytest.raises(InputError, match="not a model"):
        Model.from_json(text)


def test_a_small_file_cannot_ask_for_a_huge_array():
    stored = json.loads(AutoCluster(method="gmm", k=1).fit(np.arange(9.0)[:, None]).model_.model_dump_json())
    stored["assigner"] = {"kind": "gaussians", "means": [[0]], "offsets": [0], "clusters": [0]}
    stored["assigner"]["whiteners"] = [[[1] * 100_000]]
    with pytest.raises(InputError, match="too large"):
        Model.from_json(json.dumps(stored).encode())
