"""Sum up a comparison's runs."""

import math
from collections.abc import Iterable, Sequence
from statistics import fmean, stdev

from autok.comparison.outcome import Comparison, MethodSummary, Run, Spread, TTest
from autok.comparison.spec import ComparisonSpec
from autok.notes import Note
from autok.version import __version__

_SIGNIFICANCE = 0.05  # the customary level, which matches the 95% interval
_ROUNDING = 1e-12  # figures this close are one figure, summed in different orders


def summarize(spec: ComparisonSpec, runs: Sequence[Run]) -> Comparison:
    """Rank the methods by mean CS and test the best two. The order of `runs` does not matter."""
    runs = sorted(runs, key=lambda run: (spec.methods.index(run.method), run.seed))
    by_method = {name: [run for run in runs if run.method == name] for name in spec.methods}
    methods = [_sum_up(name, own) for name, own in by_method.items() if own]
    methods.sort(key=lambda method: float(f"{method.cs.mean:.12g}") if method.cs else math.inf)
    best = methods[0].method if methods and methods[0].cs else None
    test = _t_test(*methods[:2]) if len(methods) > 1 else None
    return Comparison(
        best=best,
        explanation=_explain(best, test),
        methods=methods,
        t_test=test,
        target_cs=spec.target_cs,
        target_k=spec.target_k,
        notes=_caveats(runs),
        runs=runs,
        version=__version__,
    )


def spread(figures: Iterable[float | None]) -> Spread | None:
    """The mean and standard deviation of the figures that exist."""
    values = [figure for figure in figures if figure is not None]
    if not values:
        return None
    constant = math.isclose(min(values), max(values), rel_tol=_ROUNDING)
    return Spread(mean=fmean(values), std=0.0 if constant else stdev(values), n=len(values))


def _sum_up(name: str, runs: list[Run]) -> MethodSummary:
    figures = ("k", "cs", "seconds", "fe_count", "fe_to_target")
    spreads = {figure: spread(getattr(run, figure) for run in runs) for figure in figures}
    reached = spread(run.reached_target for run in runs)
    share = reached.mean if reached else None
    return MethodSummary.model_validate({"method": name, "runs": len(runs), "target_share": share, **spreads})


def _t_test(best: MethodSummary, second: MethodSummary) -> TTest | None:
    from scipy.special import stdtr, stdtrit  # slow to import, and the API loads this module

    low, high = best.cs, second.cs
    if low is None or high is None or min(low.n, high.n) < 2:
        return None
    freedom = low.n + high.n - 2
    pooled = ((low.n - 1) * low.std**2 + (high.n - 1) * high.std**2) / freedom
    error = math.sqrt(pooled * (1 / low.n + 1 / high.n))
    difference = 0.0 if math.isclose(low.mean, high.mean, rel_tol=_ROUNDING) else high.mean - low.mean
    t = difference / error if error else None if difference else 0.0
    p = 0.0 if t is None else 2 * float(stdtr(freedom, -abs(t)))
    margin = error * float(stdtrit(freedom, 1 - _SIGNIFICANCE / 2))
    return TTest(
        best=best.method,
        second=second.method,
        difference=difference,
        standard_error=error,
        interval=(difference - margin, difference + margin),
        degrees_of_freedom=freedom,
        t=t,
        p=p,
        significant=p < _SIGNIFICANCE,
    )


def _explain(best: str | None, test: TTest | None) -> str:
    if best is None:
        return "No method found more than one cluster, so there is no CS to compare."
    if test is None:
        return f"{best} has the lowest mean CS. A t-test needs two methods with a CS from two runs each."
    if not test.difference:
        return f"{best} and {test.second} tie for the lowest mean CS."
    if test.t is None:
        return f"{best} has the lowest mean CS. Neither it nor {test.second}, the next best, varies."
    verdict = "is significant" if test.significant else "could be chance"
    return f"{best} has the lowest mean CS, and its lead over {test.second} {verdict} (p = {test.p:.2g})."


def _caveats(runs: Sequence[Run]) -> list[Note]:
    caveats = {
        "cs_undefined": (lambda run: run.cs is None, "found one cluster in some runs, which have no CS"),
        "cs_estimated": (lambda run: run.cs_estimated, "CS was estimated from a sample"),
        "noise_left_out": (
            lambda run: run.noise_rows,
            "CS leaves out the rows called noise, which flatters it",
        ),
        "time_limit_reached": (
            lambda run: run.stopped_by == "time_limit",
            "some runs ended at the time limit",
        ),
    }
    notes = []
    for code, (applies, message) in caveats.items():
        if names := dict.fromkeys(run.method for run in filter(applies, runs)):
            notes.append(Note(code=code, message=f"{', '.join(names)}: {message}."))
    return notes
