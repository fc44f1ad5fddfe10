"""The job spec: the JSON body, the query string, the command line's flags and the estimator's parameters."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeVar, get_args

from pydantic import Field, ValidationError, field_validator, model_validator

from autok.errors import InputError
from autok.read_options import ReadOptions
from autok.registry import METHOD_FIELDS, METHODS, MOST_CLUSTERS

if TYPE_CHECKING:
    MethodName = str
else:
    MethodName = Literal[tuple(METHODS)]

Objective = Literal["cs", "silhouette", "calinski_harabasz", "davies_bouldin", "elbow", "bic"]
Scale = Literal["auto", "none", "standard", "robust", "minmax"]
StatedRole = Literal["number", "category", "ordered", "id", "date", "text"]
ClusterCount = Annotated[int, Field(ge=1, le=MOST_CLUSTERS)]
Value = TypeVar("Value")
Probability = Annotated[float, Field(ge=0, le=1)]

_MOST_CENTRES = 750_000  # in a population; a search gives each at most 129 genes


def _optional(description: str, **bounds: Any) -> Any:
    return Field(default=None, description=description, **bounds)


def _role_pairs(text: str) -> list[tuple[str, Any]]:
    """From `plan=category,zip=id`, with `=` or `:`, or from a JSON object. A name may hold any of these."""
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(text), dict):
            return list(parsed.items())
    *parts, rest = re.split(r"[=:] ?(\w+)(?:,|$)", text)
    if rest or not parts:
        raise InputError(f"roles: write column=role, as in plan=category, not {rest[:60]!r}", field="roles")
    return list(zip(parts[::2], parts[1::2], strict=True))


class Options(ReadOptions):
    """The fields that a job and a comparison share."""

    objective: Objective | None = _optional("The score that the search optimises. Default: by method.")
    k: ClusterCount | None = _optional("Fix the number of clusters.")
    k_min: ClusterCount | None = _optional(
        "The fewest clusters to consider. Default: 1 for auto, hdbscan and latent_class, else 2."
    )
    k_max: ClusterCount | None = _optional(
        "The most clusters to consider. Default: 20 to 50, by method; 1,000 for embeddings and text."
    )
    scale: Scale = Field(default="auto", description="How columns are put on one footing.")
    metric: Literal["euclidean", "cosine"] = Field(
        default="euclidean",
        description="Cosine compares rows by angle. auto and leiden do so for embeddings unasked.",
    )
    columns: list[str | int] | None = _optional("Cluster on these: names, or positions from 0.", min_length=1)
    exclude: list[str | int] | None = _optional("Leave these columns out: names, or positions from 0.")
    roles: dict[str, StatedRole] | None = _optional("How to read columns, by name or position from 0.")
    missing_codes: bool | None = _optional("Read the likes of -999 and 1e20 as missing. Default: true.")
    weight: str | int | None = _optional("A column that says how much each row counts.")
    min_cluster_size: int | None = _optional(
        "The fewest rows in a cluster. Default: grows with the rows.", ge=1
    )
    time_limit: float | None = _optional("Seconds to search; the best so far is then returned.", gt=0)
    seed: int = Field(default=0, ge=0, lt=2**32, description="The same data and spec give the same result.")
    webhook_url: str | None = _optional("Where a service announces that the job has ended.", max_length=2000)

    max_evaluations: int | None = _optional(
        "Spend exactly this many FEs. Default: until a stall.", ge=1, le=10**12
    )
    population: int | None = _optional("Candidates in a generation. Default: by method.", ge=4, le=10_000)
    refine: bool | None = _optional("Move centres by k-means steps before scoring. Default: true.")
    target_cs: float | None = _optional("Stop once CS is this low (and K is target_k, if set).", ge=0)
    target_k: ClusterCount | None = _optional("Stop once K is this (and CS reaches target_cs, if set).")
    differential_weight: float | None = _optional("de: the factor F. Default: 0.8.", gt=0, le=2)
    crossover_rate: Probability | None = _optional("de: Cr, 0.9. acde: the first Cr, 1. gcuk: 0.8.")
    final_crossover_rate: Probability | None = _optional("acde: Cr at the end of the budget. Default: 0.5.")
    mutation_rate: Probability | None = _optional("gcuk: the chance for each coordinate. Default: 0.001.")
    p_ini: Probability | None = _optional("dcpso: the chance that a bit starts set. Default: 0.75.")
    inertia_weight: Probability | None = _optional("dcpso: the share of velocity kept. Default: 0.72.")
    acceleration: float | None = _optional("dcpso: the pull of each best. Default: 1.49.", ge=0, le=10)
    swarm_iterations: int | None = _optional("dcpso: iterations for each pool. Default: 50.", ge=1, le=10**6)
    batch_size: int | None = _optional("minibatch_kmeans: rows in a step.", ge=1, le=10**7)
    n_neighbors: int | None = _optional(
        "spectral, hdbscan, leiden: the size of a neighbourhood.", ge=2, le=200
    )

    @field_validator("k", "k_min", "k_max", "target_k", "min_cluster_size", "weight", mode="before")
    @classmethod
    def _refuse_true_for_one(cls, value: Any) -> Any:
        if isinstance(value, bool):
            raise ValueError("true and false are not numbers")
        return value

    @field_validator("roles", mode="before")
    @classmethod
    def _read_roles(cls, roles: Any) -> Any:
        """A command line or a query string gives text, once or several times."""
        parts = [roles] if isinstance(roles, str) else roles
        if isinstance(roles, Mapping):
            pairs = list(roles.items())
        elif isinstance(parts, list) and all(isinstance(part, str) for part in parts):
            pairs = [pair for part in parts for pair in _role_pairs(part)]
        else:
            return roles
        read: dict[str, Any] = {}
        for column, role in pairs:
            name = str(column)
            if role not in (choices := get_args(StatedRole)):
                message = (
                    f"roles: {name[:60]!r} cannot be {str(role)[:60]!r}. The roles are {', '.join(choices)}"
                )
                raise InputError(message, field="roles", column=name)
            if read.setdefault(name, role) != role:
                raise InputError(f"roles: {name[:60]!r} is given two roles", field="roles", column=name)
        return read

    def stated_or(self, field: str, default: Value) -> Value:
        """A field's value, or `default` where it was left out. Unlike `or`, this keeps a stated 0."""
        stated: Value | None = getattr(self, field)
        return default if stated is None else stated

    @property
    def weighs_categories(self) -> bool:
        """Whether categories are clustered beside numbers when `columns` is not given."""
        return False

    @property
    def has_target(self) -> bool:
        return self.target_cs is not None or self.target_k is not None

    def meets_targets(self, k: int, cs: float | None) -> bool:
        """Whether a partition with this K and CS meets each target that is set."""
        low_enough = self.target_cs is None or (cs is not None and cs <= self.target_cs)
        return low_enough and self.target_k in (None, k)

    @classmethod
    def parse(cls, fields: Mapping[str, Any]) -> Self:
        """Validate `fields`, raising an `InputError` that names the first one at fault."""
        try:
            return cls.model_validate(fields)
        except ValidationError as invalid:
            problem = invalid.errors()[0]
            if isinstance(cause := problem.get("ctx", {}).get("error"), InputError):
                raise cause from None
            field = str(problem["loc"][0]) if problem["loc"] else None
            reason = "there is no such field" if problem["type"] == "extra_forbidden" else problem["msg"]
            raise InputError(f"{field or 'spec'}: {reason}", field=field) from None


