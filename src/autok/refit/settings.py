"""What a spec may say of the search, when a previous model has settled most of it."""

from collections.abc import Iterator

import numpy as np

from autok.errors import InputError
from autok.model import Model
from autok.notes import Note
from autok.refit.updating import Kind, kind_of
from autok.registry import METHOD_FIELDS
from autok.spec import Spec

_KINDS: dict[str, tuple[Kind, ...]] = {
    "auto": ("centres", "shapes", "Gaussians", "latent classes"),
    "gmm": ("Gaussians",),
    "latent_class": ("latent classes",),
    "kmeans": ("centres",),
    "minibatch_kmeans": ("centres",),
}
_OTHER_METHODS: tuple[Kind, ...] = ("centres", "shapes")


def followed_spec(spec: Spec, previous: Model) -> Spec:
    """`spec` with the previous model's metric. A field that contradicts the model is refused."""
    k, kind, space = len(previous.means), kind_of(previous.assigner), previous.space
    # To hold a size, any method may have fallen back on another kind of model.
    if k > 1 and not spec.min_cluster_size and kind not in _KINDS.get(spec.method, _OTHER_METHODS):
        raise _refusal("method", f"assigns rows by {kind}, which {spec.method} does not fit")
    for field, holds in (
        ("k", spec.k in (None, k)),
        ("k_min", (spec.k_min or k) <= k),
        ("k_max", (spec.k_max or k) >= k),
    ):
        if not holds:
            raise _refusal(field, f"has {k} cluster{'s' * (k > 1)}")
    if spec.metric == "cosine" and not space.unit_length:
        raise _refusal("metric", "is euclidean")
    if not _could_be_scaled(previous, spec.scale):
        raise _refusal("scale", f"was not scaled as {spec.scale}")
    return spec.model_copy(update={"metric": "cosine" if space.unit_length else "euclidean"})


def unused_fields(spec: Spec) -> Iterator[Note]:
    """They are not refused, so that the spec that fitted a model also serves to follow it."""
    fields = sorted(METHOD_FIELDS - {"min_cluster_size"} | {"objective"})
    stated = [field for field in fields if getattr(spec, field) is not None] + ["scale"] * (
        spec.scale != "auto"
    )
    if stated:
        message = (
            f"Not used, since the previous model gave the scaling and the clusters: {', '.join(stated)}."
        )
        yield Note(code="fields_unused", message=message)


def _could_be_scaled(previous: Model, scale: str) -> bool:
    """A model keeps its factors and not their origin, so only some contradictions show."""
    space, layout = previous.space, previous.encoder.layout
    if scale == "auto" or kind_of(previous.assigner) == "latent classes":  # these scale in their own way
        return True
    numbers = (layout.groups < 0) & (space.factor != 0)
    numbers[layout.on_sphere] = False
    is_linear = not len(space.log_columns) and not space.ranks
    factors = space.factor[numbers]
    return is_linear and (len(np.unique(factors)) <= 1 if scale == "none" else True)


def _refusal(field: str, fact: str) -> InputError:
    return InputError(f"{field}: the previous model {fact}. Leave out {field}, or previous", field=field)
