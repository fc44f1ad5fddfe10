"""What labelling new rows gives. The client builds these too, so nothing here loads a kernel."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
import orjson
from pydantic import BaseModel, Field

from autok.notes import Note
from autok.numeric.arrays import Floats, Ints

WARNING_CODES = {"drift", "stray_text", "unseen_category"}  # gaps are routine, and so is how a file was read


class PredictionWarning(UserWarning):
    """The rows were labelled, but they have drifted or some of their cells could not be used."""


# These are plain dataclasses because they are built for every request, and orjson writes them unaided.
@dataclass
class ClusterShare:
    """A cluster's share of these rows and of the training rows. Cluster -1 is the rows that are in none."""

    cluster: int
    share: float
    training_share: float | None


@dataclass
class Drift:
    """How a batch of rows differs from those that the model was fitted on."""

    drifted: Annotated[bool, Field(description="Whether they differ beyond chance, by enough to matter.")]
    columns: Annotated[list[str], Field(description="Those that have moved.", examples=[["spend"]])]
    shares: list[ClusterShare]
    fully_checked: Annotated[
        bool, Field(description="False if the model has no record of its training rows.")
    ]


class Scoring(BaseModel):
    """What labelling a source with a fitted model gives. The rows themselves go to the destination."""

    n_rows: int
    sizes: list[int] = Field(description="The rows in each of the model's clusters, by rising number.")
    drift: Drift
    notes: list[Note]
    seconds: float


@dataclass(eq=False)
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
        return orjson.dumps(self, default=vars, option=orjson.OPT_SERIALIZE_NUMPY)

    @classmethod
    def from_json(cls, answer: Mapping[str, Any]) -> Self:
        """From what `to_json` wrote, once parsed."""
        shares = [ClusterShare(**share) for share in answer["drift"]["shares"]]
        return cls(
            np.array(answer["labels"], np.int32),
            np.array(answer["distances"], np.float64),
            np.array(answer["confidence"], np.float64),
            [Note(**note) for note in answer["notes"]],
            Drift(**answer["drift"] | {"shares": shares}),
        )

    def warn(self) -> Self:
        """Warn of each note that calls for a look, at the line that asked for the prediction."""
        for note in self.notes:
            if note.code in WARNING_CODES:
                warnings.warn(note.message, PredictionWarning, stacklevel=3)
        return self
