"""The result that every interface returns."""

from typing import Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from autok.monitor import StoppedBy
from autok.notes import Note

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


class Feature(BaseModel):
    """One of the result's `columns`: a column of numbers, or a category's level, whose mean is its share."""

    column: str = Field(examples=["income", "plan=gold"])
    category: str | None = Field(default=None, description="For a level: the name of its column.")
    level: str | None = Field(default=None, description="For a level: its text.")


class Trait(Feature):
    """A column that sets a cluster apart."""

    mean: float = Field(description="In this cluster.")
    others_mean: float = Field(description="In the other clusters together.")
    difference: float = Field(description="`mean - others_mean`, in the column's standard deviations.")


class LeadingCategory(BaseModel):
    """A cluster's commonest value in a category column."""

    column: str
    value: str
    share: float = Field(description="Of this cluster's rows that have a value there, from 0 to 1.")
    overall_share: float = Field(description="Of all clusters together.")


class TypicalRow(BaseModel):
    """The real row nearest to the middle of a cluster."""

    row: int = Field(description="Counted from 1, without the header.")
    values: dict[str, float | None] = Field(description="Null where the row has no value.")
    words: dict[str, str] = Field(default={}, description="Its text in categories and ordered answers.")


class SilhouetteAnalysis(BaseModel):
    """How the silhouettes of a cluster's rows are spread."""

    minimum: float
    lower_quartile: float
    median: float
    upper_quartile: float
    maximum: float
    negative_share: float = Field(description="The share of rows that are nearer to another cluster.")


class Rule(BaseModel):
    """A few conditions that pick out a cluster. A row with no value in a column meets no condition on it."""

    text: str = Field(examples=['income >= 70000 and plan is "gold"'])
    precision: float = Field(
        description="Of the rows that meet it, or of their weight, the share in the cluster."
    )
    recall: float = Field(description="Of the cluster's rows, or of their weight, the share that meet it.")


class ClusterProfile(BaseModel):
    """What one cluster is like. `center` and `spread` cover the result's `separating_columns`."""

    cluster: int = Field(description="Its number, as in `labels`.")
    name: str | None = Field(default=None, description="The user's name for it, carried over by `previous`.")
    description: str = Field(
        description="Unique in the result.", examples=["income about 86,000 (high), plan gold (92%)"]
    )
    size: int
    share: float = Field(description="Of the clustered rows, or of their weight, from 0 to 1.")
    center: dict[str, float | None] = Field(description="Means of the stated values; null if there are none.")
    spread: dict[str, float | None] = Field(description="Their standard deviations, in the data's units.")
    keywords: list[str] = Field(default=[], description="For text: the words that set it apart, best first.")
    typical_texts: list[str] = Field(default=[], description="For text: a few from near its middle.")
    rule: Rule | None = Field(default=None, description="Null for one cluster, embeddings and text.")
    traits: list[Trait] = Field(description="The columns that most set it apart, strongest first.")
    categories: list[LeadingCategory] = Field(description="The most over-represented first.")
    typical_row: TypicalRow
    silhouette: float | None = Field(description="The mean over its rows.")
    silhouette_analysis: SilhouetteAnalysis | None
    stability: float | None = Field(description="From 0 to 1: how well it recurs in resampled data (auto).")


class SeparatingColumn(Feature):
    """How much one column tells the clusters apart."""

    separation: float = Field(description="The share of its variance that lies between clusters, 0 to 1.")
    mean: float = Field(description="Over all clusters.")
    spread: float = Field(description="The standard deviation over all clusters.")
    scale: list[str] | None = Field(default=None, description="An ordered answer's words, from value 1 up.")
    circular: bool = Field(default=False, description="Whether it is a longitude, whose ends meet.")


class Outlier(BaseModel):
    """A row that lies far outside its cluster."""

    row: int = Field(description="Counted from 1, without the header.")
    cluster: int = Field(description="Its label; -1 for noise.")
    score: float = Field(description="Its distance as a multiple of the farthest that is ordinary; over 1.")
    column: str = Field(description="The column in which it is most unusual.")
    value: float = Field(description="Its value there.")
    expected: float = Field(description="The typical row's value there, or else the cluster's median.")


class Outliers(BaseModel):
    """The rows that lie far outside their clusters. They keep their labels."""

    count: int
    rows: list[Outlier] = Field(description="The farthest first; at most 100.")


class Move(BaseModel):
    """The rows to which the previous model gives one cluster, and this run another. -1 is no cluster."""

    previous: int
    cluster: int
    rows: int


class Changes(BaseModel):
    """How this run's labels differ from those that the previous model gives the same rows."""

    kept_share: float = Field(description="The share of rows with the same number in both, from 0 to 1.")
    moves: list[Move] = Field(description="Every pair that has rows, those that stayed too; largest first.")
    new: list[int] = Field(description="The clusters that the previous model did not have.")
    gone: list[int] = Field(description="Its clusters that no longer exist. No later one gets their numbers.")


class Result(BaseModel):
    """A clustering, with the evidence for it.

    `sizes`, `centers` and `clusters` have k entries each, by rising cluster number. The numbers are 0 to k-1,
    unless a run with `previous` found a cluster gone: entry i is always that of `clusters[i].cluster`.
    """

    name: str | None = Field(default=None, description="The spec's label for the run.")
    k: int = Field(description="The number of clusters.")
    structure: Structure = Field(description="How clearly the rows fall into clusters.")
    searched: bool = Field(
        default=True,
        description="False if only one cluster was possible, as with `k: 1`, so that none were looked for.",
    )
    explanation: str = Field(description="What was chosen and why.")
    sizes: list[int] = Field(description="Rows in each cluster.")
    columns: list[str] = Field(
        description="The columns that were clustered; a category has one for each level."
    )
    source_columns: list[str] = Field(default=[], description="The same, with each category named once.")
    centers: list[list[float | None]] = Field(
        description="Means in the data's units, ordered as `columns`; null where a cluster has no value."
    )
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
    separating_columns: list[SeparatingColumn] = Field(description="The strongest first; at most 50.")
    outliers: Outliers
    changes: Changes | None = Field(default=None, description="With `previous`: who moved where.")
    alternatives: list[Alternative]
    scores: list[KScore] = Field(description="The score of each K that was tried.")
    history: list[Improvement] = Field(description="The convergence of an evolutionary search.")
    labels: list[int] | None = Field(
        default=None,
        repr=False,
        description="Each input row's cluster number, or -1 for noise and unusable rows. "
        "Without `previous`, the numbers are 0 to k-1 by falling size.",
    )

    @model_validator(mode="after")
    def _read_version_1(self) -> Self:
        """A stored result of format version 1 says only in its explanation that there was no search."""
        if "searched" not in self.model_fields_set:
            self.searched = not self.explanation.endswith(("allows no more.", "different rows to divide."))
        return self
