"""Where a job may read and write."""

import io
import secrets
from contextlib import suppress

import polars as pl
import pytest
from pyarrow.fs import FileSelector

from autok.errors import InputError, StorageError
from autok.spec import Spec
from autok.storage.destination import Destination
from autok.storage.location import Location, Scope
from autok.streaming import check_urls, cluster_source, work_here
from tests.streaming.sources import customers, in_memory, saved, streamed, written
from tests.support.stack import free_port


@pytest.mark.parametrize(
    "url",
    [
        "s3://data/team-2/rows.csv",
        "s3://data-2/team/rows.csv",
        "s3://data/team/../rows.csv",
        "s3://data/team/%2e%2e/rows.csv",
        "s3://data/team/..\\rows.csv",
        "s3://data/team//rows.csv",
        "s3://data/team/rows.csv?endpoint_override=elsewhere",
        "s3://key:hunter2@data/team/rows.csv",
        "file:///data/team/rows.csv",
        "file://elsewhere/srv/rows.csv",
        "file:///srv/%2E%2E/rows.csv",
        "file:///srv/rows%00.csv",
        "https://data/team/rows.csv",
        "/srv/rows.csv",
    ],
)
def test_a_url_outside_the_prefixes_is_refused_and_not_quoted(url):
    scope = Scope(["s3://data/team", "file:///srv/"])
    assert scope.admit("s3://data/team/a b/rows.csv", "source").path == "data/team/a b/rows.csv"
    assert scope.admit("file:///srv/a%20b/", "source").path == "/srv/a b"
    with pytest.raises(InputError) as refused:
        scope.admit(url, "source")
    assert refused.value.field == "source"
    assert "hunter2" not in str(refused.value)


@pytest.mark.parametrize("link", ["source", "destination", "source/file.parquet", "source/folder"])
def test_a_link_that_leaves_the_prefixes_is_refused(tmp_path, link):
    outside, inside = saved(customers(90)[0], tmp_path / "outside"), tmp_path / "inside"
    (inside / link).parent.mkdir(parents=True)
    (inside / link).symlink_to(outside / "rows-0.parquet" if "file" in link else outside)
    spec = Spec(source=(inside / "source").as_uri(), destination=(inside / "destination/new").as_uri())
    for start in (check_urls, lambda spec, scope: cluster_source(spec, scope=scope)):
        with pytest.raises(InputError, match="AUTOK_DATA_URLS"):
            start(spec, Scope([inside.as_uri()]))


def test_a_link_back_to_its_own_folder_adds_no_rows(tmp_path):
    (saved(customers(90)[0], tmp_path) / "again").symlink_to(tmp_path)
    assert len(streamed(tmp_path).labels) == 90


@pytest.mark.parametrize("held", ["out/mine.txt", "out/_SUCCESS", "out/deep/mine.txt", "out"])
def test_a_destination_that_holds_files_is_left_as_it_is(tmp_path, held):
    source = saved(customers(90)[0], tmp_path / "in")
    (tmp_path / held).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / held).write_text("mine")
    before = set(tmp_path.rglob("*"))
    with pytest.raises(InputError, match=r"already holds files|is a file"):
        streamed(source, tmp_path / "out")
    assert set(tmp_path.rglob("*")) == before
    with pytest.raises(InputError, match="within the source"):
        streamed(source, source / "out")


@pytest.mark.usefixtures("small_parts")
def test_only_the_job_that_began_a_destination_can_finish_it(tmp_path):
    frame, _ = customers()
    source, destination = saved(frame, tmp_path / "in"), tmp_path / "out"

    def interrupted(round):
        outputs = list(work_here(round))
        if round.stage == "labelling":
            raise KeyboardInterrupt
        return outputs

    with pytest.raises(KeyboardInterrupt):
        streamed(source, destination, seed=1, options={"workers": interrupted, "token": "a1" * 16})
    assert list(destination.glob("*.parquet"))
    assert not (destination / "_SUCCESS").exists()
    with pytest.raises(InputError, match="already holds files"):
        streamed(source, destination)
    for _ in range(2):
        streamed(source, destination, options={"token": "a1" * 16})
        assert written(destination)["customer_id"].equals(frame["customer_id"])


@pytest.fixture
def bucket(s3, monkeypatch):
    for name, value in s3.environment.items():
        monkeypatch.setenv(name, value)
    return f"{s3.bucket}/{secrets.token_hex(4)}"


def _put(s3, path, frame):
    (frame.write_csv if path.endswith("csv") else frame.write_parquet)(content := io.BytesIO())
    with s3.files.open_output_stream(path) as stream:
        stream.write(content.getvalue())


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_a_bucket_is_read_and_written(s3, bucket, suffix):
    frame, _ = customers()
    for number, rows in enumerate(frame.iter_slices(4000)):
        _put(s3, f"{bucket}/in put/{number}.{suffix}", rows)
    spec = Spec(source=f"s3://{bucket}/in put/", destination=f"s3://{bucket}/out")
    cluster_source(spec)
    marker, *parts = sorted(entry.path for entry in s3.files.get_file_info(FileSelector(f"{bucket}/out")))
    rows = pl.concat(pl.read_parquet(s3.files.open_input_file(part).read()) for part in parts)
    assert marker.endswith("/_SUCCESS")
    assert rows["cluster"].to_list() == in_memory(frame).result.labels
    with pytest.raises(InputError, match="already holds files"):
        cluster_source(spec)


@pytest.mark.usefixtures("small_parts")
def test_an_object_that_is_replaced_at_once_by_one_as_long_is_noticed(s3, bucket):
    frame = customers()[0].select(pl.col("a", "b").round() + 100)
    _put(s3, f"{bucket}/rows.csv", frame)

    def workers(round):
        if round.stage == "sampling":
            _put(s3, f"{bucket}/rows.csv", frame.reverse())
        return work_here(round)

    with pytest.raises(InputError, match=r"rows\.csv changed"):
        cluster_source(Spec(source=f"s3://{bucket}/rows.csv"), workers=workers)


def test_failures_of_a_bucket_name_the_url_and_no_secret(s3, bucket, monkeypatch):
    def failure(kind, url):
        with pytest.raises(kind, match=url) as failed:
            cluster_source(Spec(source=url))
        assert s3.secret not in str(failed.value)
        assert "127.0.0.1" not in str(failed.value)

    failure(InputError, f"s3://{bucket}/missing.parquet")
    failure(InputError, "s3://no-such-bucket/rows.parquet")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", f"{s3.secret}0")
    failure(InputError, f"s3://{bucket}/missing.parquet")
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
    failure(StorageError, f"s3://{bucket}/missing.parquet")


def test_a_part_that_fails_leaves_the_one_in_its_place_whole(s3, bucket, tmp_path):
    for url in (f"s3://{bucket}", tmp_path.as_uri()):
        destination = Destination(Location.parse(url, "destination"), "a1" * 16)
        with destination.writing(0) as stream:
            stream.write(b"all the rows")
        with suppress(StorageError), destination.writing(0) as stream:
            stream.write(b"some")
            raise StorageError("the source went away")
        destination.complete({0: len(b"all the rows")})
    assert len(list(tmp_path.iterdir())) == 2
