"""Embeddings beside EVoC, and what ten times as many of them cost."""

import numpy as np

from benchmarks.generated_topics import generate_topics
from benchmarks.speed.library import judged
from benchmarks.speed.measuring import Figure, isolated, measured
from benchmarks.speed.table import Row, growth_row

TOPICS = 300
WARMING_ROWS = 20_000  # enough to reach the code that either side keeps for large inputs


def beside_evoc(setting):
    rows = setting.scaled(100_000)
    work = f"`auto`, {rows:,} x 384 vectors in {TOPICS} topics"
    ours, theirs = (isolated(_fit_generated, cluster, rows) for cluster in (_autok, _evoc))
    checks = f"K {ours.k}, ARI {ours.ari:.3f}; EVoC K {theirs.k}, ARI {theirs.ari:.3f}"
    yield Row(work, ours.figure, "EVoC", theirs.figure, 3, checks=checks, checks_hold=ours.ari >= theirs.ari)
    tenth = isolated(_fit_generated, _autok, rows // 10)
    yield growth_row(work, ours.figure, tenth.figure, rows // 10)
    if setting.shared:
        paths = sorted((setting.shared / "data/wild/vectors").glob("*.npz"))
        (ours, our_ari), (theirs, ari) = (isolated(_fit_files, cluster, paths) for cluster in (_autok, _evoc))
        work, checks = f"`auto`, {len(paths)} sets of embedded texts", f"ARI {our_ari:.3f}; EVoC {ari:.3f}"
        yield Row(work, ours, "EVoC", theirs, 2, checks=checks, checks_hold=our_ari >= ari)


def _autok(vectors):
    from autok import AutoCluster

    return AutoCluster().fit_predict(vectors)


def _evoc(vectors):
    from evoc import EVoC

    return EVoC(random_state=0).fit_predict(vectors)


def _fit_generated(cluster, rows):
    cluster(generate_topics(min(rows, WARMING_ROWS), TOPICS, 1)[0])
    return _fit(cluster, *generate_topics(rows, TOPICS, 0))


def _fit_files(cluster, paths):
    """The summed time, and the mean ARI."""
    sets = [(data["X"].astype(np.float32), data["label"]) for data in map(np.load, paths)]
    cluster(sets[0][0])
    fits = [_fit(cluster, *each) for each in sets]
    total = Figure(sum(fit.figure.value for fit in fits), fits[-1].figure.megabytes)
    return total, np.mean([fit.ari for fit in fits])


def _fit(cluster, vectors, truth):
    """Rows called noise join the nearest cluster once the clock has stopped, which raises EVoC's score."""
    figure, labels = measured(lambda: cluster(vectors), 3)
    clusters = np.unique(labels[labels >= 0])
    means = np.array([vectors[labels == each].mean(axis=0) for each in clusters])
    labels[labels < 0] = clusters[(vectors[labels < 0] @ means.T - (means**2).sum(axis=1) / 2).argmax(axis=1)]
    return judged(figure, vectors, truth, labels)
