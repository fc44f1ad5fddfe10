"""What a comparison returns."""

from pydantic import BaseModel, Field

from autok.monitor import StoppedBy
from autok.notes import Note


class Run(BaseModel):
    """One method with one seed."""

    method: str
    seed: int
    k: int
    cs: float | None = Field(description="In the space that `scale` and `metric` ask for; null when k is 1.")
    cs_estimated: bool = False
    noise_rows: int = Field(default=0, description="Rows that the method left out of every cluster.")
    seconds: float
    fe_count: int
    stopped_by: StoppedBy
    reached_target: bool | None = Field(default=None, description="Null when no target was set.")
    fe_to_target: int | None = Field(default=None, description="The first FE that met the targets.")


class Spread(BaseModel):
    """A figure over several runs."""

    mean: float
    std: float = Field(description="The sample standard deviation; 0 for a single run.")
    n: int = Field(description="The runs that gave this figure.")


class MethodSummary(BaseModel):
    """One method over all its runs."""

    method: str
    runs: int
    k: Spread
    cs: Spread | None = Field(description="Over the runs that found two clusters or more.")
    seconds: Spread
    fe_count: Spread
    fe_to_target: Spread | None = Field(
        description="Over the runs that met the targets; evolutionary methods only."
    )
    target_share: float | None = Field(description="The share of runs that met the targets, if any were set.")


class TTest(BaseModel):
    """Student's unpaired t-test on CS between the two methods of lowest mean CS."""

    best: str
    second: str
    difference: float = Field(description="The second's mean CS less the best's.")
    standard_error: float
    interval: tuple[float, float] = Field(description="The 95% confidence interval of the difference.")
    degrees_of_freedom: int
    t: float | None = Field(description="Null when the means differ and neither method varies.")
    p: float = Field(description="Two-tailed.")
    significant: bool = Field(description="Whether p is under 0.05.")


class Comparison(BaseModel):
    """Methods compared by CS; lower is better."""

    best: str | None = Field(description="The method of lowest mean CS.")
    explanation: str
    methods: list[MethodSummary] = Field(description="From the lowest mean CS to the highest.")
    t_test: TTest | None = Field(description="Null unless two methods have a CS from two runs each.")
    target_cs: float | None
    target_k: int | None
    notes: list[Note]
    runs: list[Run] = Field(repr=False)
    version: str
