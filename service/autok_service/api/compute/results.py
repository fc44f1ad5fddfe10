"""What is made on request from a finished job. This blocks, so it runs in a thread or the process pool."""

from functools import partial
from threading import Lock
from typing import IO, Literal, NamedTuple

import numpy as np
import orjson

from autok.comparison import Comparison
from autok.errors import LimitError
from autok.model import Model
from autok.profile.chart_data import ChartData
from autok.result import Result
from autok.tables import EXPORT_MEDIA_TYPES, ExportFormat, export_rows
from autok_jobs import blobs
from autok_jobs.datasets import load_table
from autok_jobs.record import CHART_DATA_BLOB, job_key
from autok_jobs.settings import Settings, share_of_memory_limit
from autok_service.api.compute.plain_rows import plain_columns, read_plain_rows
from autok_service.api.ingest.parsing import parse_read_options, parse_upload
from autok_service.api.ingest.uploads import UploadContext

_CACHE_SHARE = 1 / 32  # of a container's memory: five processes cache, and objects outweigh their JSON
_MOST_CACHED_BYTES = min(2**28, share_of_memory_limit(_CACHE_SHARE) or 2**28)  # a process, as stored JSON
_LEAST_CHARGED_BYTES = 2**18  # bounds the number of small models, whose objects outweigh their JSON
_SMALL_MODEL_BYTES = 2**21  # labels a few rows in well under a millisecond

PredictionFormat = Literal["json", "csv", "parquet"]


class Predicted(NamedTuple):
    """The arguments of a `Response`."""

    content: bytes
    media_type: str
    headers: dict[str, str] | None = None


class _Cached(NamedTuple):
    model: Model
    charged_bytes: int
    is_small: bool
    plain_columns: list[str]


class _ModelCache:
    """By the key of the record that holds the model, which never holds another.

    Callers check first that the record is still there, and theirs.
    """

    def __init__(self) -> None:
        self._cached: dict[str, _Cached] = {}
        self._lock = Lock()

    def has_small(self, key: str) -> bool:
        cached = self._cached.get(key)
        return cached is not None and cached.is_small

    def get(self, settings: Settings, key: str) -> Model:
        return self.entry(settings, key).model

    def entry(self, settings: Settings, key: str) -> _Cached:
        if cached := self._cached.get(key):
            return cached
        stored = blobs.load(settings, key, "model")
        model = Model.from_json(stored)
        # Embedding even one text is too slow for the event loop, and may first load a network.
        is_small = len(stored) <= _SMALL_MODEL_BYTES and not model.encoder.embedding
        cached = _Cached(
            model, max(len(stored), _LEAST_CHARGED_BYTES), is_small, plain_columns(model.encoder)
        )
        with self._lock:
            while sum(each.charged_bytes for each in self._cached.values()) > _MOST_CACHED_BYTES:
                del self._cached[next(iter(self._cached))]
            self._cached[key] = cached
        return cached


models = _ModelCache()


def predict_stored(
    file: IO[bytes], context: UploadContext, key: str, format: PredictionFormat = "json"
) -> Predicted:
    """Label an upload with the blob `model` of the record at `key`: a job, or a named model's version."""
    model, _, is_small, columns = models.entry(context.settings, key)
    if context.in_api_process and not is_small:  # `Backend.process` then turns to the pool
        raise LimitError("the model is too slow to run in the API's process")
    if format == "json" and (values := read_plain_rows(file, context, columns)) is not None:
        return Predicted(model.predictor.predict_numbers(values).to_json(), "application/json")
    table = parse_upload(file, context, parse_read_options, model.encoder.read).table
    prediction = model.predictor.predict(table)  # a warning would put the caller's values in the log
    if format == "json":
        return Predicted(prediction.to_json(), "application/json")
    headers = {
        "Autok-Drifted": str(prediction.drift.drifted).lower(),
        "Autok-Notes": ", ".join(dict.fromkeys(note.code for note in prediction.notes)),
    }
    rows = export_rows(table, prediction.labels, prediction.distances, format, prediction.confidence)
    return Predicted(b"".join(rows), EXPORT_MEDIA_TYPES[format], headers)


def write_rows(file: IO[bytes], settings: Settings, job_id: str, format: ExportFormat) -> None:
    load = partial(blobs.load, settings, job_key(job_id))
    labels = np.array(orjson.loads(load("labels")), np.int32)
    distances = np.frombuffer(load("distances"), "<f8")
    file.writelines(export_rows(load_table(settings, load("dataset").decode()), labels, distances, format))


def job_report(settings: Settings, job_id: str) -> str:
    from autok.report.html import render_report  # matplotlib stays out of the API's own process

    result, chart_data = (blobs.load(settings, job_key(job_id), name) for name in ("result", CHART_DATA_BLOB))
    return render_report(Result.model_validate_json(result), ChartData.model_validate_json(chart_data))


def comparison_report(settings: Settings, job_id: str) -> str:
    from autok.report.html import render_comparison

    return render_comparison(Comparison.model_validate_json(blobs.load(settings, job_key(job_id), "result")))
