"""The page's menu of methods, each with what it is good for."""

from autok.registry import METHODS

_GROUPS = {
    "For any table": {"auto": "Automatic: tries several, keeps the best"},
    "For a known shape": {
        "kmeans": "K-means: round clusters of like spread",
        "minibatch_kmeans": "Mini-batch k-means: very many rows",
        "gmm": "Gaussian mixture: stretched or overlapping",
        "latent_class": "Latent class: categories and answers",
        "leiden": "Leiden: embeddings, many uneven groups",
        "spectral": "Spectral: rings and bands",
        "hdbscan": "HDBSCAN: any shape amid noise",
        "ward": "Ward: compact, nested clusters",
        "average_link": "Average link: clusters of unequal size",
    },
    "Evolutionary searches": {
        "tlbo": "TLBO: teaching and learning",
        "acde": "ACDE: evolution with varying rates",
        "de": "DE: differential evolution",
        "gcuk": "GCUK: a genetic algorithm",
        "dcpso": "DCPSO: a particle swarm",
    },
}


def method_options() -> str:
    """The HTML inside the menu's `select`."""
    return "".join(
        f'<optgroup label="{group}">{"".join(map(_option, titles, titles.values()))}</optgroup>'
        for group, titles in _GROUPS.items()
    )


def _option(name: str, title: str) -> str:
    weighs = " data-weighs-categories" * METHODS[name].weighs_categories
    return f'<option value="{name}"{weighs}>{title}</option>'
