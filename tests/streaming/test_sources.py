"""Files and folders, as people and their tools save them."""

import gzip
import re

import numpy as np
import polars as pl
import pyarrow.parquet as pq
import pytest
from polars.testing import assert_frame_equal

from autok import pipeline
from autok.errors import InputError
from autok.limits import Limits
from autok.spec import Spec
from autok.streaming import score_source, work_here
from autok.tables import as_table, read_table
from tests.streaming.sources import customers, in_memory, saved, streamed, written

pytestmark = pytest.mark.usefixtures("small_parts")


@pytest.mark.parametrize("n_rows", [4000, 12_000], ids=["searched whole", "sampled"])
@pytest.mark.parametrize(("suffix", "n_files"), [("parquet", 1), ("parquet", 11), ("csv", 1), ("csv", 11)])
def test_a_source_gets_the_clusters_of_the_same_table_in_memory(tmp_path, n_rows, suffix, n_files):
    rng = np.random.default_rng(0)
    spend = rng.lognormal(size=n_rows)  # a continuum, whose borders would move with any other sample
    frame = pl.DataFrame(
        {"spend": spend, "visits": rng.poisson(3 * spend), "age": rng.integers(18, 80, n_rows)}
    )
    frame[n_rows - 5, "age"] = None
    options = {"row_group_size": 1500} if suffix == "parquet" else {}
    run = streamed(saved(frame, tmp_path / "in", n_files, suffix, **options), tmp_path / "out")
    expected, rows = in_memory(frame), written(tmp_path / "out")
    assert expected.result.k > 1
    assert run.result.labels is run.labels is run.distances is None
    assert rows.drop("cluster", "distance").equals(frame)
    assert np.array_equal(rows["cluster"], expected.labels)
    assert np.allclose(rows["distance"], expected.distances)
    assert np.allclose(run.result.centers, expected.result.centers)
    assert [c.description for c in run.result.clusters] == [c.description for c in expected.result.clusters]
    assert run.result.outliers == expected.result.outliers
    assert run.result.notes == expected.result.notes


def test_with_no_destination_the_result_has_the_labels_up_to_the_limit(tmp_path):
    frame, _ = customers()
    source = saved(frame, tmp_path)
    assert streamed(source).result.labels == in_memory(frame).result.labels
    over = streamed(source, options={"limits": Limits(max_rows=100)}).result
    assert over.labels is None
    assert over.notes[-1].code == "labels_left_out"


def _remarked(text):
    return f"Customers, 2026\n\n{text}\nSource: the shop\n".encode()


def _with_totals(text):
    sums = pl.read_csv(text.encode()).select("a", "b", "c", "d").sum().row(0)
    return f"{text}Total,{','.join(map(str, sums))},,,\n".encode()


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        _remarked,
        _with_totals,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace(",", ";").replace(".", ",").encode(),
        lambda text: text.replace("\nC7", "\n\nC7").encode(),
        lambda text: gzip.compress(text.encode()),
    ],
    ids=["plain", "remarks", "totals", "excel", "code page", "decimal commas", "blank lines", "gzip"],
)
def test_a_long_text_file_is_read_in_blocks_as_it_would_be_whole(tmp_path, save):
    frame, _ = customers()
    late = pl.int_range(pl.len()) > 9000
    frame = frame.select(
        pl.format("C{}", pl.int_range(pl.len())).alias("code"),
        pl.col("a", "b", "c", "d") + 20,
        plan=pl.when(late & (pl.col("plan") == "gold")).then(pl.lit("prémium élevé")).otherwise("plan"),
        zip=pl.when(late).then(pl.lit("01234")).otherwise(pl.lit("90210")),
        remark=pl.lit('two\nlines "quoted"'),
    )
    data = save(frame.write_csv())
    (file := tmp_path / ("rows.csv.gz" if data.startswith(b"\x1f") else "rows.csv")).write_bytes(data)
    streamed(file, tmp_path / "out")
    rows = written(tmp_path / "out").with_columns(pl.col("remark").str.replace("\r", ""))
    assert rows.drop("cluster", "distance").equals(frame)
    assert np.array_equal(rows["cluster"], pipeline.cluster(read_table(data), Spec()).labels)


