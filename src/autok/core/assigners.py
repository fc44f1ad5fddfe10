"""What gives a point its cluster. Training rows and new rows are labelled by the same object.

A row's label never depends on the rows beside it, and a tie goes to the lowest index. Each assigner has
components: their `centres` and their `clusters`.
"""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from autok.errors import InputError
from autok.numeric.arrays import FloatField, Floats, IntField, Ints
from autok.numeric.nearest.gaussians import likeliest
from autok.numeric.nearest.prototypes import PrototypeSearch
from autok.numeric.nearest.stated import Marginals
from autok.preprocess.scaling import Space


class Prototypes(BaseModel, frozen=True):
    """A point joins the cluster of its nearest prototype: a centre, or one of its rows."""

    kind: Literal["prototypes"] = "prototypes"
    points: FloatField
    clusters: IntField  # one for each prototype; -1 is noise
    reach: float | None = Field(default=None, ge=0)  # a point farther than this from them all is noise

    @classmethod
    def of_centres(cls, centres: Floats) -> Self:
        return cls(points=centres, clusters=np.arange(len(centres)))

    def assign(self, points: Floats) -> Ints:
        _check_width(points, self.points)
        limit = np.inf if self.reach is None else self.reach * self.reach
        return PrototypeSearch(self.points, self.clusters, limit).label(points)

    @property
    def centres(self) -> Floats:
        return self.points

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_parts(self.clusters, points=(self.points, 2))
        return self


class Gaussians(BaseModel, frozen=True):
    """A point joins the cluster of the component that maximises `offset - |(x - mean) @ whitener|² / 2`."""

    kind: Literal["gaussians"] = "gaussians"
    means: FloatField
    whiteners: FloatField  # components x columns x columns; upper triangular or diagonal ones are fastest
    offsets: FloatField  # log weight plus log determinant of the whitener
    clusters: IntField  # one for each component

    @classmethod
    def of_components(cls, means: Floats, whiteners: Floats, offsets: Floats) -> Self:
        return cls(means=means, whiteners=whiteners, offsets=offsets, clusters=np.arange(len(means)))

    def assign(self, points: Floats) -> Ints:
        _check_width(points, self.means)
        return self.clusters[likeliest(points, self.means, self.whiteners, self.offsets)]

    @property
    def centres(self) -> Floats:
        return self.means

    @model_validator(mode="after")
    def _check(self) -> Self:
        parts = {"means": (self.means, 2), "whiteners": (self.whiteners, 3), "offsets": (self.offsets, 1)}
        _check_parts(self.clusters, **parts)
        if self.whiteners.shape[1] != self.means.shape[1]:
            raise ValueError("whiteners must have a row for each column of means")
        return self


class LatentClasses(BaseModel, frozen=True):
    """A row joins the class with the highest prior plus `a x² + b x + c` over its stated cells x.

    The cells are those of the space before its projection.
    """

    kind: Literal["latent_classes"] = "latent_classes"
    centres: FloatField
    priors: FloatField
    terms: FloatField  # classes x (a, b, c) x cells
    clusters: IntField  # one for each class

    def marginals(self, space: Space) -> Marginals:
        if self.terms.shape[1:] != (3, len(space.shift)):
            raise InputError("the model's classes do not match its columns")
        return Marginals(self.priors, *self.terms.transpose(1, 2, 0).copy())

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_parts(self.clusters, centres=(self.centres, 2), priors=(self.priors, 1), terms=(self.terms, 3))
        return self


Geometric = Prototypes | Gaussians  # those that go by a point alone
Assigner = Annotated[Prototypes | Gaussians | LatentClasses, Field(discriminator="kind")]


def _check_parts(clusters: Ints, **parts: tuple[Floats, int]) -> None:
    """Kernels check no bounds, so a model from a file must be sound before it reaches them."""
    if clusters.ndim != 1 or not len(clusters) or clusters.min() < -1:
        raise ValueError("clusters must list one or more numbers, none below -1")
    for name, (part, dimensions) in parts.items():
        if part.ndim != dimensions or len(part) != len(clusters) or not part.size:
            raise ValueError(f"{name} must have {dimensions} dimensions and an entry for each of clusters")
        if not np.isfinite(part).all():
            raise ValueError(f"{name} must be finite")


def _check_width(points: Floats, fitted: Floats) -> None:
    if points.shape[1:] != fitted.shape[1:]:
        raise InputError(f"the model was fitted on {fitted.shape[1]} columns, not on rows like these")
