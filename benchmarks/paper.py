"""Run the AUTO-TLBO paper's experiment as comparisons, and print its tables and verdicts in Markdown.

    python benchmarks/paper.py DATA_FOLDER [--evaluations N] [--runs N] [--save FOLDER]

Each `.npz` in the folder holds `X` and, in the first row of `labels`, the classes.
"""

import argparse
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from pydantic import BaseModel
from sklearn.metrics import adjusted_rand_score

from autok.comparison import Comparison, ComparisonSpec, Run, Spread, compare, summarize
from autok.comparison.statistics import spread
from autok.core.labelling import Labelling
from autok.result import Improvement

METHODS = ["tlbo", "acde", "de", "gcuk", "dcpso", "average_link"]
PAPER_SETTING = {"scale": "none", "refine": False, "min_cluster_size": 2}
CUT_OFF_FACTOR = 1.1


class Trace(BaseModel):
    """A run, with what the experiment needs besides."""

    run: Run
    ari: float
    sizes: list[int]
    history: list[Improvement]


class Experiment(BaseModel):
    """Every run on one data set."""

    true_k: int
    cpu_seconds: float
    traces: list[Trace]

    @property
    def cut_off(self) -> float:
        """A little over the lowest CS that any run held while it had the true K."""
        held = [(best.k, best.score) for trace in self.traces for best in trace.history]
        held += [(trace.run.k, trace.run.cs) for trace in self.traces if trace.run.cs is not None]
        return CUT_OFF_FACTOR * min(cs for k, cs in held if k == self.true_k)

    def comparison(self) -> Comparison:
        """As if the cut-off had been the target from the start: targets never change a run's course."""
        spec = ComparisonSpec(methods=METHODS, target_k=self.true_k, target_cs=self.cut_off)
        runs = []
        for trace in self.traces:
            met = (best.fe_count for best in trace.history if spec.meets_targets(best.k, best.score))
            first = next(met, None)
            runs.append(trace.run.model_copy(update={"fe_to_target": first, "reached_target": bool(first)}))
        return summarize(spec, runs)


def run_experiment(path: Path, evaluations: int, runs: int) -> Experiment:
    with np.load(path) as data:
        X, classes = data["X"], data["labels"][0]
    true_k, traces, start = len(np.unique(classes)), [], time.process_time()

    def keep(run: Run, labelling: Labelling) -> None:
        ari = adjusted_rand_score(classes, labelling.input_labels)
        sizes, history = labelling.sizes.tolist(), labelling.partition.history
        traces.append(Trace(run=run, ari=ari, sizes=sizes, history=history))

    compare(X, METHODS, runs, on_run=keep, max_evaluations=evaluations, target_k=true_k, **PAPER_SETTING)
    return Experiment(true_k=true_k, cpu_seconds=time.process_time() - start, traces=traces)


def load_or_run(path: Path, evaluations: int, runs: int, folder: Path | None) -> Experiment:
    if folder is None:
        return run_experiment(path, evaluations, runs)
    saved = folder / f"{path.stem}-{evaluations}-{runs}.json"
    if not saved.exists():
        folder.mkdir(parents=True, exist_ok=True)
        saved.write_text(run_experiment(path, evaluations, runs).model_dump_json())
    return Experiment.model_validate_json(saved.read_text())


def show(figure: Spread | None, digits: int) -> str:
    return f"{figure.mean:z,.{digits}f} ± {figure.std:,.{digits}f}" if figure else "none"


def solution_rows(name: str, experiment: Experiment) -> Iterable[list[str]]:
    for method in experiment.comparison().methods:
        own = [trace for trace in experiment.traces if trace.run.method == method.method]
        right = sum(trace.run.k == experiment.true_k for trace in own)
        lowest = min(own, key=lambda trace: (trace.run.cs, trace.run.seed))
        figures = show(method.k, 2), str(right), show(method.cs, 4), show(spread(t.ari for t in own), 2)
        yield [f"{name} ({experiment.true_k})", method.method, *figures, ", ".join(map(str, lowest.sizes))]


