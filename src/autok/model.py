"""The fitted model: plain, versioned data that labels new rows."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, NonNegativeInt, ValidationError, model_validator

from autok.core.assigners import Assigner
from autok.core.labelling import Labelling
from autok.core.numbering import cluster_numbers
from autok.errors import InputError
from autok.migrations import upgrade_model
from autok.numeric.arrays import FloatField
from autok.prediction.outcome import Drift, Prediction
from autok.prediction.predictor import Predictor
from autok.prediction.reference import Reference
from autok.prediction.soundness import check_parts, check_reference
from autok.preprocess.scaling import Space
from autok.tables import Encoder, as_table

_LONGEST_REASON = 200  # characters, since it may quote the file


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
    reference: Reference | None = None  # format version 1 had none

    _upgrade = model_validator(mode="before")(upgrade_model)

    @model_validator(mode="after")
    def _check(self) -> Self:
        check_parts(self.encoder, self.space, self.assigner, self.means)
        if self.reference is not None:
            check_reference(self.reference, self.encoder, len(self.means))
        if unknown := set(self.cluster_names).difference(self.numbers):
            raise ValueError(f"cluster_names: there is no cluster {min(unknown)}")
        return self

    @property
    def numbers(self) -> list[int]:
        """Each cluster's number, by its index: 0 to k-1, unless some are `gone`."""
        return cluster_numbers(len(self.means), self.gone)

    @classmethod
    def of(
        cls,
        encoder: Encoder,
        labelling: Labelling,
        reference: Reference | None = None,
        cluster_names: dict[int, str] | None = None,
    ) -> Self:
        """The model that gives the rows of a run their labels again."""
        partition = labelling.partition
        return cls(
            encoder=encoder,
            space=partition.space,
            assigner=partition.assigner,
            means=labelling.means,
            gone=partition.gone or [],
            cluster_names=cluster_names or {},
            reference=reference,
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
            first = invalid.errors(include_input=False)[0]
            where = ".".join(map(str, first["loc"]))
            reason = f"{where}{': ' * bool(where)}{first['msg'].removeprefix('Value error, ')}"
            message = f"{what} is not a model that this version of autok can read: {reason[:_LONGEST_REASON]}"
            raise InputError(message) from invalid

    def save(self, path: str | Path) -> None:
        Path(path).write_text(self.model_dump_json(), encoding="utf-8")

    def predict(self, data: Any) -> Prediction:
        """Label the rows of `data`: anything that `as_table` takes. Drift raises a `PredictionWarning`."""
        return self.predictor.predict(as_table(data)).warn()

    def drift(self, data: Any) -> Drift:
        """How the rows of `data` differ from the training rows."""
        return self.predictor.predict(as_table(data)).drift

    def to_sql(self, table: str, dialect: str = "duckdb") -> str:
        """One SELECT of the columns of `table` and each row's `cluster`, as `predict` would give it."""
        from autok.sql import labelling_select  # sqlglot is slow to import

        return labelling_select(self.encoder, self.space, self.assigner, self.numbers, table, dialect)

    @cached_property
    def predictor(self) -> Predictor:
        """It raises no warning, for callers that pass on the notes themselves."""
        return Predictor(self.encoder, self.space, self.assigner, self.means, self.numbers, self.reference)

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        copy = super().model_copy(update=update, deep=deep)
        vars(copy).pop("predictor", None)  # it was made of the former fields
        return copy
