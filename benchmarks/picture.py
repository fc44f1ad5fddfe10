"""Draw generated shapes as `auto` and two peers cluster them: `python -m benchmarks.picture OUTPUT.png`."""

import sys

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from sklearn.datasets import make_blobs, make_circles, make_moons

from autok import AutoCluster
from autok.numeric.arrays import Floats
from benchmarks.peers import hdbscan


def shapes() -> list[Floats]:
    rng = np.random.default_rng(0)
    turns = np.sqrt(rng.uniform(0.05, 1, 900)) * 3 * np.pi
    spirals = (turns * [np.cos(turns), np.sin(turns)] * rng.choice([-1, 1], 900)).T
    grid = np.indices((4, 4)).reshape(2, -1).T * 4.5 + rng.normal(size=(16, 2)) * 0.3
    return [
        make_moons(800, noise=0.07, random_state=0)[0],
        make_circles(900, factor=0.45, noise=0.05, random_state=0)[0],
        spirals + rng.normal(size=(900, 2)) * 0.25,
        make_blobs(900, centers=3, random_state=170)[0] @ np.array([[0.6, -0.6], [-0.4, 0.8]]),
        make_blobs(1600, centers=grid, random_state=0)[0],
        rng.uniform(size=(900, 2)),
    ]


def main(output: str) -> None:
    methods = {
        "autok": AutoCluster().fit_predict,
        "k-means + silhouette": AutoCluster(method="kmeans").fit_predict,
        "HDBSCAN": hdbscan,
    }
    sets, colours = shapes(), colormaps["tab20"]
    figure = Figure(figsize=(1.9 * len(sets), 1.9 * len(methods)), layout="constrained")
    for row, (name, cluster) in zip(figure.subplots(len(methods), len(sets)), methods.items(), strict=True):
        row[0].set_ylabel(name)
        for axes, X in zip(row, sets, strict=True):
            labels = cluster(X)
            ink = np.where(
                labels[:, None] >= 0, colours((2 * labels + labels // 10) % 20), [0.8, 0.8, 0.8, 1]
            )
            axes.scatter(*X.T, c=ink, s=4, linewidths=0)
            axes.set(xticks=[], yticks=[])
            axes.set_title(f"K = {max(1, labels.max() + 1)}", fontsize=9, pad=2)
            axes.spines[:].set_color("0.85")
    figure.savefig(output, dpi=90)


if __name__ == "__main__":
    main(sys.argv[1])