def test_a_ragged_row_far_down_is_named_by_its_file_and_line(tmp_path):
    lines = customers()[0].write_csv().splitlines()
    lines[9000] += ",7"
    (file := tmp_path / "rows.csv").write_text("\n".join(lines))
    with pytest.raises(InputError, match=r"rows\.csv: counting from line") as refused:
        streamed(file)
    start, line = re.search(r"line ([\d,]+): .*\(line (\d+)\)", str(refused.value)).groups()
    assert int(start.replace(",", "")) + int(line) - 1 == 9001


def test_a_partitioned_folder_keeps_the_columns_in_its_folders_names(tmp_path):
    frame = customers(3000)[0].with_columns(year=2025 + pl.int_range(pl.len()) % 2)
    pq.write_to_dataset(frame.to_arrow(), tmp_path / "in", ["year", "plan"])
    for name, content in {"_SUCCESS": "", ".rows.crc": "x", "README.md": "About"}.items():
        (tmp_path / "in" / name).write_text(content)
    result = streamed(tmp_path / "in", tmp_path / "out").result
    assert written(tmp_path / "out").select(frame.columns).sort("customer_id").equals(frame)
    assert result.k == 3
    assert "'README.md'" in result.notes[0].message


def test_files_may_differ_in_the_order_and_width_of_their_types_or_be_empty(tmp_path):
    frame = customers(3000)[0].with_columns(pl.col("a").round())
    frame[:1000].cast({"a": pl.Int32, "plan": pl.Categorical}).write_parquet(tmp_path / "1.parquet")
    frame.clear().write_parquet(tmp_path / "2.parquet")
    frame.clear().write_csv(tmp_path / "3.csv")
    (tmp_path / "4.csv.gz").write_bytes(gzip.compress(b""))
    frame[1000:].select(frame.columns[::-1]).write_parquet(tmp_path / "10.parquet")
    assert streamed(tmp_path).result.labels == in_memory(frame).result.labels


def test_a_short_file_reads_its_lists_as_the_others_do(tmp_path):
    frame = customers(600)[0].select(
        point=pl.concat_list("a", "b"), basket=pl.int_ranges(pl.col("c").abs().cast(int))
    )
    frame.write_parquet(tmp_path / "1.parquet")
    pl.DataFrame({"point": [None], "basket": [[1, 2]]}, frame.schema).write_parquet(tmp_path / "2.parquet")
    result = streamed(tmp_path, exclude=["basket"]).result
    assert (result.columns, result.labels[-1]) == (["point[0]", "point[1]"], -1)


@pytest.mark.parametrize("n_files", [1, 3])
def test_lists_are_not_judged_by_the_first_rows(tmp_path, n_files):
    late = pl.int_range(pl.len()) > 2500
    frame = customers(4000)[0].select(
        point=pl.when(late).then(pl.concat_list("a", "b")),
        basket=pl.int_ranges(1 + late),
        order=pl.struct(items=pl.int_ranges(1 + pl.int_range(pl.len()) % 2 * ~late)),
    )
    streamed(saved(frame, tmp_path / "in", n_files), tmp_path / "out", columns=["point[0]"], method="kmeans")
    assert written(tmp_path / "out").drop("cluster", "distance").equals(as_table(frame).frame())


def test_typed_lists_stay_text_though_a_later_block_has_them_all_of_one_length(tmp_path):
    frame = customers(4000)[0].with_columns(basket=pl.Series(["[1, 2, 3]"] + ["[1, 2]"] * 3999))
    streamed(saved(frame, tmp_path / "in", 1, "csv"), tmp_path / "out", method="kmeans")
    assert written(tmp_path / "out")["basket"].equals(frame["basket"])


