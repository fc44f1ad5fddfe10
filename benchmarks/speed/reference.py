"""The figures on the reference data, as that folder's own tools define them."""

import json
import runpy
import sys
from statistics import geometric_mean

import numpy as np

from benchmarks.speed.measuring import Figure, isolated, peak_megabytes, run_command
from benchmarks.speed.table import Row

LEAST_ON_ANY_SET = 60


def evaluations(setting):
    paths = _some(setting, setting.shared / "data/paper")
    ours = isolated(_autok_evaluations, paths)
    theirs = isolated(_mealpy_evaluations, paths, setting.shared / "tools/cs_baseline.py")
    ratios = {path.stem: peer / own for path, own, peer in zip(paths, ours[0], theirs[0], strict=True)}
    yield Row(
        "one CS evaluation on the paper's sets (geometric mean of CPU time)",
        Figure(geometric_mean(ours[0]), ours[1]),
        "mealpy's TLBO",
        Figure(geometric_mean(theirs[0]), theirs[1]),
        at_least=100,
        checks=", ".join(f"{name} {ratio:.0f}x" for name, ratio in ratios.items()),
        checks_hold=min(ratios.values()) >= LEAST_ON_ANY_SET,
    )


def suite(setting):
    for group in (setting.shared / "data/suite").glob("*/"):
        (setting.scratch / group.name).mkdir()
        for path in _some(setting, group):
            (setting.scratch / group.name / path.name).symlink_to(path.resolve())

    def score(*flags):
        tool = setting.shared / "tools/score_suite.py"
        figure, output = run_command([sys.executable, tool, setting.scratch, *flags])
        scores = json.loads(output.splitlines()[-1])
        return figure._replace(value=scores["seconds"]), scores["mean"]

    (ours, our_ari), (theirs, their_ari) = score(), score("--peer")
    checks = f"mean ARI {our_ari:.3f} beside {their_ari:.3f}"
    yield Row("`auto` over the suite", ours, "k-means with silhouette", theirs, at_least=2, checks=checks)


def _some(setting, folder):
    paths = sorted(folder.glob("*.npz"))
    if not paths:
        raise SystemExit(f"no .npz files in {folder}")
    return paths[: setting.scaled(len(paths))]


def _autok_evaluations(paths):
    from benchmarks.evaluations import seconds_an_evaluation

    return [seconds_an_evaluation(np.load(path)["X"], "tlbo") for path in paths], peak_megabytes()


def _mealpy_evaluations(paths, tool):
    baseline_seconds = runpy.run_path(str(tool))["baseline_seconds"]
    return [baseline_seconds(np.load(path)["X"]) for path in paths], peak_megabytes()
