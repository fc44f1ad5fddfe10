"""The names of topics, and their report."""

import numpy as np
import polars as pl
import pytest

from autok import Spec
from autok.pipeline import cluster
from autok.profile.chart_data import ChartData
from autok.profile.topics.ordering import order_topics
from autok.profile.topics.words import find_keywords
from autok.report.html import render_report
from autok.report.topic_map import topic_map
from autok.tables import as_table
from tests.report.test_html import Document
from tests.text.corpora import embedded_topics


def run(data, k):
    fitted = cluster(as_table(data), Spec(method="ward", k=k, min_cluster_size=2))
    return fitted.result, ChartData.model_validate_json(fitted.chart_data().model_dump_json())


@pytest.fixture(scope="module")
def many():
    return run(embedded_topics(300, each=5)[0], 300)


def test_a_text_beside_an_embedding_names_its_clusters(many, no_model):
    result, topics = many[0], embedded_topics(300, each=5)[1]
    assert [each.description for each in result.clusters] == [
        f"topic{topics[each.typical_row.row - 1]}x" for each in result.clusters
    ]
    assert np.shape(result.centers) == (300, 64)
    assert len(result.model_dump_json(exclude={"centers"})) < 1000 * result.k


def test_other_columns_do_not_join_an_embedding():
    frame, topics = embedded_topics(3)
    result = run(
        frame.drop("text").with_columns(price=np.arange(36) * 7.5, team=pl.Series(topics).cast(str) + "a"), 3
    )[0]
    assert result.columns == [f"embedding[{at}]" for at in range(64)]
    assert {each.description for each in result.clusters} == {f"team {n}a (100%)" for n in range(3)}
    assert any("'price' is left out: the embedding alone" in note.message for note in result.notes)


def test_no_coordinate_of_a_bare_embedding_is_ever_named():
    result, chart_data = run(embedded_topics(3)[0]["embedding"].to_numpy(), 3)
    assert all(each.description == f"rows like row {each.typical_row.row}" for each in result.clusters)
    assert "column_" not in render_report(result, chart_data)


@pytest.mark.parametrize("method", ["auto", "kmeans"])
def test_a_far_row_of_an_embedding_is_an_outlier_with_its_own_values(method):
    vectors = embedded_topics(3, each=100)[0]["embedding"].to_numpy().copy()
    vectors[7, 20] += 0.6
    vectors[7] /= np.linalg.norm(vectors[7])
    fitted = cluster(as_table(vectors), Spec(method=method, k=3))
    (outlier,) = fitted.result.outliers.rows
    typical = fitted.result.clusters[outlier.cluster].typical_row.row
    assert (outlier.row, outlier.column, fitted.result.separating_columns) == (8, "column_20", [])
    assert [outlier.value, outlier.expected] == pytest.approx(vectors[[7, typical - 1], 20])
    assert "1 row far outside" in render_report(fitted.result, fitted.chart_data())


def test_many_measurements_keep_their_columns():
    values = np.random.default_rng(0).normal(size=(60, 80))
    values[:30, 5:15] += [40, *[4] * 9]
    assert [each.traits[0].column for each in run(values, 2)[0].clusters] == ["column_5"] * 2


def test_keywords_leave_out_function_words_numbers_and_second_forms():
    texts = ["Why are the cards blocked? 404", "Why is the card blocking? 404"] * 2 + ["Loan rates"] * 4
    keywords = find_keywords(pl.Series(texts), np.repeat([0, 1], 4), 2, 8)
    assert keywords == [["blocked", "card"], ["loan", "rates"]]


def test_the_map_has_a_labelled_tile_for_every_topic_and_the_list_an_entry(many):
    result, chart_data = many
    drawn = topic_map(result, chart_data.topics)
    x, y, width, height = np.array([tile.box for tile in drawn.tiles]).T
    assert (width * height).sum() == pytest.approx(drawn.width * drawn.height, rel=0.01)
    across, down = x[:, None] + width[:, None] - x > 0.2, y[:, None] + height[:, None] - y > 0.2
    assert (across & across.T & down & down.T).sum() == 300  # each overlaps only itself
    assert all("top" in "".join(tile.lines) for tile in drawn.tiles)
    source = render_report(result, chart_data)
    text = Document(source).text
    assert all(each.typical_texts[0] in text for each in result.clusters)
    assert "embedding[" not in text
    assert len(source) < 500_000


def test_like_topics_stand_together():
    rng, themes = np.random.default_rng(0), np.arange(40) % 4
    order = order_topics(rng.normal(size=(4, 64))[themes] + 0.3 * rng.normal(size=(40, 64)))
    borders = np.flatnonzero(np.diff(themes[order.clusters]))
    assert borders.tolist() == sorted(np.argsort(order.gaps)[-3:]) == [9, 19, 29]


@pytest.mark.parametrize("k", [3, 12])
def test_texts_and_names_stay_text(k):
    hostile = "</title></svg><script>alert(1)</script><img src=x> {{ 7 * 7 }} $\\frac{$"
    result, chart_data = run(embedded_topics(k)[0].with_columns(pl.col("text") + hostile), k)
    result.name = result.clusters[0].name = hostile
    page = Document(render_report(result, chart_data))
    assert not page.tags & {"script", "img"}
    assert page.text.count(hostile) >= 3 * k + 3


def test_a_short_embedding_of_any_length_is_known_by_its_name():
    frame = embedded_topics(3, width=24)[0]
    frame = frame.with_columns(embedding=frame["embedding"].to_numpy() * np.linspace(4, 5, 36)[:, None])
    assert {each.description for each in run(frame, 3)[0].clusters} == {"topic0x", "topic1x", "topic2x"}


def test_fifty_topics_are_not_at_the_upper_bound():
    result = cluster(as_table(embedded_topics(50, each=20)[0]), Spec()).result
    assert result.k == 50
    assert "k_max_reached" not in {note.code for note in result.notes}
