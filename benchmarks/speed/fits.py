"""Large fits in the library, beside faiss and scikit-learn."""

import numpy as np

from benchmarks.speed.library import by_default, fit_blobs, fit_customers, judged
from benchmarks.speed.measuring import isolated, measured
from benchmarks.speed.setting import CLASSES, TRUE_K, blobs
from benchmarks.speed.table import Row, growth_row

SWEEP = range(2, 31)
SILHOUETTE_ROWS = 2000


def large(setting):
    for rows, columns, target in ((setting.scaled(1_000_000), 16, 5), (setting.scaled(50_000), 384, 2)):
        ours, theirs = isolated(fit_blobs, rows, columns, {}, 3), isolated(_faiss_sweep, rows, columns)
        yield Row(
            f"`auto`, {rows:,} x {columns}",
            ours.figure,
            "faiss k-means for K = 2..30, sampled silhouette",
            theirs.figure,
            at_least=target,
            checks=f"K {ours.k} of {TRUE_K}, ARI {ours.ari:.3f}; faiss K {theirs.k}, ARI {theirs.ari:.3f}",
            checks_hold=ours.k == TRUE_K and ours.ari >= max(0.98, theirs.ari),
        )


def categories(setting):
    rows = setting.scaled(1_000_000)
    work = f"`auto`, {rows:,} rows of 8 numbers and 8 categories"
    ours, theirs = (isolated(fit_customers, rows, cluster) for cluster in (by_default, _one_hot_kmeans))
    yield Row(
        work,
        ours.figure,
        "one-hot encoding and one scikit-learn KMeans that is told K",
        theirs.figure,
        at_least=2,
        checks=f"K {ours.k} of {CLASSES}, ARI {ours.ari:.3f}; the peer ARI {theirs.ari:.3f}",
        checks_hold=ours.ari >= theirs.ari,
    )
    yield growth_row(work, ours.figure, isolated(fit_customers, rows // 10, by_default).figure, rows // 10)


def kmeans(setting):
    rows = setting.scaled(100_000)
    ours = isolated(fit_blobs, rows, 16, {"method": "kmeans", "scale": "none"}, 3)
    theirs, inertias = isolated(_scikit_learn_sweep, rows, 16)
    excess = ours.inertia / inertias[ours.k] - 1
    yield Row(
        f"`kmeans` with the K sweep, {rows:,} x 16",
        ours.figure,
        "scikit-learn's KMeans for each K",
        theirs,
        at_least=10,
        checks=f"inertia {excess:+.2%} at K = {ours.k}",
        checks_hold=excess <= 0.005,
    )


def _faiss_sweep(rows, columns):
    import faiss
    from sklearn.metrics import silhouette_score

    points, truth = blobs(rows, columns)
    points = points.astype(np.float32)

    def sweep():
        sample = points[np.random.default_rng(0).choice(rows, min(rows, SILHOUETTE_ROWS), replace=False)]
        models = [faiss.Kmeans(columns, k, seed=0, min_points_per_centroid=1) for k in SWEEP]
        for model in models:
            model.train(points)
        best = max(models, key=lambda model: silhouette_score(sample, model.assign(sample)[1]))
        return best.assign(points)[1]

    figure, labels = measured(sweep, 3)
    return judged(figure, points, truth, labels)


def _one_hot_kmeans(frame):
    import pandas as pd
    from sklearn.cluster import KMeans

    numbers, words = frame.select_dtypes("number"), frame.select_dtypes(exclude="number")
    points = np.hstack([(numbers - numbers.mean()) / numbers.std(), pd.get_dummies(words)])
    return KMeans(CLASSES, random_state=0).fit_predict(points)


def _scikit_learn_sweep(rows, columns):
    from sklearn.cluster import KMeans

    points = blobs(rows, columns)[0]
    KMeans(2).fit(points[:100])
    return measured(lambda: {k: KMeans(k, random_state=0).fit(points).inertia_ for k in SWEEP})
