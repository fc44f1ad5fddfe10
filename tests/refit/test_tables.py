"""What a run with `previous` does with a table or a spec that differs from the previous one."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from autok import AutoCluster, InputError, Model, Spec, pipeline
from autok.tables import as_table
from tests.text.corpora import ENGLISH, OTHER_LANGUAGES, corpus

pytestmark = pytest.mark.filterwarnings("ignore::autok.PredictionWarning")

VERSION_1 = Path(__file__).parents[1] / "formats" / "version_1" / "models"
COLUMNS = ["spend", "visits", "plan"]


def customers(seed, rows=450):
    rng, groups = np.random.default_rng(seed), np.arange(rows) % 3
    frame = pd.DataFrame(
        np.array([[100, 5], [300, 20], [500, 8]])[groups] + rng.normal(0, [15, 1], (rows, 2))
    )
    frame.columns = COLUMNS[:2]
    return frame.assign(
        plan=np.array(["basic", "silver", "gold"])[groups], region=rng.choice(["n", "s"], rows)
    )


@pytest.fixture(scope="module")
def model():
    return AutoCluster(method="kmeans", columns=COLUMNS).fit(customers(0)).model_


def follow(model, frame, **spec):
    return pipeline.cluster(as_table(frame), Spec(**spec), previous=model)


def notes(clustering):
    return {note.code: note.message for note in clustering.result.notes}


def test_columns_may_be_reordered_or_added(model):
    frame = customers(1)
    followed = follow(model, frame.assign(age=np.arange(450.0) % 50).iloc[:, ::-1])
    assert followed.result.labels == model.predict(frame).labels.tolist()
    assert followed.result.source_columns == COLUMNS
    assert "'age'" in notes(followed)["new_columns"]
    assert followed.model.predict(frame).labels.tolist() == followed.result.labels


def test_a_new_level_is_named(model):
    frame = customers(1)
    frame.loc[:8, "plan"] = "trial"
    assert "'trial'" in notes(follow(model, frame))["new_levels"]


def test_gaps_and_a_new_code_for_missing_move_no_cluster(model):
    frame = customers(1)
    expected = model.predict(frame).labels.tolist()
    frame.loc[:20, "spend"], frame.loc[30:50, "visits"] = np.nan, -999
    assert follow(model, frame).result.labels == expected


@pytest.mark.parametrize(
    ("change", "spec", "field", "cause"),
    [
        (lambda frame: frame.drop(columns="visits"), {}, "previous", "'visits' is missing"),
        (lambda frame: frame.assign(spend="REDACTED"), {}, "previous", "'spend'"),
        (lambda frame: frame.assign(spend=np.nan), {}, "previous", "'spend'"),
        (lambda frame: frame.assign(spend=["1", "hidden", "hidden"] * 150), {}, "data", "mostly words"),
        (None, {"k": 5}, "k", "has 3 clusters"),
        (None, {"k_max": 2}, "k_max", "has 3 clusters"),
        (None, {"columns": ["spend"]}, "columns", "also clusters on 'visits'"),
        (None, {"columns": [*COLUMNS, "region"]}, "columns", "does not cluster on 'region'"),
        (None, {"exclude": ["plan"]}, "exclude", "clusters on 'plan'"),
        (None, {"roles": {"spend": "category"}}, "roles", "the role number"),
        (None, {"method": "gmm"}, "method", "which gmm does not fit"),
        (None, {"metric": "cosine"}, "metric", "is euclidean"),
        (None, {"scale": "none"}, "scale", "not scaled as none"),
    ],
)
def test_a_conflict_is_refused_before_any_search(model, change, spec, field, cause):
    table = as_table(change(customers(1)) if change else customers(1))
    for run in (pipeline.check, pipeline.cluster):
        with pytest.raises(InputError, match=cause) as refusal:
            run(table, Spec(**spec), previous=model)
        assert refusal.value.field == field


@pytest.mark.parametrize("scale", ["none", "standard", "robust", "minmax"])
def test_the_spec_that_fitted_a_model_follows_it(scale):
    spec = {"method": "kmeans", "objective": "elbow", "scale": scale, "k": 3, "columns": COLUMNS}
    followed = follow(AutoCluster(**spec).fit(customers(0)).model_, customers(1), **spec)
    assert followed.result.changes.kept_share > 0.99
    assert "objective" in notes(followed)["fields_unused"]


def test_a_name_alone_is_refused():
    with pytest.raises(InputError, match="give the Model itself"):
        pipeline.cluster(as_table(customers(0)), Spec(previous="customers"))


def test_rows_unlike_the_previous_ones_are_refused(model):
    with pytest.raises(InputError, match="'visits' differs most"):
        follow(model, customers(1).assign(visits=lambda frame: -5000 - frame.visits))


def test_a_cluster_under_the_stated_size_goes_unless_k_is_fixed(model):
    frame = customers(1).query("plan != 'gold' or index < 90")
    assert len(follow(model, frame, min_cluster_size=50).result.changes.gone) == 1
    sizes = follow(model, frame, min_cluster_size=50, k=3).result.sizes
    assert len(sizes) == 3
    assert min(sizes) >= 50


@pytest.mark.parametrize("path", sorted(VERSION_1.glob("*.json")), ids=lambda path: path.stem)
def test_a_model_of_version_1_can_be_followed(path):
    model, frame = Model.load(path), pd.read_csv(path.with_suffix(".csv"))
    changes = (followed := follow(model, frame)).result.changes
    assert changes.kept_share == np.mean(frame["label"] == followed.result.labels)
    assert followed.model.predict(frame).labels.tolist() == followed.result.labels


@pytest.mark.parametrize("name", ["centres", "gaussians", "rows"])
def test_a_model_of_version_1_keeps_its_clusters_and_refuses_other_units(name):
    model = Model.load(VERSION_1 / f"{name}.json")
    points = np.resize(model.assigner.centres, (600, model.space.width))
    points += np.random.default_rng(0).normal(0, 0.02, points.shape)
    frame = pd.DataFrame(points / model.space.factor + model.space.shift, columns=model.encoder.names)
    changes = follow(model, frame).result.changes
    assert (changes.new, changes.gone, changes.kept_share) == ([], [], 1)
    with pytest.raises(InputError, match="Check its units"):
        follow(model, frame * 100)


@pytest.mark.parametrize("ratio", [100, 0.001, 2.54])
@pytest.mark.parametrize("spec", [{"k": 3}, {"method": "gmm", "k": 3}, {"method": "latent_class", "k": 3}])
def test_a_column_in_other_units_gives_the_same_clusters(spec, ratio):
    def amounts(seed):
        rng = np.random.default_rng(seed)
        return pd.DataFrame(
            np.exp(4 + rng.normal(size=(1500, 1)) + rng.normal(size=(1500, 3)) / 2)
        ).add_prefix("x")

    model, frame = AutoCluster(**spec).fit(amounts(0)).model_, amounts(1)
    converted = follow(model, frame * [1, ratio, 1])
    assert np.mean(converted.labelling.labels == follow(model, frame).labelling.labels) > 0.95
    assert "'x1' is now about" in notes(converted)["units_changed"]


def test_a_column_with_another_zero_gives_the_same_clusters(model):
    followed = follow(model, customers(1).assign(visits=lambda frame: 1.8 * frame.visits + 32))
    assert followed.result.labels == model.predict(customers(1)).labels.tolist()
    assert re.search(r"1\.8 times its former values plus 3[1-3]\.", notes(followed)["units_changed"])


@pytest.mark.parametrize("language", [ENGLISH, OTHER_LANGUAGES["German"]], ids=["sentences", "words"])
def test_topics_keep_their_numbers(language):
    texts, topics = corpus(language, seed=1)
    model = pipeline.cluster(as_table({"note": corpus(language)[0]}), Spec(k=len(language[0]))).model
    frame = pd.DataFrame({"id": range(len(texts)), "note": texts})
    pipeline.check(as_table(frame), Spec(roles={"note": "text"}), previous=model)
    changes = follow(model, frame).result.changes
    assert (changes.new, changes.gone) == ([], [])
    assert changes.kept_share > 0.95
    assert len(follow(model, frame[topics > 0]).result.changes.gone) == 1


def test_a_shift_is_noted_as_drift(model):
    followed = follow(model, customers(1).assign(spend=lambda frame: frame.spend + 40))
    assert "'spend' has drifted" in notes(followed)["drift"]
    assert "units_changed" not in notes(followed)


def test_the_columns_of_a_place_may_swap():
    def shops(seed):
        towns = np.repeat([[51.5, 0], [48.9, 2.4], [52.5, 13.4]], 60, axis=0)
        return pd.DataFrame(np.random.default_rng(seed).normal(towns, 0.2), columns=["lat", "lon"])

    model = AutoCluster(method="kmeans").fit(shops(0)).model_
    assert follow(model, shops(1)[["lon", "lat"]]).result.labels == model.predict(shops(1)).labels.tolist()
