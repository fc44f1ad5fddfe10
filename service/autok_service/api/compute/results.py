"""What is made on request from a finished job. This blocks, so it runs in a thread or the process pool."""

from functools import partial
from threading import Lock
from typing import IO

import numpy as np
import orjson

from autok.comparison import Comparison
from autok.model import Model
from autok.profile.chart_data import ChartData
from autok.result import Result
from autok.tables import ExportFormat, export_rows
from autok_jobs import blobs
from autok_jobs.datasets import load_table
from autok_jobs.record import CHART_DATA_BLOB, job_key
from autok_jobs.settings import Settings
from autok_service.api.ingest.parsing import parse_read_options, parse_upload
from autok_service.api.ingest.uploads import UploadContext

_MOST_CACHED_BYTES = 2**28  # for each process, counted as stored JSON
_LEAST_CHARGED_BYTES = 2**18  # bounds the number of small models, whose objects outweigh their JSON
_SMALL_MODEL_BYTES = 2**21  # labels a few rows in well under a millisecond


class _ModelCache:
    """A job's model never changes. Callers check first that the job is still there, and theirs."""

    def __init__(self) -> None:
        self._cached: dict[str, tuple[Model, int]] = {}
        self._lock = Lock()

    def has_small(self, job_id: str) -> bool:
        cached = self._cached.get(job_id)
        return cached is not None and cached[1] <= _SMALL_MODEL_BYTES

    def get(self, settings: Settings, job_id: str) -> Model:
        if cached := self._cached.get(job_id):
            return cached[0]
        stored = blobs.load(settings, job_key(job_id), "model")
        model = Model.model_validate_json(stored)
        with self._lock:
            while sum(size for _, size in self._cached.values()) > _MOST_CACHED_BYTES:
                del self._cached[next(iter(self._cached))]
            self._cached[job_id] = model, max(len(stored), _LEAST_CHARGED_BYTES)
        return model


models = _ModelCache()


def predict(file: IO[bytes], context: UploadContext, job_id: str) -> bytes:
    model = models.get(context.settings, job_id)
    prediction = model.predict(parse_upload(file, context, parse_read_options, model.encoder.read).table)
    return orjson.dumps(prediction._asdict(), option=orjson.OPT_SERIALIZE_NUMPY)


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
