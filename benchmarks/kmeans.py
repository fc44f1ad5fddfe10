"""Measure `kmeans` beside scikit-learn's KMeans: inertia at a fixed K, and the time of a sweep over K.

    python benchmarks/kmeans.py [FOLDER]

FOLDER is searched for `.npz` files holding `X` and `labels` (a row for each reference labelling, from 1).
Without it, only the sweep is measured, on generated data.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans

from autok import AutoCluster

SWEEP_SHAPE = (100_000, 16)
SWEEP_SPREADS = {"separated": 5.0, "overlapping": 0.8, "structureless": 0.0}


def timed(work, *arguments):
    start = time.perf_counter()
    return work(*arguments), time.perf_counter() - start


def inertia(X, model):
    return ((X - model.cluster_centers_[model.labels_]) ** 2).sum()


def compare_at_fixed_k(paths):
    print(f"{'set':42} {'K':>4} {'inertia / n_init=10':>20} {'autok s':>8} {'sklearn s':>10}")
    ratios = []
    for path in paths:
        with np.load(path) as data:
            X, k = data["X"].astype(float), max(2, int(data["labels"][0].max()))
        ours, our_time = timed(AutoCluster(method="kmeans", k=k, scale="none").fit, X)
        theirs, their_time = timed(KMeans(k, n_init=10, random_state=0).fit, X)
        ratios.append(inertia(X, ours) / theirs.inertia_)
        print(f"{path.stem:42} {k:4} {ratios[-1]:20.6f} {our_time:8.3f} {their_time:10.3f}")
    print(f"{len(ratios)} sets: worst ratio {max(ratios):.6f}, mean {np.mean(ratios):.6f}\n")


def fit_each_k(X):
    return {k: KMeans(k, random_state=0).fit(X).inertia_ for k in range(2, 31)}


def compare_sweeps():
    print(
        f"{'K = 2..30':16} {'K':>4} {'inertia / sklearn':>18} {'autok s':>8} {'sklearn s':>10} {'ratio':>6}"
    )
    for name, spread in SWEEP_SPREADS.items():
        rng = np.random.default_rng(0)
        centres = spread * rng.normal(size=(12, SWEEP_SHAPE[1]))
        X = centres[rng.integers(len(centres), size=SWEEP_SHAPE[0])] + rng.normal(size=SWEEP_SHAPE)
        ours, our_time = timed(AutoCluster(method="kmeans", scale="none").fit, X)
        theirs, their_time = timed(fit_each_k, X)
        k = ours.n_clusters_
        times = f"{our_time:8.3f} {their_time:10.3f} {their_time / our_time:6.1f}"
        print(f"{name:16} {k:4} {inertia(X, ours) / theirs[k]:18.6f} {times}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    folder = parser.parse_args().folder
    AutoCluster(method="kmeans").fit(np.random.default_rng(0).normal(size=(20_000, 3)))  # compiles
    if folder:
        paths = sorted(folder.rglob("*.npz"))
        if not paths:
            parser.error(f"there is no .npz file in {folder}")
        compare_at_fixed_k(paths)
    compare_sweeps()


if __name__ == "__main__":
    main()
