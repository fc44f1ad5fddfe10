"""The scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from autok.model import Model
from autok.monitor import ProgressCallback
from autok.numeric.arrays import Ints
from autok.pipeline import cluster
from autok.profile.chart_data import make_chart_data
from autok.spec import MethodName, Objective, Scale, Spec, StatedRole
from autok.tables import Table, as_table


class AutoCluster(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Cluster an array or a frame, and find the number of clusters.

    The parameters are the fields of `autok.Spec`, with `random_state` for `seed`.

    After `fit` it has `labels_`, `n_clusters_`, `cluster_centers_` (in the data's units), `cs_`,
    `fe_count_`, the whole `result_`, and `model_`, which saves as plain data.
    """

    previous: Model | None

    def __init__(
        self,
        *,
        method: MethodName = "auto",
        previous: Model | None = None,
        name: str | None = None,
        objective: Objective | None = None,
        k: int | None = None,
        k_min: int | None = None,
        k_max: int | None = None,
        scale: Scale = "auto",
        metric: str = "euclidean",
        columns: list[str | int] | None = None,
        exclude: list[str | int] | None = None,
        roles: dict[str | int, StatedRole] | None = None,
        missing_codes: bool | None = None,
        weight: str | int | None = None,
        min_cluster_size: int | None = None,
        time_limit: float | None = None,
        random_state: int | np.random.RandomState | None = 0,
        max_evaluations: int | None = None,
        population: int | None = None,
        refine: bool | None = None,
        target_cs: float | None = None,
        target_k: int | None = None,
        stop_at_target: bool | None = None,
        differential_weight: float | None = None,
        crossover_rate: float | None = None,
        final_crossover_rate: float | None = None,
        mutation_rate: float | None = None,
        p_ini: float | None = None,
        inertia_weight: float | None = None,
        acceleration: float | None = None,
        swarm_iterations: int | None = None,
        batch_size: int | None = None,
        n_neighbors: int | None = None,
        sheet: str | None = None,
        header: bool | None = None,
        delimiter: str | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
    ) -> None:
        # scikit-learn expects each parameter stored unchanged under its own name. `fit` validates them.
        self.__dict__.update({name: value for name, value in locals().items() if name != "self"})

    def fit(self, X: Any, y: None = None, on_progress: ProgressCallback | None = None) -> Self:
        """Cluster `X`. `on_progress` is called as the search advances, and stops it by returning true."""
        spec = self._spec()
        clustering = cluster(self._table(X, fitting=True), spec, on_progress, previous=self.previous)
        self.result_ = clustering.result
        self.model_ = clustering.model
        self.labels_ = clustering.labelling.input_labels
        self.n_clusters_ = self.result_.k
        self.cluster_centers_ = np.array(self.result_.centers, float)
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
        del fields["previous"]  # a spec only names a model
        seed = fields.pop("random_state")
        if seed is None or isinstance(seed, np.random.RandomState):
            seed = check_random_state(seed).randint(2**31 - 1)
        return Spec.parse(fields | {"seed": seed})

    def _table(self, X: Any, *, fitting: bool) -> Table:
        """Tables find their columns by name and may hold text; arrays follow scikit-learn's rules."""
        is_records = isinstance(X, list) and X and isinstance(X[0], dict)
        if not (isinstance(X, Table) or hasattr(X, "columns") or is_records):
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