@pytest.mark.parametrize("years", [[2025], [2025, 2026]])
@pytest.mark.parametrize("header", [True, False])
def test_text_files_may_be_partitioned_too(tmp_path, years, header):
    frame, _ = customers(300)
    for year in years:
        saved(frame, tmp_path / "in" / f"year={year}" / "month=01", 1, "csv", include_header=header)
    streamed(tmp_path / "in", tmp_path / "out", method="kmeans")
    rows = written(tmp_path / "out").drop("cluster", "distance").rows()
    assert rows == [(*row, year, "01") for year in years for row in frame.rows()]


@pytest.mark.parametrize("n_files", [1, 3])
def test_a_last_column_with_no_name_is_left_out_only_if_it_is_empty_throughout(tmp_path, n_files):
    frame = customers(4000)[0].with_columns(late=pl.when(pl.int_range(pl.len()) > 3000).then("a"), none=None)
    source = saved(frame, tmp_path / "in", n_files, "csv", include_header=False)
    streamed(source, tmp_path / "out", method="kmeans")
    assert written(tmp_path / "out").drop("cluster", "distance").rows() == frame.drop("none").rows()


def test_rows_that_do_not_show_their_decimal_comma_are_read_as_the_others(tmp_path):
    prices = np.linspace(0.5, 9, 6000).round(3)  # all but the first could be thousands
    frame = pl.DataFrame({"price": prices, "w": 1 + prices})
    frame.write_csv(file := tmp_path / "rows.csv", separator=";", decimal_comma=True, float_precision=3)
    result = streamed(file, tmp_path / "out", weight="w", method="kmeans", k=1).result
    assert_frame_equal(written(tmp_path / "out").drop("cluster", "distance"), frame)
    assert result.centers[0][0] == pytest.approx(np.average(prices, weights=1 + prices))


def _with_column(folder, *columns):
    folder.mkdir()
    for number, column in enumerate(columns):
        customers(100)[0].with_columns(z=column).write_parquet(folder / f"{number}.parquet")
    return folder


@pytest.mark.parametrize(
    "columns",
    [
        [pl.lit(1_001, pl.Datetime("ms")), pl.lit(1_001_001, pl.Datetime("us"))],
        [pl.lit(-1, pl.Int64), pl.lit(2**63 + 1, pl.UInt64)],
    ],
)
def test_a_type_that_differs_between_files_is_widened_with_no_loss(tmp_path, columns):
    streamed(_with_column(tmp_path / "in", *columns), tmp_path / "out", method="kmeans", exclude=["z"])
    assert written(tmp_path / "out")["z"][::100].to_list() == [pl.select(each).item() for each in columns]


def test_a_long_id_is_not_rounded_to_fit_another_files_floats(tmp_path):
    with pytest.raises(InputError, match=rf"0\.parquet .* 'z' holds '{2**60 + 1}'"):
        streamed(_with_column(tmp_path / "in", pl.lit(2**60 + 1), pl.lit(np.nan)), tmp_path / "out")


def test_a_long_text_that_rows_repeat_counts_for_each_of_them(tmp_path):
    frame = customers(400)[0].with_columns(terms=pl.lit("x" * 2000))
    pq.write_table(frame.to_arrow(), tmp_path / "rows.parquet", row_group_size=100)
    streamed(tmp_path / "rows.parquet", tmp_path / "out", method="kmeans", exclude=["terms"])
    assert len(list((tmp_path / "out").glob("part-*"))) == 4


