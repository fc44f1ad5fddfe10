"""The service says what the library says."""

import io

import polars as pl
import pytest

from autok import AutoCluster
from tests.prediction.samples import customers

PENCE = customers(30, 1).with_columns(pl.col("spend") * 100, id=pl.format("c{}", pl.int_range(pl.len())))


@pytest.fixture(scope="module")
def post(service, model):
    service.http.put("/models/drifting", content=model.model_dump_json()).raise_for_status()
    yield lambda **options: service.http.post("/models/drifting/predict", **options)
    service.http.delete("/models/drifting")


def test_json_has_confidence_notes_and_drift(post, model):
    with pytest.warns(UserWarning, match="drifted"):
        assert post(json={"data": PENCE.to_dicts()}).content == model.predict(PENCE).to_json()


@pytest.mark.parametrize(("format", "read"), [("csv", pl.read_csv), ("parquet", pl.read_parquet)])
def test_rows_come_back_with_their_ids_and_drift_in_a_header(post, format, read):
    answer = post(content=PENCE.write_csv(), params={"format": format})
    rows = read(io.BytesIO(answer.content))
    assert rows["id"].equals(PENCE["id"])
    plain = post(content=PENCE.write_csv()).json()
    assert (rows["cluster"].to_list(), rows["confidence"].to_list()) == (plain["labels"], plain["confidence"])
    assert (answer.headers["Autok-Drifted"], answer.headers["Autok-Notes"]) == ("true", "drift")


def test_words_for_numbers_are_refused(post):
    answer = post(content=PENCE.with_columns(spend=pl.lit("REDACTED")).write_csv())
    assert (answer.status_code, answer.json()["column"]) == (422, "spend")


@pytest.mark.parametrize(
    "body",
    [
        '{"data": [{"age": 40, "id": "c1", "spend": 20.5}, {"spend": 1e3, "age": 18446744073709551615}]}',
        '{"data": [{"age": 40, "spend": null}, {"age": true, "spend": "20"}]}',
        '{"data": [{"age": 40}]}',
        '{"data": [{"age": 40, "spend": 20}], "sheet": "x"}',
        '{"data": [[20, 40]]}',
        '{"data": {"age": [40], "spend": [20]}}',
        '{"data": []}',
        '[{"age": 40, "spend": 20}]',
        '{"data": [{"age": 40, "spend": 2',
    ],
)
def test_a_few_rows_are_read_as_a_long_request_is(service, body):
    numbers = AutoCluster(method="kmeans", k=3).fit(customers(200, 0).select("spend", "age")).model_
    service.http.put("/models/plain", content=numbers.model_dump_json()).raise_for_status()
    short, long = (
        service.http.post("/models/plain/predict", content=text, headers={"Content-Type": "application/json"})
        for text in (body, body[0] + " " * 3000 + body[1:])
    )
    service.http.delete("/models/plain")
    assert short.status_code == long.status_code < 500
    assert short.is_error or short.json() == long.json()
