"""Time one FE of each evolutionary method, in the paper's setting, beside mealpy's TLBO on one core.

    python benchmarks/evaluations.py DATA_FOLDER BASELINE_SCRIPT

The script defines `baseline_seconds(X)`, mealpy's CPU seconds for one FE with a NumPy objective.
"""

import argparse
import runpy
import time
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from autok import AutoCluster
from autok.numeric.arrays import Floats

METHODS = ("tlbo", "acde", "de", "gcuk", "dcpso")
PAPER_SETTING = {"scale": "none", "refine": False, "min_cluster_size": 2}
EVALUATIONS = 100_000


def seconds_an_evaluation(X: Floats, method: str) -> float:
    """CPU time of a whole fit, over its FEs."""
    AutoCluster(method=method, max_evaluations=500, **PAPER_SETTING).fit(X)  # compile before timing
    start = time.process_time()
    model = AutoCluster(method=method, max_evaluations=EVALUATIONS, **PAPER_SETTING).fit(X)
    return (time.process_time() - start) / model.fe_count_


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("baseline", type=Path)
    args = parser.parse_args()
    paths = sorted(args.folder.glob("*.npz"))
    if not paths:
        parser.error(f"no .npz files in {args.folder}")
    baseline_seconds = runpy.run_path(str(args.baseline))["baseline_seconds"]
    print(f"| set | mealpy | {' | '.join(METHODS)} |\n{'| --- ' * (len(METHODS) + 2)}|")
    ratios = []
    for path in paths:
        X = np.load(path)["X"]
        peer, own = baseline_seconds(X), [seconds_an_evaluation(X, method) for method in METHODS]
        ratios.append([peer / seconds for seconds in own])
        cells = (f"{seconds * 1e6:.1f} µs, {peer / seconds:.0f}x" for seconds in own)
        print(f"| {path.stem} | {peer * 1e6:.0f} µs | {' | '.join(cells)} |")
    means = (f"{geometric_mean(column):.0f}x" for column in zip(*ratios, strict=True))
    print(f"| geometric mean | | {' | '.join(means)} |")


if __name__ == "__main__":
    main()
