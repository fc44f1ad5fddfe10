"""The tasks that only a source needs."""

from typing import ClassVar, Literal

from autok.numeric.packing import Packed
from autok.parts.labelling import ModelTask
from autok.parts.tasks import Deliver, Task
from autok.prediction.predictor import Observations
from autok.tables import Table


class Score(ModelTask[Observations], frozen=True):
    """Label new rows with a fitted model."""

    kind: Literal["score"] = "score"

    def visit(self, batch: Table, deliver: Deliver) -> Observations:
        labels, distances, confidence, observed = self.model.predictor.observe(batch)
        deliver(batch, [labels, distances, confidence])
        return observed


class Copy(Task[int], frozen=True):
    """Deliver rows that were all searched, with the labels that they got then. It counts them."""

    stage: ClassVar[str] = "labelling"

    kind: Literal["copy"] = "copy"
    labels: Packed
    distances: Packed

    def visit(self, batch: Table, deliver: Deliver) -> int:
        deliver(batch, [self.labels[batch.span], self.distances[batch.span]])
        return batch.n_rows
