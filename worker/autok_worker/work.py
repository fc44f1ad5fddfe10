"""The computing itself: from a claim to its outcome."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np
import orjson

from autok import pipeline, streaming
from autok.comparison import ComparisonSpec, Run, run_once, summarize
from autok.model import Model
from autok.monitor import Progress
from autok.numeric.parallel import core_allowance
from autok.spec import Spec
from autok.tables import Table
from autok_jobs.blobs import Staged, load, stage
from autok_jobs.datasets import load_table
from autok_jobs.leases import Claim, Outcome, finished_runs
from autok_jobs.queue import Due
from autok_jobs.record import CHART_DATA_BLOB, job_key
from autok_jobs.settings import Settings
from autok_worker.outages import despite_redis, despite_storage
from autok_worker.rounds import Coordinator, Parts

Answer = TypeVar("Answer")
AnySpec = TypeVar("AnySpec", Spec, ComparisonSpec)


def _spec_to_run(kind: type[AnySpec], claim: Claim) -> AnySpec:
    """Without the webhook: the API sends it, and its URL must stay out of results and reports."""
    return kind.model_validate_json(claim.spec).model_copy(update={"webhook_url": None})


class Work:
    """Lives in a runner's process. `report` hears of progress; None says only that the task is alive."""

    def __init__(
        self, settings: Settings, report: Callable[[Progress | None], None], publish: Callable[[Due], None]
    ) -> None:
        self._settings = settings
        self._report = report
        self._alive = partial(report, None)
        self._publish = publish
        self._compared: dict[str, Table] = {}  # the next step is likely to need the same table
        self._parts = Parts(settings, self._alive)

    def perform(self, claim: Claim) -> Outcome:
        if claim.runs:
            return self._compare(claim)
        self._compared = {}
        if claim.round:
            return self._parts.run(claim)
        return self._score(claim) if claim.scores else self._cluster(claim)

    def _cluster(self, claim: Claim) -> Outcome:
        spec = _spec_to_run(Spec, claim)
        previous = None if spec.previous is None else self._model(claim)
        if spec.source is None:
            clustering = pipeline.cluster(self._table(claim), spec, self._report, previous=previous)
        else:
            clustering = self._coordinate(claim, partial(streaming.cluster_source, spec, previous=previous))
        blobs = {
            "model": clustering.model.model_dump_json().encode(),
            CHART_DATA_BLOB: clustering.chart_data().model_dump_json().encode(),
        }
        if clustering.labels is not None:
            blobs["labels"] = orjson.dumps(clustering.labels, option=orjson.OPT_SERIALIZE_NUMPY)
        if spec.source is None:  # only an export reads these, and that needs the stored table
            blobs["distances"] = np.asarray(clustering.distances, "<f8").tobytes()
        result = clustering.result.model_dump_json(exclude={"labels"}).encode()
        return Outcome(result, {name: self._stage(blob) for name, blob in blobs.items()})

    def _score(self, claim: Claim) -> Outcome:
        score = partial(streaming.score_source, self._model(claim), _spec_to_run(Spec, claim))
        return Outcome(self._coordinate(claim, score).model_dump_json().encode())

    def _coordinate(self, claim: Claim, stream: Callable[..., Answer]) -> Answer:
        settings = self._settings
        allowed = {"scope": settings.scope, "limits": settings.limits}

        def run() -> Answer:
            workers = Coordinator(settings, claim, self._alive, self._publish)
            return stream(self._report, workers=workers, token=claim.job_id, **allowed)

        return despite_storage(run, self._alive, settings.data_outage_seconds)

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

    def _model(self, claim: Claim) -> Model:
        """The copy that was taken when the job was accepted."""
        stored = self._with_retries(lambda: load(self._settings, job_key(claim.job_id), "previous"))
        return Model.from_json(stored)

    def _stage(self, blob: bytes) -> Staged:
        return self._with_retries(lambda: stage(self._settings, blob, needs_room=False))

    def _with_retries(self, action: Callable[[], Answer]) -> Answer:
        return despite_redis(action, self._alive)
