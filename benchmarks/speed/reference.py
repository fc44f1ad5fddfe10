"""The figures on the reference data, as that folder's own tools define them."""

import json
import runpy
import sys
from statistics import geometric_mean

import numpy as np

from benchmarks.speed.library import by_default
from benchmarks.speed.measuring import Figure, isolated, peak_megabytes, run_command, timed
from benchmarks.speed.setting import customers
from benchmarks.speed.table import Row

LEAST_ON_ANY_SET = 60
WARMING_ROWS = 200
MIXED_GROUPS = ("mixed-real", "mixed-made")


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
        at_least=400,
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
    yield Row(
        "`auto` over the suite",
        ours,
        "k-means with silhouette",
        theirs,
        at_least=4,
        checks=f"mean ARI {our_ari:.3f} beside {their_ari:.3f}",
        checks_hold=our_ari >= their_ari,
    )


def mixed(setting):
    groups = [_some(setting, setting.shared / "data/wild" / group, "*.parquet") for group in MIXED_GROUPS]
    (ours, our_aris), (theirs, their_aris) = (
        isolated(_mixed_tables, groups, setting.shared / "tools", is_peer) for is_peer in (False, True)
    )
    scores = zip(MIXED_GROUPS, our_aris, their_aris, strict=True)
    yield Row(
        f"`auto`, {sum(map(len, groups))} mixed tables",
        ours,
        "StepMix with BIC",
        theirs,
        at_least=20,
        checks=", ".join(f"{group} ARI {own:.3f} beside {peer:.3f}" for group, own, peer in scores),
        checks_hold=bool((our_aris >= their_aris).all()),
    )


def business(setting):
    paths = _some(setting, setting.shared / "data/business/tables", "*")
    tool = setting.shared / "tools/score_segments.py"
    (ours, own), (theirs, peer) = (isolated(_business_tables, paths, tool, side) for side in (False, True))
    yield Row(
        f"`auto`, {len(paths)} business tables, five times each",
        ours,
        "logarithms, one-hot encoding and k-means with silhouette",
        theirs,
        at_least=2,
        checks=", ".join(f"{name} {own[name]:.2f} beside {peer[name]:.2f}" for name in own),
        checks_hold=all(own[name] >= peer[name] for name in own),
    )


def _some(setting, folder, pattern="*.npz"):
    paths = sorted(folder.glob(pattern))
    if not paths:
        raise SystemExit(f"no {pattern} files in {folder}")
    return paths[: setting.scaled(len(paths))]


def _autok_evaluations(paths):
    from benchmarks.evaluations import seconds_an_evaluation

    return [seconds_an_evaluation(np.load(path)["X"], "tlbo") for path in paths], peak_megabytes()


def _mealpy_evaluations(paths, tool):
    baseline_seconds = runpy.run_path(str(tool))["baseline_seconds"]
    return [baseline_seconds(np.load(path)["X"]) for path in paths], peak_megabytes()


def _mixed_tables(groups, tools, is_peer):
    """The summed time, and each group's mean ARI."""
    from sklearn.metrics import adjusted_rand_score

    load = runpy.run_path(str(tools / "score_wild.py"))["load"]
    cluster = runpy.run_path(str(tools / "wild_peers.py"))["latent_classes"] if is_peer else by_default
    cluster(customers(WARMING_ROWS)[0])
    watched = _Watched(cluster)
    aris = [
        [adjusted_rand_score(truth, watched(frame)) for frame, truth in map(load, paths)] for paths in groups
    ]
    return watched.figure(), np.array([np.mean(group) for group in aris])


def _business_tables(paths, tool, is_peer):
    """The time of the fits alone, without the scoring, and the mean scores."""
    script = runpy.run_path(str(tool))
    cluster = script["peer"] if is_peer else script["autok_with"]()
    cluster(customers(WARMING_ROWS)[0], np.ones(WARMING_ROWS, bool), 0)
    watched = _Watched(cluster)
    scores = [script["score_table"](path, watched)[0] for path in paths]
    return watched.figure(), {name: np.mean([s[name] for s in scores]) for name in ("agreement", "explains")}


class _Watched:
    """Adds up the time of a function's calls."""

    def __init__(self, function):
        self._function, self._seconds = function, 0

    def __call__(self, *arguments):
        seconds, value = timed(lambda: self._function(*arguments))
        self._seconds += seconds
        return value

    def figure(self):
        return Figure(self._seconds, peak_megabytes())