def speed_rows(name: str, experiment: Experiment) -> Iterable[list[str]]:
    by_name = {method.method: method.fe_to_target for method in experiment.comparison().methods}
    cells = [f"{show(fes, 0)} ({fes.n})" if fes else "never" for fes in map(by_name.get, METHODS[:-1])]
    yield [name, f"{experiment.cut_off:.4f}", *cells]


def t_test_rows(name: str, experiment: Experiment) -> Iterable[list[str]]:
    if test := experiment.comparison().t_test:
        low, high = test.interval
        t = "infinite" if test.t is None else f"{test.t:.2f}"
        figures = f"{test.difference:.4f}", f"{test.standard_error:.4f}", f"{low:.4f} to {high:.4f}"
        yield [name, test.best, test.second, *figures, t, f"{test.p:.2g}"]


def finds_true_k(experiment: Experiment) -> bool:
    right = [trace.run.k == experiment.true_k for trace in experiment.traces if trace.run.method == "tlbo"]
    return 2 * sum(right) > len(right)


def converges_fastest(experiment: Experiment) -> bool:
    """Among the methods that reach the cut-off in most runs, TLBO needs the fewest FEs."""
    reached = [(each.fe_to_target, each) for each in experiment.comparison().methods]
    reliable = [(fes.mean, each.method) for fes, each in reached if fes and 2 * fes.n > each.runs]
    return bool(reliable) and min(reliable)[1] == "tlbo"


def wins_significantly(experiment: Experiment) -> bool:
    test = experiment.comparison().t_test
    return test is not None and test.best == "tlbo" and test.significant


CLAIMS = {
    "TLBO finds the true number of clusters": finds_true_k,
    "TLBO converges faster than the other methods": converges_fastest,
    "TLBO's CS is significantly the lowest": wins_significantly,
}


def claim_rows(experiments: dict[str, Experiment]) -> Iterable[list[str]]:
    for claim, holds in CLAIMS.items():
        names = [name for name, experiment in experiments.items() if holds(experiment)]
        verdict = "held" if 2 * len(names) > len(experiments) else "did not hold"
        yield [claim, ", ".join(names) or "none", f"**{verdict}**"]


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")
    print()


TABLES = (
    (
        "Final solutions",
        ["set (true K)", "method", "K", "runs at true K", "CS", "ARI", "cluster sizes at the lowest CS"],
        solution_rows,
    ),
    ("FEs to reach the true K and the cut-off", ["set", "cut-off", *METHODS[:-1]], speed_rows),
    (
        "Unpaired t-test on CS between the best two",
        ["set", "best", "second", "difference", "standard error", "95% interval", "t", "p"],
        t_test_rows,
    ),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--evaluations", type=int, default=1_000_000, help="FEs for each run")
    parser.add_argument("--runs", type=int, default=40, help="seeds for each method")
    parser.add_argument("--save", type=Path, help="keep each finished set here, and resume from it")
    args = parser.parse_args()
    paths = sorted(args.folder.glob("*.npz"))
    if not paths:
        parser.error(f"no .npz files in {args.folder}")
    experiments = {path.stem: load_or_run(path, args.evaluations, args.runs, args.save) for path in paths}
    minutes = sum(each.cpu_seconds for each in experiments.values()) / 60
    print(f"{args.runs} runs of {args.evaluations:,} FEs for each method and set; {minutes:.0f} CPU minutes.")
    print(
        f"\n    python benchmarks/paper.py DATA_FOLDER --evaluations {args.evaluations} --runs {args.runs}\n"
    )
    print_table("The paper's claims", ["claim", "true on", "over most sets"], claim_rows(experiments))
    for title, header, rows in TABLES:
        print_table(title, header, (row for each in experiments.items() for row in rows(*each)))


if __name__ == "__main__":
    main()
