"""The fitted model: plain, versioned data that labels new rows."""

from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, NonNegativeInt, ValidationError, model_validator

from autok.core.assigners import Assigner
from autok.core.assignment import assign_rows
from autok.core.labelling import Labelling
from autok.core.numbering import cluster_numbers, numbered
from autok.errors import InputError
from autok.migrations import upgrade_model
from autok.numeric.arrays import FloatField, Floats, Ints
from autok.numeric.geometry import distances_to_means
from autok.preprocess.scaling import Space
from autok.tables import Encoder, as_table


class Prediction(NamedTuple):
    """For each row, its cluster and its distance to that cluster's mean; -1 and NaN where it has none."""

    labels: Ints
    distances: Floats


class Model(BaseModel, frozen=True):
    """Everything needed to go from a table's rows to their clusters.

    `assigner.clusters` and `means` go by a cluster's index, from 0 to k-1. Users see `numbers[index]`.
    """

    format_version: Literal[2] = 2
    encoder: Encoder
    space: Space
    assigner: Assigner
    means: FloatField  # in the clustered space
    gone: list[NonNegativeInt] = []  # the numbers of earlier models' clusters that no longer exist
    cluster_names: dict[int, str] = {}  # the user's, by cluster number

    _upgrade = model_validator(mode="before")(upgrade_model)

    @model_validator(mode="after")
    def _check(self) -> Self:
        fits = self.encoder.layout.width == len(self.space.shift)
        fits &= self.assigner.centres.shape[1] == self.space.width
        if not fits or self.means.shape != (self.assigner.clusters.max() + 1, self.space.width):
            raise ValueError("the parts of the model do not match in shape")
        if unknown := set(self.cluster_names).difference(self.numbers):
            raise ValueError(f"cluster_names: there is no cluster {min(unknown)}")
        return self

    @property
    def numbers(self) -> list[int]:
        """Each cluster's number, by its index: 0 to k-1, unless some are `gone`."""
        return cluster_numbers(len(self.means), self.gone)

    @classmethod
    def of(cls, encoder: Encoder, labelling: Labelling, cluster_names: dict[int, str] | None = None) -> Self:
        """The model that gives the rows of a run their labels again."""
        partition = labelling.partition
        return cls(
            encoder=encoder,
            space=partition.space,
            assigner=partition.assigner,
            means=labelling.means,
            gone=partition.gone or [],
            cluster_names=cluster_names or {},
        )

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a model that `save` or `GET /jobs/{id}/model` wrote."""
        return cls.from_json(Path(path).read_bytes(), str(path))

    @classmethod
    def from_json(cls, stored: bytes, what: str = "this") -> Self:
        """Anything but a sound model raises an `InputError` that calls it `what`."""
        try:
            return cls.model_validate_json(stored)
        except ValidationError as invalid:
            raise InputError(f"{what} is not a model that this version of autok can read") from invalid

    def save(self, path: str | Path) -> None:
        Path(path).write_text(self.model_dump_json(), encoding="utf-8")

    def predict(self, data: Any) -> Prediction:
        """Label the rows of `data`: anything that `as_table` takes."""
        values, usable, incomplete = self.encoder.encode(as_table(data))
        prediction = Prediction(np.full(len(usable), -1, np.int32), np.full(len(usable), np.nan))
        if len(values):
            points, labels = assign_rows(values, incomplete, self.encoder.layout, self.space, self.assigner)
            prediction.labels[usable] = numbered(labels, self.numbers)
            prediction.distances[usable] = distances_to_means(points, labels, self.means)
        return prediction
