"""The computing itself: from a claim to its outcome."""

import time
from collections.abc import Callable
from typing import TypeVar

import numpy as np
import orjson

from autok import pipeline
from autok.comparison import ComparisonSpec, Run, run_once, summarize
from autok.model import Model
from autok.monitor import Progress
from autok.numeric.parallel import core_allowance
from autok.spec import Spec
from autok.tables import Table
from autok_jobs.blobs import Staged, load, stage
from autok_jobs.datasets import load_table
from autok_jobs.errors import REDIS_AWAY
from autok_jobs.leases import Claim, Outcome, finished_runs
from autok_jobs.record import CHART_DATA_BLOB, job_key
from autok_jobs.settings import Settings

Answer = TypeVar("Answer")
AnySpec = TypeVar("AnySpec", Spec, ComparisonSpec)

_RETRY_SECONDS = 0.25  # between tries while Redis is away; each failure is cheap


def _spec_to_run(kind: type[AnySpec], claim: Claim) -> AnySpec:
    """Without the webhook: the API sends it, and its URL must stay out of results and reports."""
    return kind.model_validate_json(claim.spec).model_copy(update={"webhook_url": None})


class Work:
    """Lives in a runner's process. `report` hears of progress; None says only that the task is alive."""

    def __init__(self, settings: Settings, report: Callable[[Progress | None], None]) -> None:
        self._settings = settings
        self._report = report
        self._compared: dict[str, Table] = {}  # the next step is likely to need the same table

    def perform(self, claim: Claim) -> Outcome:
        return self._cluster(claim) if claim.kind == "job" else self._compare(claim)

    def _cluster(self, claim: Claim) -> Outcome:
        self._compared = {}
        spec = _spec_to_run(Spec, claim)
        previous = None if spec.previous is None else self._previous(claim)
        clustering = pipeline.cluster(self._table(claim), spec, self._report, previous=previous)
        labelling = clustering.labelling
        blobs = {
            "labels": orjson.dumps(labelling.input_labels, option=orjson.OPT_SERIALIZE_NUMPY),
            "distances": np.asarray(labelling.input_distances, "<f8").tobytes(),
            "model": clustering.model.model_dump_json().encode(),
            CHART_DATA_BLOB: clustering.chart_data().model_dump_json().encode(),
        }
        result = clustering.result.model_dump_json(exclude={"labels"}).encode()
        return Outcome(result, {name: self._stage(blob) for name, blob in blobs.items()})

    def _compare(self, claim: Claim) -> Outcome:
        spec = _spec_to_run(ComparisonSpec, claim)
        if claim.step == claim.runs:
            self._compared = {}
            records = self._with_retries(lambda: finished_runs(self._settings, claim.job_id))
            runs = [Run.model_validate_json(record) for record in records]
            return Outcome(summarize(spec, runs).model_dump_json().encode())
        if claim.dataset_id not in self._compared:
            self._compared = {claim.dataset_id: self._table(claim)}
        with core_allowance(lambda: 1):  # the runs' times are compared, so each gets one core
            run = run_once(self._compared[claim.dataset_id], spec, claim.step, self._report)
        return Outcome(run.model_dump_json().encode())

    def _table(self, claim: Claim) -> Table:
        return self._with_retries(lambda: load_table(self._settings, claim.dataset_id))

    def _previous(self, claim: Claim) -> Model:
        """The copy that was taken when the job was accepted."""
        stored = self._with_retries(lambda: load(self._settings, job_key(claim.job_id), "previous"))
        return Model.from_json(stored)

    def _stage(self, blob: bytes) -> Staged:
        return self._with_retries(lambda: stage(self._settings, blob, needs_room=False))

    def _with_retries(self, action: Callable[[], Answer]) -> Answer:
        while True:
            try:
                return action()
            except REDIS_AWAY:
                self._report(None)
                time.sleep(_RETRY_SECONDS)
