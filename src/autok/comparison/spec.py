"""What a comparison asks for, and the job spec of each of its runs."""

from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from autok.errors import InputError
from autok.registry import METHOD_FIELDS, METHODS
from autok.spec import MethodName, Options, Spec

MAX_RUNS = 1000
_TARGETS = ("target_cs", "target_k")


class ComparisonSpec(Options):
    """Methods times seeds. Each other field goes to the methods that use it."""

    methods: list[MethodName] = Field(
        default=["tlbo", "acde", "de", "gcuk", "dcpso", "average_link"],
        min_length=1,
        description="The methods to compare.",
    )
    runs: int = Field(
        default=10, ge=1, le=MAX_RUNS, description="Runs of each method, with seeds from `seed` up."
    )

    @property
    def total_runs(self) -> int:
        return len(self.methods) * self.runs

    @property
    def weighs_categories(self) -> bool:
        """Only if every method does, since all of them get the same columns."""
        return all(self.run_spec(turn).weighs_categories for turn in range(len(self.methods)))

    def run_spec(self, index: int) -> Spec:
        """The spec of one run. The methods take turns, so that they advance together."""
        repeat, turn = divmod(index, len(self.methods))
        name = self.methods[turn]
        fields = {field: value for field, value in self._stated().items() if self._uses(name, field)}
        if "stop_at_target" in METHODS[name].fields and self.has_target:
            fields["stop_at_target"] = False
        if name == "average_link" and self.target_k:
            fields.setdefault("k", self.target_k)
        return Spec.parse(fields | {"method": name, "seed": (self.seed + repeat) % 2**32})

    def _stated(self) -> dict[str, Any]:
        return self.model_dump(exclude={"methods", "runs"}, exclude_defaults=True)

    def _uses(self, name: str, field: str) -> bool:
        if field == "objective":
            return self.objective in METHODS[name].objectives
        return field not in METHOD_FIELDS or field in METHODS[name].fields

    @field_validator("methods", mode="before")
    @classmethod
    def _split_at_commas(cls, methods: Any) -> Any:
        """A command line or a query string gives `tlbo,acde`."""
        parts = [methods] if isinstance(methods, str) else methods
        if isinstance(parts, list | tuple) and all(isinstance(part, str) for part in parts):
            return [name.strip() for part in parts for name in part.split(",")]
        return methods

    @model_validator(mode="after")
    def _refuse_what_cannot_run(self) -> Self:
        if len(set(self.methods)) < len(self.methods):
            raise InputError("methods: name each method once", field="methods")
        if self.total_runs > MAX_RUNS:
            message = f"runs: methods times runs is {self.total_runs}, and the most allowed is {MAX_RUNS}"
            raise InputError(message, field="runs")
        for field in self._stated():
            if field not in _TARGETS and not any(self._uses(name, field) for name in self.methods):
                raise InputError(f"{field} does not apply to any of {', '.join(self.methods)}", field=field)
        for turn in range(len(self.methods)):
            self.run_spec(turn)
        return self
