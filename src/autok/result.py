"""The result that every interface returns."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from autok.notes import Note
from autok.watch import StoppedBy

Structure = Literal["strong", "moderate", "weak", "none"]


class KScore(BaseModel):
    """How the best partition with `k` clusters scored."""

    k: int
    score: float | None = Field(description="In the result's `objective`; for auto, the judge's estimate.")
    inertia: float | None = Field(default=None, description="Summed squared distance to the cluster means.")


class Improvement(BaseModel):
    """A moment at which an evolutionary search found a better candidate."""

    fe_count: int
    score: float
    k: int


class Alternative(BaseModel):
    """Another reasonable reading of the data."""

    k: int
    score: float
    description: str
    spec: dict[str, Any] = Field(description="Send this spec with the same data to get it.")


class ClusterProfile(BaseModel):
    """What one cluster is like."""

    cluster: int
    size: int
    silhouette: float | None = Field(description="The mean over its rows.")
    stability: float | None = Field(description="From 0 to 1: how well it recurs in resampled data (auto).")


class Result(BaseModel):
    """A clustering, with the evidence for it."""

    k: int = Field(description="The number of clusters; 1 means that no structure was found.")
    structure: Structure = Field(description="How clearly the rows fall into clusters.")
    explanation: str = Field(description="What was chosen and why.")
    sizes: list[int] = Field(description="Rows in each cluster.")
    columns: list[str] = Field(description="The columns that were clustered.")
    centers: list[list[float]] = Field(description="Cluster means in the data's units, ordered as `columns`.")
    cs: float | None = Field(description="The CS measure in the clustered space; lower is better.")
    cs_estimated: bool = Field(description="Whether `cs` came from a sample.")
    silhouette: float | None = Field(description="The mean silhouette; of a sample on large data.")
    fe_count: int = Field(description="Candidates scored.")
    fe_to_target: int | None = Field(default=None, description="The first FE that met the spec's targets.")
    method: str
    objective: str | None
    stopped_by: StoppedBy
    seconds: float
    version: str
    notes: list[Note] = Field(description="Every decision taken for the user.")
    clusters: list[ClusterProfile]
    alternatives: list[Alternative]
    scores: list[KScore] = Field(description="The score of each K that was tried.")
    history: list[Improvement] = Field(description="The convergence of an evolutionary search.")
    labels: list[int] | None = Field(
        default=None,
        repr=False,
        description="One for each input row: 0 to k-1 by falling size, or -1 for noise and unusable rows.",
    )
