"""A category that the search gives no weight is no part of the clustering."""

import numpy as np
import polars as pl
import pytest

from autok import AutoCluster, compare
from tests.support.data import blobs

X, TRUTH = blobs(300, 4, 3)
NUMBERS = ["x0", "x1", "x2", "x3"]


def table(values=X):
    rng = np.random.default_rng(0)
    return pl.DataFrame(values, NUMBERS, orient="row", nan_to_null=True).with_columns(
        shop=rng.choice(["north", "south", "west"], len(values)),
        mood=rng.choice(["disagree", "neutral", "agree"], len(values)),
    )


@pytest.mark.parametrize("fields", [{}, {"method": "latent_class"}, {"k": 1}])
def test_an_unrelated_category_only_describes(fields):
    values = X.copy()
    values[7], values[8, 0] = np.nan, np.nan
    fitted = AutoCluster(**fields).fit(table(values))
    result = fitted.result_
    assert (result.columns, fitted.cluster_centers_.shape) == (NUMBERS, (fields.get("k", 3), 4))
    assert np.flatnonzero(fitted.labels_ < 0).tolist() == [7]
    assert np.array_equal(fitted.predict(table(values).select(NUMBERS)), fitted.labels_)
    notes = {(note.code, note.column) for note in result.notes}
    assert {("category_column", "shop"), ("ordered_column", "mood"), ("rows_unusable", None)} <= notes
    assert not {code for code, _ in notes} & {"category_encoded", "ordered_encoded", "columns_ignored"}
    assert "shop" in result.clusters[0].model_dump_json()


def test_a_related_category_and_a_named_one_stay():
    related = table().with_columns(plan=np.array(["gold", "iron", "wood"])[TRUTH])
    columns = AutoCluster(method="latent_class").fit(related).result_.columns
    assert columns == [*NUMBERS, "plan=gold", "plan=iron", "plan=wood"]
    assert "shop=west" in AutoCluster(k=1, columns=["x0", "shop"]).fit(related).result_.columns


@pytest.mark.parametrize(("other", "more"), [("kmeans", []), ("auto", ["shop", "mood"])])
def test_a_comparison_gives_its_methods_the_same_columns(other, more):
    seen = []
    compare(table(), ["latent_class", other], 1, on_run=lambda _, rows: seen.append(rows.problem.features))
    assert [features.column_names for features in seen] == [NUMBERS + more] * 2
