"""Every method, one line each. Modules load on first use, so checking a spec imports no numerics."""

from typing import NamedTuple

INDICES = ("silhouette", "cs", "calinski_harabasz", "davies_bouldin")
MOST_CLUSTERS = 1000


class Method(NamedTuple):
    """`module` holds `fit(problem) -> Partition`. `fields` are the optional spec fields that it reads."""

    module: str
    fields: tuple[str, ...] = ()
    objectives: tuple[str, ...] = INDICES  # the first is the default
    k_range: tuple[int, int] = (2, 30)
    weighs_categories: bool = False  # by default, beside numbers
    by_angle: bool = False  # whether it recognises embeddings, and compares their rows by angle


def _evolutionary(module: str, *own_fields: str) -> Method:
    stopping = ("max_evaluations", "target_cs", "target_k", "stop_at_target")
    shared = ("population", "refine", "min_cluster_size", *stopping)
    objectives = ("cs", "silhouette", "calinski_harabasz", "davies_bouldin")
    return Method(f"methods.evolution.{module}", shared + own_fields, objectives, (2, 20))


METHODS = {
    "auto": Method(
        "methods.auto.search", ("min_cluster_size",), (), (1, 50), weighs_categories=True, by_angle=True
    ),
    "tlbo": _evolutionary("tlbo"),
    "acde": _evolutionary("acde", "crossover_rate", "final_crossover_rate"),
    "de": _evolutionary("de", "differential_weight", "crossover_rate"),
    "gcuk": _evolutionary("gcuk", "crossover_rate", "mutation_rate"),
    "dcpso": _evolutionary("dcpso", "p_ini", "inertia_weight", "acceleration", "swarm_iterations"),
    "kmeans": Method("methods.kmeans", ("min_cluster_size",), (*INDICES, "elbow")),
    "minibatch_kmeans": Method("methods.minibatch", ("min_cluster_size", "batch_size"), (*INDICES, "elbow")),
    "gmm": Method("methods.gmm", ("min_cluster_size",), ("bic", *INDICES)),
    "latent_class": Method("methods.latent_class", ("min_cluster_size",), ("bic",), (1, 30), True),
    "spectral": Method("methods.spectral", ("min_cluster_size", "n_neighbors"), objectives=()),
    "leiden": Method("methods.leiden", ("min_cluster_size", "n_neighbors"), (), (2, 50), by_angle=True),
    "average_link": Method("methods.average_link", ("min_cluster_size",)),
    "ward": Method("methods.ward", ("min_cluster_size",)),
    "hdbscan": Method("methods.hdbscan", ("min_cluster_size", "n_neighbors"), objectives=(), k_range=(1, 30)),
}

METHOD_FIELDS = frozenset(field for method in METHODS.values() for field in method.fields)
