"""What the judge adds over plain rules, and what TLBO would add to its candidates.

    python -m benchmarks.judging SUITE_FOLDER

Scores are on the rows that the search sees, so they differ a little from those of `benchmarks.accuracy`.
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score

from autok import AutoCluster, Spec
from autok.core.problem import Problem
from autok.indices.silhouette import silhouette_samples
from autok.methods.auto.candidate_set import generate_candidates
from autok.methods.auto.candidates.candidate import Candidate
from autok.methods.auto.judge.network import judge
from autok.methods.auto.views.sample import draw_sample
from autok.tables import as_table, prepare

GROUPS = ("planar", "mixtures", "tables")
SILHOUETTE_ROWS = 500


def silhouette(candidate: Candidate) -> float:
    labels = np.unique(candidate.labels[:SILHOUETTE_ROWS], return_inverse=True)[1]
    points = candidate.proposer.view.points[:SILHOUETTE_ROWS].astype(np.float64)
    return float(silhouette_samples(points, labels).mean()) if labels.max() else -1


def scores(path: Path) -> dict[str, float]:
    with np.load(path) as data:
        X, references = data["X"].astype(float), data["labels"]
    proposed = generate_candidates(draw_sample(Problem(prepare(as_table(X), Spec())[1], Spec())))
    rows = proposed.sample.rows[proposed.kept]

    def rand(labels):
        return max(adjusted_rand_score(y[y > 0], labels[y > 0]) for y in references[:, rows])

    rands = np.array([rand(candidate.labels) for candidate in proposed.candidates])
    return {
        "the highest silhouette": rands[np.argmax([silhouette(c) for c in proposed.candidates])],
        "the most agreement with other candidates": rands[proposed.agreement.rand.mean(axis=1).argmax()],
        "the judge": rands[judge(proposed.features, proposed.agreement).preference.argmax()],
        "the best candidate": rands.max(),
        "the best, with `tlbo`'s answer added": max(
            rands.max(), rand(AutoCluster(method="tlbo").fit_predict(X)[rows])
        ),
    }


def main(folder: Path) -> None:
    groups = [[scores(path) for path in sorted((folder / group).glob("*.npz"))] for group in GROUPS]
    print(f"| choosing by | {' | '.join(GROUPS)} | mean |\n{'| --- ' * 5}|")
    for rule in groups[0][0]:
        means = [np.mean([each[rule] for each in group]) for group in groups]
        print(f"| {rule} | {' | '.join(f'{mean:.3f}' for mean in [*means, np.mean(means)])} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