def test_columns_of_every_type_come_back_as_they_were(tmp_path):
    frame, counter = customers()[0], pl.int_range(pl.len())
    frame = frame.with_columns(
        pl.col("a").cast(pl.Decimal(9, 3)),
        pl.col("b").cast(pl.Float32),
        pl.col("plan").cast(pl.Categorical),
        size=pl.col("plan").cast(pl.Enum(["team", "gold", "free"])),
        seen=counter.cast(pl.Datetime("ms", "Europe/Paris")),
        day=counter.cast(pl.Date),
        paid=counter % 2 == 0,
        nothing=None,
        cluster=pl.lit("mine"),
    )
    run = streamed(saved(frame, tmp_path / "in"), tmp_path / "out")
    rows = written(tmp_path / "out")
    assert_frame_equal(rows.drop("cluster", "distance").rename({"cluster_original": "cluster"}), frame)
    assert run.result.sizes == in_memory(frame).result.sizes


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda rows, file: rows.drop("c").write_parquet(file), "lacks the column 'c'"),
        (lambda rows, file: rows.with_columns(e=1).write_parquet(file), "also has the column 'e'"),
        (lambda rows, file: rows.cast({"a": pl.String}).write_parquet(file), "'a' is of the type String"),
        (lambda rows, file: file.write_bytes(file.read_bytes()[:-100]), "damaged or cut short"),
        (lambda rows, file: rows.with_columns(a=np.inf).write_parquet(file), r"infinity.*row \d+ of"),
    ],
)
def test_a_bad_file_is_named(tmp_path, spoil, said):
    frame, _ = customers()
    spoil(frame[:4000], saved(frame, tmp_path / "in") / "rows-1.parquet")
    with pytest.raises(InputError, match=said) as refused:
        streamed(tmp_path / "in", tmp_path / "out")
    assert "in/rows-1.parquet" in str(refused.value)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("content", [None, "rows.csv", "_delta_log"])
def test_a_source_with_no_table_is_named(tmp_path, content):
    if content:
        (tmp_path / "in").mkdir()
        (tmp_path / "in" / content).write_text("a,b\n")
    with pytest.raises(InputError, match=f"{tmp_path}/in"):
        streamed(tmp_path / "in")


@pytest.mark.parametrize("change", ["rewritten", "removed", "added"])
@pytest.mark.parametrize("before", ["sampling", "labelling", "the end"])
def test_a_source_that_changes_meanwhile_fails_and_is_not_marked(tmp_path, change, before):
    frame, _ = customers()
    file = saved(frame, tmp_path / "in") / ("rows-9.parquet" if change == "added" else "rows-1.parquet")

    def workers(round):
        outputs = list(work_here(round)) if before == "the end" else work_here(round)
        if round.stage == before.replace("the end", "labelling"):
            file.unlink() if change == "removed" else frame[:4000].write_parquet(file)
        return outputs

    with pytest.raises(InputError, match=f"{file.name} changed"):
        streamed(tmp_path / "in", tmp_path / "out", options={"workers": workers})
    assert not (tmp_path / "out" / "_SUCCESS").exists()


def test_scoring_a_source_gives_what_predicting_the_table_does(tmp_path):
    model = in_memory(customers(3000)[0]).model
    later = customers(seed=1)[0].with_columns(pl.col("a") * 100, pl.col("b").cast(pl.String))
    later[100, "b"], later[9000, "b"] = "soon", "never"
    urls = {"source": saved(later, tmp_path / "in").as_uri(), "destination": (tmp_path / "out").as_uri()}
    scoring, rows = score_source(model, Spec(**urls)), written(tmp_path / "out")
    with pytest.warns(UserWarning, match="drifted|counts as missing"):
        expected = model.predict(later)
    assert np.array_equal(rows["cluster"], expected.labels)
    assert np.allclose(rows["confidence"], expected.confidence)
    assert scoring.drift == expected.drift
    assert scoring.drift.columns == ["a"]
    assert scoring.notes == expected.notes
    assert (scoring.n_rows, scoring.sizes) == (len(later), np.bincount(expected.labels).tolist())


def test_texts_get_their_topics_from_a_smaller_sample(tmp_path, monkeypatch):
    monkeypatch.setattr("autok.parts.sampling._MOST_TEXTS", 900)
    rng = np.random.default_rng(0)
    subjects = [
        "refund money invoice charge card",
        "parcel courier late delivery box",
        "login password account reset",
    ]
    truth = rng.choice(3, 6000, p=[0.5, 0.3, 0.2])
    texts = [f"Please help with my {' '.join(rng.choice(subjects[each].split(), 3))}" for each in truth]
    result = streamed(saved(pl.DataFrame({"message": texts}), tmp_path), k=3).result
    assert "sample of 834 of the 6,000" in result.notes[-1].message
    assert np.mean(result.labels == truth) > 0.95
    assert set(result.clusters[1].keywords) & set(subjects[1].split())
