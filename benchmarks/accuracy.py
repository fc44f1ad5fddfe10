"""Score `auto` and its peers on a labelled suite, and check that `structure` is calibrated.

    python -m benchmarks.accuracy SUITE_FOLDER SCORING_SCRIPT [--only NAME ...]

The script defines `score_suite(folder, cluster)`, `score(path, cluster)` and `silhouette_sweep(X)`.
ClustPy's methods need `pip install --no-deps clustpy`; its deep-learning dependencies are not used.
"""

import argparse
import runpy
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np

from autok import AutoCluster
from benchmarks.peers import PEERS, Clusterer

FIGURES = ("planar", "mixtures", "tables", "mean", "k_right", "structureless")


def print_calibration(folder: Path, score: Callable[[Path, Clusterer], tuple[float, bool, float]]) -> None:
    by_structure, model = defaultdict(list), AutoCluster()
    for path in sorted(folder.glob("*/*.npz")):
        if path.parent.name != "structureless":
            rand, right, _ = score(path, model.fit_predict)
            by_structure[model.result_.structure].append((rand, right))
    print("\n| structure | sets | mean ARI | K right |\n| --- | --- | --- | --- |")
    for structure in ("strong", "moderate", "weak", "none"):
        if scores := by_structure[structure]:
            rand, right = np.mean(scores, axis=0)
            print(f"| `{structure}` | {len(scores)} | {rand:.2f} | {right:.0%} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("script", type=Path)
    parser.add_argument("--only", nargs="+", help="rows to print, by name; `calibration` is the second table")
    args = parser.parse_args()
    scoring = runpy.run_path(str(args.script))
    rows = {"autok": AutoCluster().fit_predict, "k-means + silhouette": scoring["silhouette_sweep"], **PEERS}
    print(f"| | {' | '.join(FIGURES)} |\n{'| --- ' * (len(FIGURES) + 1)}|")
    for name, cluster in rows.items():
        if not args.only or name in args.only:
            figures = scoring["score_suite"](args.folder, cluster)
            print(f"| {name} | {' | '.join(f'{figures[figure]:.3f}' for figure in FIGURES)} |", flush=True)
    if not args.only or "calibration" in args.only:
        print_calibration(args.folder, scoring["score"])


if __name__ == "__main__":
    main()
