"""What gives a point its cluster. Training rows and new rows are labelled by the same object."""

from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, Field
from scipy.spatial.distance import cdist

from autok.arrays import FloatField, Floats, IntField, Ints
from autok.parallel import map_blocks


class Prototypes(BaseModel, frozen=True):
    """A point joins the cluster of its nearest prototype: a centre, or a row that traces a shape."""

    kind: Literal["prototypes"] = "prototypes"
    points: FloatField
    clusters: IntField  # one for each prototype; -1 is noise

    def assign(self, points: Floats) -> Ints:
        def nearest(rows: slice) -> Ints:
            return self.clusters[cdist(points[rows], self.points, "sqeuclidean").argmin(axis=1)]

        return np.concatenate(map_blocks(nearest, len(points), len(self.points)))


class Gaussians(BaseModel, frozen=True):
    """A point joins the cluster of the component that maximises `offset - |(x - mean) @ whitener|² / 2`."""

    kind: Literal["gaussians"] = "gaussians"
    means: FloatField
    whiteners: FloatField  # components x columns x columns
    offsets: FloatField  # log weight plus log determinant of the whitener
    clusters: IntField  # one for each component

    def assign(self, points: Floats) -> Ints:
        def likeliest(rows: slice) -> Ints:
            gaps = [
                (((points[rows] - m) @ w) ** 2).sum(axis=1)
                for m, w in zip(self.means, self.whiteners, strict=True)
            ]
            return self.clusters[(self.offsets[:, None] - np.array(gaps) / 2).argmax(axis=0)]

        return np.concatenate(map_blocks(likeliest, *points.shape))


Assigner = Annotated[Prototypes | Gaussians, Field(discriminator="kind")]
