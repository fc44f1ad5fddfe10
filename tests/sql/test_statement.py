"""Names and values stay data, cells are read whatever their type, and what SQL cannot do is refused."""

import numpy as np
import polars as pl
import pytest
import sqlglot
from scipy import sparse

from autok import InputError, LimitError, Spec
from autok.core.assigners import Prototypes
from autok.pipeline import cluster
from autok.sql.engines import ENGINES
from autok.tables import as_table
from tests.support import blobs

AWKWARD = ['a "b"', "it's; -- %s", "back\\slash`\\", "select", "größe /*", "autok_step0", "$1 :x ?"]

pytestmark = pytest.mark.filterwarnings("ignore::autok.PredictionWarning")


def fit(frame, **spec):
    return cluster(
        as_table(frame), Spec(**{"method": "kmeans", "k": 3, "columns": frame.columns} | spec)
    ).model


def plain(*names):
    return pl.DataFrame(blobs(60, len(names))[0], list(names), orient="row")


def awkward():
    return plain(*AWKWARD).with_columns(level=np.resize(AWKWARD[:3], 60))


@pytest.mark.parametrize("table", ['my "table"; --', "t", "autok_step1", "Sales 2024.v2"])
def test_awkward_names_and_levels_stay_data(database, table):
    frame = awkward()
    model = fit(frame)
    database.load(frame, table)
    names, rows = database.select(model, table)
    assert names == [*frame.columns, "cluster"]
    assert rows == frame.with_columns(cluster=model.predict(frame).labels).rows()


@pytest.mark.parametrize("dialect", ENGINES)
def test_awkward_names_and_levels_read_back_in_every_dialect(dialect):
    select = sqlglot.parse_one(fit(awkward()).to_sql('db."my schema".it', dialect), dialect)
    assert {each.name for each in select.find_all(sqlglot.exp.Column)} >= set(AWKWARD)
    assert {each.name for each in select.find_all(sqlglot.exp.Literal)} >= set(AWKWARD[:3])
    tables = [[part.name for part in each.parts] for each in select.find_all(sqlglot.exp.Table)]
    assert ["db", "my schema", "it"] in tables


def test_copies_empty_rows_and_other_columns_are_all_kept(database):
    frame = plain("x", "y")
    model = fit(frame)
    rows = pl.concat([frame, frame, frame.clear(2)]).with_columns(id=pl.int_range(122)).select("id", "y", "x")
    assert database.labels(model, rows) == [*model.predict(frame).labels.tolist() * 2, -1, -1]
    assert database.labels(model, rows.clear()) == []


def test_a_column_called_cluster_makes_way(database):
    frame = plain("x", "cluster")
    database.load(frame)
    names, rows = database.select(model := fit(frame))
    assert names == ["x", "cluster_original", "cluster"]
    assert [row[2] for row in rows] == model.predict(frame).labels.tolist()


def test_a_missing_column_is_the_databases_error(database):
    with pytest.raises(Exception, match="spend"):
        database.labels(fit(plain("x", "spend")), plain("x", "y"))


@pytest.mark.parametrize("kind", [pl.Int64, pl.Float32, pl.Float64, pl.Decimal(18, 2), pl.String])
def test_numbers_and_numbered_levels_may_have_any_type(database, kind):
    frame = plain("x", "y").select(pl.col("x").round(), store=np.resize([1, 10, 100, 0], 60)).cast(pl.Int64)
    model = fit(frame, roles={"store": "category"}, k=8)
    assert database.labels(model, frame.cast(kind)) == model.predict(frame).labels.tolist()


@pytest.mark.parametrize(
    "cells",
    [
        ["-$1,500.00", "(1,400)", "(3)", "$1.25", " 7 ", "5%", "1,500", "1,450.5", "1.4e3"],
        ["-1.500,00 €", "(1.400)", "-3", "1,25", " 7 ", "5%", "1.500 €", "1 450,5", "1.400"],
    ],
)
def test_amounts_stored_as_text_are_read_as_in_a_file(database, cells):
    frame = pl.DataFrame({"amount": [*cells * 20, "n/a", "", "#DIV/0!"]})
    model = fit(frame)
    labels = database.labels(model, frame)
    assert labels == model.predict(frame).labels.tolist()
    assert database.labels(model, pl.DataFrame({"amount": [1.234]})) == [labels[3]]


def test_a_number_that_sql_cannot_read_gives_null_and_no_guess(database):
    frame = pl.DataFrame({"x": ["12 kg", "€565K", "125 b", "125 e", "1", ":", ": c"], "y": [1.0] * 7})
    labels = database.labels(fit(plain("x", "y")), frame)
    assert [label is None for label in labels] == [True] * 4 + [False] * 3


def test_unseen_brackets_take_their_place_on_the_scale(database):
    brackets = pl.DataFrame({"age": ["Under 18", "18-24", "35-44", "Over 65"] * 15})
    model = fit(brackets, roles={"age": "ordered"}, k=4)
    rows = pl.DataFrame({"age": ["Under 18", "20-24", "31-34", "70+", "under 5", "9 - Don't know", None]})
    assert database.labels(model, rows) == model.predict(rows).labels.tolist()


@pytest.mark.parametrize(
    ("table", "dialect", "field"),
    [("t", "oracle9", "dialect"), ("t", "", "dialect"), (" ", "sqlite", "table")],
)
def test_a_bad_argument_is_named(table, dialect, field):
    with pytest.raises(InputError) as refusal:
        fit(plain("x", "y")).to_sql(table, dialect)
    assert refusal.value.field == field


def test_a_model_too_large_for_sql_is_refused():
    many = Prototypes(points=np.zeros((400_000, 2)), clusters=np.arange(400_000) % 3)
    with pytest.raises(LimitError, match="kmeans and gmm"):
        fit(plain("x", "y")).model_copy(update={"assigner": many}).to_sql("t")


def test_text_and_sparse_models_are_refused_by_name():
    subjects = ["parcel delivery was late", "refund of my card payment", "cannot reset my password"]
    notes = [f"{subject} again, ticket {at}, please help" for at in range(30) for subject in subjects]
    with pytest.raises(InputError, match="text in 'note'"):
        fit(pl.DataFrame({"note": notes}), roles={"note": "text"}).to_sql("t")
    counts = sparse.random(90, 400, density=0.05, random_state=0, format="csr")
    with pytest.raises(InputError, match="sparse matrix"):
        cluster(as_table(counts), Spec(method="kmeans", k=3)).model.to_sql("t")