class Spec(Options):
    """What to cluster on and how. Every field is optional."""

    method: MethodName = Field(default="auto", description="The clustering method.")
    previous: str | None = _optional(
        "The model to follow, whose clusters keep their numbers: a model's name or a job's id. "
        "On the command line, a model's file.",
        min_length=1,
        max_length=4096,
    )
    source: str | None = _optional(
        "The URL of a Parquet or CSV file, or of a folder of them, to read in place of an upload.",
        max_length=2000,
    )
    destination: str | None = _optional(
        "With a source: the URL of a new or empty folder for the labelled rows, as Parquet.", max_length=2000
    )
    name: str | None = _optional(
        "A label for the run, shown in lists and on its report.", max_length=200, coerce_numbers_to_str=True
    )
    stop_at_target: bool | None = _optional("False only records the FE that met the targets. Default: true.")

    @property
    def k_range(self) -> tuple[int, int]:
        """The fewest and the most clusters allowed. A default bound gives way to a stated one."""
        if self.k is not None:
            return self.k, self.k
        low, high = METHODS[self.method].k_range
        return self.k_min or min(low, self.k_max or low), self.k_max or max(high, self.k_min or high)

    @property
    def weighs_categories(self) -> bool:
        return METHODS[self.method].weighs_categories and self.metric != "cosine"

    @property
    def chosen_objective(self) -> str | None:
        return self.objective or next(iter(METHODS[self.method].objectives), None)

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        if self.k_min and self.k_max and self.k_min > self.k_max:
            raise InputError(f"k_min ({self.k_min}) is over k_max ({self.k_max})", field="k_min")
        if self.k and not (self.k_min or 1) <= self.k <= (self.k_max or self.k):
            raise InputError(f"k ({self.k}) is outside k_min to k_max", field="k")
        low, high = self.k_range
        if self.target_k and not low <= self.target_k <= high:
            message = f"target_k ({self.target_k}) cannot be reached: K runs from {low} to {high}"
            raise InputError(message, field="target_k")
        return self

    @model_validator(mode="after")
    def _refuse_a_population_too_large_to_hold(self) -> Self:
        if self.population and self.population > (most := _MOST_CENTRES // self.k_range[1]):
            message = f"population: with up to {self.k_range[1]} clusters, the most allowed is {most:,}"
            raise InputError(message, field="population")
        return self

    @model_validator(mode="after")
    def _refuse_what_the_method_ignores(self) -> Self:
        method = METHODS[self.method]
        for field in sorted(METHOD_FIELDS.difference(method.fields)):
            if getattr(self, field) is not None:
                raise InputError(f"{field} does not apply to the method {self.method}", field=field)
        if self.objective and self.objective not in method.objectives:
            choices = ", ".join(method.objectives) or "no objective"
            raise InputError(f"objective: the method {self.method} takes {choices}", field="objective")
        return self
