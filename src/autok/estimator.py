"""The scikit-learn estimator."""

import inspect
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from autok.monitor import ProgressCallback
from autok.numeric.arrays import Ints
from autok.pipeline import cluster
from autok.profile.chart_data import make_chart_data
from autok.spec import Spec
from autok.tables import Table, as_table

_DEFAULTS = {
    "random_state" if name == "seed" else name: field.default for name, field in Spec.model_fields.items()
}


class AutoCluster(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Cluster an array or a frame, and find the number of clusters.

    The parameters are the fields of `autok.Spec`, with `random_state` for `seed`.

    After `fit` it has `labels_`, `n_clusters_`, `cluster_centers_` (in the data's units), `cs_`,
    `fe_count_`, the whole `result_`, and `model_`, which saves as plain data.
    """

    def __init__(self, **parameters: Any) -> None:
        if unknown := parameters.keys() - _DEFAULTS.keys():
            raise TypeError(f"AutoCluster has no parameter {min(unknown)!r}")
        for name, value in (_DEFAULTS | parameters).items():
            setattr(self, name, value)

    # scikit-learn and editors read the parameters from the signature; the spec defines them once.
    __init__.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)]
        + [inspect.Parameter(n, inspect.Parameter.KEYWORD_ONLY, default=d) for n, d in _DEFAULTS.items()]
    )

    def fit(self, X: Any, y: None = None, on_progress: ProgressCallback | None = None) -> Self:
        """Cluster `X`. `on_progress` is called as the search advances, and stops it by returning true."""
        spec = self._spec()
        clustering = cluster(self._table(X, fitting=True), spec, on_progress)
        self.result_ = clustering.result
        self.model_ = clustering.model
        self.labels_ = clustering.labelling.input_labels
        self.n_clusters_ = self.result_.k
        self.cluster_centers_ = clustering.labelling.centers
        self.cs_ = self.result_.cs
        self.fe_count_ = self.result_.fe_count
        self._chart_data = make_chart_data(clustering.labelling)
        return self

    def predict(self, X: Any) -> Ints:
        """The cluster of each row of `X`, by whatever assigned the training rows."""
        check_is_fitted(self)
        return self.model_.predict(self._table(X, fitting=False)).labels

    def _spec(self) -> Spec:
        fields = self.get_params()
        seed = fields.pop("random_state")
        if seed is None or isinstance(seed, np.random.RandomState):
            seed = check_random_state(seed).randint(2**31 - 1)
        return Spec.parse(fields | {"seed": seed})

    def _table(self, X: Any, *, fitting: bool) -> Table:
        """Tables find their columns by name and may hold text; arrays follow scikit-learn's rules."""
        named = (
            isinstance(X, Table)
            or hasattr(X, "columns")
            or (isinstance(X, list) and X and isinstance(X[0], dict))
        )
        if not named:
            if fitting or not hasattr(self, "feature_names_in_"):
                X = validate_data(self, X, reset=fitting, dtype=np.float64, ensure_all_finite="allow-nan")
            return as_table(X)
        table = as_table(X)
        if fitting:
            self.n_features_in_ = len(table.names)
            self.feature_names_in_ = np.array(table.names, dtype=object)
        return table

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _html_repr(self) -> str:
        """A notebook shows a fitted estimator as its report."""
        if not hasattr(self, "result_"):
            return str(super()._html_repr())
        from autok.report.html import render_embedded  # matplotlib is slow to import

        return render_embedded(self.result_, self._chart_data)
