"""Run a method on the evaluator until a stopping rule ends it: budget, stall, target, time or callback."""

import math
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from autok.core.labelling import label_rows
from autok.core.problem import Partition, Problem
from autok.indices.cs import estimate_cs
from autok.methods.common.sample import draw_unweighted_rows
from autok.methods.common.sizes import evolutionary_floor, hold_size_by_centres
from autok.methods.evolution.kernel.encoding import new_encoding
from autok.methods.evolution.kernel.evaluator import UNFIT, new_evaluator
from autok.methods.evolution.kernel.objectives import score_of
from autok.methods.evolution.kernel.rows import lay_out
from autok.methods.evolution.population import Population, new_population
from autok.monitor import Progress, StoppedBy
from autok.notes import Note
from autok.result import Improvement

_ROWS, _SILHOUETTE_ROWS = 2000, 1000  # their distances are kept, and every silhouette reads them all
_FEWEST_SAMPLED = 10  # fewer rows than this say little about a cluster's spread
_DEFAULT_BUDGET = 100_000  # FEs; a bound for runs that never stall
_PATIENCE, _REFINED_PATIENCE = 20_000, 5000  # FEs with no new best that make a stall
_PATIENT_GENERATIONS = 20  # a large population waits at least this long before it calls a stall
_STRIDE_SECONDS, _LONGEST_STRIDE = 0.02, 2048  # how long compiled code runs between looks at the clock
_ROUNDING = 1e-5  # of a float32 score
_ENDINGS = {
    "budget": "its budget was spent",
    "stall": "it stopped improving",
    "target": "it met the target",
    "time_limit": "its time ran out",
    "callback": "it was asked to stop",
}


class Search:
    """One run. A method supplies a population, and a kernel that advances it until the evaluator pauses."""

    def __init__(self, problem: Problem) -> None:
        self.problem, spec, k_range = problem, problem.spec, problem.k_range
        self.objective = spec.objective or "cs"
        self.refine = spec.stated_or("refine", True)
        self.budget = spec.stated_or("max_evaluations", _DEFAULT_BUDGET)
        self.generator = np.random.default_rng(spec.seed)
        rows = draw_unweighted_rows(problem, _SILHOUETTE_ROWS if self.objective == "silhouette" else _ROWS)
        self._varying = problem.varying[problem.features.layout.columns]  # a constant needs no genes
        points = problem.points(rows).compress(self._varying, axis=1)
        self.layout = layout = lay_out(points, problem.keys[rows])
        self._least = least = evolutionary_floor(problem)
        in_sample = max(math.ceil(least * len(rows) / problem.n_rows), min(least, _FEWEST_SAMPLED))
        encoding = new_encoding(layout.points, k_range, min(in_sample, len(rows) // k_range[0]))
        self.evaluator = new_evaluator(layout.rows, encoding, self.objective, self.refine, self.generator)
        self._history: list[Improvement] = []
        self._fe_to_target: int | None = None
        self._fraction = 0.0

    def populate(self, default_size: int, on_rows: bool = False) -> Population:
        """Random genes. Refined centres start on rows, since k-means cannot move one that wins none."""
        size = self.problem.spec.stated_or("population", default_size)
        return new_population(self.evaluator, size, on_rows or self.refine, self.generator)

    def run(self, advance: Callable[..., None], population: Population, *own: Any) -> Partition:
        """Call `advance(evaluator, population, *own)` to the end. Pauses never change its course."""
        spec, tally, monitor = self.problem.spec, self.evaluator.tally, self.problem.monitor
        usual = _REFINED_PATIENCE if self.refine else _PATIENCE
        patience = spec.max_evaluations or max(usual, _PATIENT_GENERATIONS * len(population.genes))
        count, end, stride = 0, self.budget, 1
        while count < end:
            tally["pause_at"] = min(count + stride, end)
            before, start = count, time.perf_counter()
            advance(self.evaluator, population, *own)
            count = int(tally["count"])
            pace = (count - before) / max(time.perf_counter() - start, 1e-9)
            stride = max(1, min(int(pace * _STRIDE_SECONDS), _LONGEST_STRIDE))
            if tally["best_at"] == count:
                end = min(self.budget, count + patience)
                self._note_new_best()
            if self._fe_to_target and spec.stated_or("stop_at_target", True):
                return self._partition("target")
            if count < end and monitor.should_stop(self._progress(count, end)):
                break
        return self._partition(monitor.interrupted_by or ("budget" if count == self.budget else "stall"))

    def _progress(self, count: int, end: int) -> Progress:
        self._fraction = max(self._fraction, count / end)
        best = self._history[-1] if self._history else None
        k, score = (best.k, best.score) if best else (None, None)
        return Progress(stage="searching", fraction=self._fraction, fe_count=count, k=k, score=score)

    def _note_new_best(self) -> None:
        tally = self.evaluator.tally
        if tally["best_loss"] < UNFIT:
            score = score_of(self.objective, float(tally["best_loss"]))
            best = Improvement(fe_count=int(tally["count"]), score=score, k=int(tally["best_k"]))
            self._history.append(best)
            if self._fe_to_target is None and self.problem.spec.has_target and self._meets_targets(best):
                self._fe_to_target = best.fe_count

    def _meets_targets(self, best: Improvement) -> bool:
        """Judged as the result would be, on every row in float64, once the search's own figures allow it."""
        problem = self.problem
        least_cs = best.score * (1 - _ROUNDING) if self.objective == "cs" else 0.0
        if not problem.spec.meets_targets(best.k, least_cs):
            return False
        labelling = label_rows(problem, self._partition("target"))
        cs = estimate_cs(labelling.points, labelling.labels)[0] if labelling.k > 1 else None
        return problem.spec.meets_targets(labelling.k, cs)

    def _partition(self, stopped_by: StoppedBy) -> Partition:
        evaluator, problem = self.evaluator, self.problem
        found = self.layout.to_space(evaluator.encoding.active_centres(evaluator.best))
        centres = np.zeros((len(found), problem.space.width))  # the space centres every column
        centres[:, self._varying] = found
        assigner, notes = hold_size_by_centres(problem, centres, self._least)
        count = int(evaluator.tally["count"])
        explanation = (
            f"{problem.spec.method} scored {count:,} candidate{'s' * (count > 1)} by {self.objective} until "
            f"{_ENDINGS[stopped_by]}, and kept the best."
        )
        return Partition(
            problem.space,
            assigner,
            explanation,
            fe_count=count,
            stopped_by=stopped_by,
            fe_to_target=self._fe_to_target,
            history=self._history,
            notes=[*self._sample_notes(), *notes],
        )

    def _sample_notes(self) -> Iterator[Note]:
        if (count := len(self.layout.points)) < np.count_nonzero(~self.problem.is_extreme):
            message = f"The search ran on a sample of {count:,} rows; every row was then labelled."
            yield Note(code="sampled", message=message)
        if (axes := self.layout.axes) is not None:
            message = f"The search placed its centres along the data's {len(axes)} principal axes."
            yield Note(code="projected", message=message)
