"""What is made on request from a finished job. This blocks, so it runs in a thread or a helper."""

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
from autok_jobs.record import job_key
from autok_jobs.settings import Settings
from autok_service.api.unpacking import Errand, parse_read_options, unpack

_MOST_CACHED_BYTES = 2**28


class _Models:
    """A job's model never changes. Callers check first that the job is still there, and theirs."""

    def __init__(self) -> None:
        self._cached: dict[str, tuple[Model, int]] = {}
        self._lock = Lock()

    def size(self, job_id: str) -> int | None:
        """In stored bytes; None if the model is not loaded."""
        cached = self._cached.get(job_id)
        return cached and cached[1]

    def get(self, settings: Settings, job_id: str) -> Model:
        if cached := self._cached.get(job_id):
            return cached[0]
        stored = blobs.load(settings, job_key(job_id), "model")
        model = Model.model_validate_json(stored)
        with self._lock:
            # Small models count for more than their bytes, which also bounds their number.
            while sum(max(size, 2**18) for _, size in self._cached.values()) > _MOST_CACHED_BYTES:
                del self._cached[next(iter(self._cached))]
            self._cached[job_id] = model, len(stored)
        return model


models = _Models()


def predict(file: IO[bytes], errand: Errand, job_id: str) -> bytes:
    model = models.get(errand.settings, job_id)
    prediction = model.predict(unpack(file, errand, parse_read_options, model.encoder.read).table)
    return orjson.dumps(prediction._asdict(), option=orjson.OPT_SERIALIZE_NUMPY)


def write_rows(
    file: IO[bytes], settings: Settings, job_id: str, dataset_id: str, format: ExportFormat
) -> None:
    labels = np.array(orjson.loads(blobs.load(settings, job_key(job_id), "labels")), np.int32)
    distances = np.frombuffer(blobs.load(settings, job_key(job_id), "distances"), "<f8")
    file.writelines(export_rows(load_table(settings, dataset_id), labels, distances, format))


def job_report(result: bytes, sketch: bytes) -> str:
    from autok.report.html import render_report  # matplotlib stays out of the API's own process

    return render_report(Result.model_validate_json(result), ChartData.model_validate_json(sketch))


def comparison_report(result: bytes) -> str:
    from autok.report.html import render_comparison

    return render_comparison(Comparison.model_validate_json(result))
