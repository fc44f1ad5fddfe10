"""What labelling new rows gives. The client builds these too, so nothing here loads a kernel."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import orjson
from pydantic import BaseModel, Field

from autok.notes import Note
from autok.numeric.arrays import Floats, Ints


class PredictionWarning(UserWarning):
    """The rows were labelled, but they have drifted or some of their cells could not be used."""


class ClusterShare(BaseModel, frozen=True):
    cluster: int = Field(description="Its number; -1 for the rows that are in no cluster.")
    share: float = Field(description="Of these rows.")
    training_share: float | None = Field(description="Of the training rows; null if the model does not say.")


class Drift(BaseModel, frozen=True):
    """How a batch of rows differs from those that the model was fitted on."""

    drifted: bool = Field(description="Whether they differ by more than chance, and by enough to matter.")
    columns: list[str] = Field(description="The columns that have moved.", examples=[["spend"]])
    shares: list[ClusterShare]


@dataclass(frozen=True, eq=False)
class Prediction:
    """It unpacks to `labels, distances`. A row with no cluster has -1 and NaN."""

    labels: Ints
    distances: Floats  # to the cluster's mean, in the clustered space
    confidence: Floats  # the probability of the row's cluster
    notes: list[Note]
    drift: Drift

    def __iter__(self) -> Iterator[Any]:
        return iter((self.labels, self.distances))

    def __getitem__(self, index: int) -> Any:
        return (self.labels, self.distances)[index]

    def to_json(self) -> bytes:
        """As HTTP gives it, with null for NaN."""
        return orjson.dumps(vars(self), default=vars, option=orjson.OPT_SERIALIZE_NUMPY)

    @classmethod
    def from_json(cls, answer: Mapping[str, Any]) -> Self:
        """From what `to_json` wrote, once parsed."""
        return cls(
            np.array(answer["labels"], np.int32),
            np.array(answer["distances"], np.float64),
            np.array(answer["confidence"], np.float64),
            [Note(**note) for note in answer["notes"]],
            Drift(**answer["drift"]),
        )

    def warn(self) -> Self:
        """Raise a `PredictionWarning` for each note, at the line that asked for the prediction."""
        for note in self.notes:
            warnings.warn(note.message, PredictionWarning, stacklevel=3)
        return self
