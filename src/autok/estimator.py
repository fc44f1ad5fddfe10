"""The scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClusterMixin, TransformerMixin
from sklearn.utils import Tags, check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from autok.errors import InputError
from autok.model import Model
from autok.monitor import ProgressCallback
from autok.numeric.arrays import Floats, Ints
from autok.pipeline import cluster
from autok.spec import MethodName, Objective, Scale, Spec, StatedRole
from autok.tables import Table, as_table
from autok.tables.lazy import pl
from autok.tables.sparse import SparseTable


class AutoCluster(ClusterMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Cluster an array or a frame, and find the number of clusters.

    The parameters are the fields of `autok.Spec`, with `random_state` for `seed`.

    After `fit` it has `labels_`, `n_clusters_`, `cluster_centers_` (in the data's units), `profiles_`, `cs_`,
    `fe_count_`, the whole `result_`, and `model_`, which saves as plain data. The columns that
    `predict_proba` and `transform` give are the clusters in `classes_`.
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
        header_row: int | None = None,
        delimiter: str | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
    ) -> None:
        # scikit-learn expects each parameter stored unchanged under its own name. `fit` validates them.
        self.__dict__.update({name: value for name, value in locals().items() if name != "self"})

    def fit(
        self, X: Any, y: None = None, sample_weight: Any = None, on_progress: ProgressCallback | None = None
    ) -> Self:
        """Cluster `X`. `on_progress` is called as the search advances, and stops it by returning true."""
        spec, table = self._spec(), self._table(X, fitting=True)
        weights = _weights(sample_weight, table.n_rows)
        clustering = cluster(table, spec, on_progress, previous=self.previous, weights=weights)
        self._fitted_on_pandas = hasattr(X, "iloc")
        self.result_ = clustering.result
        self.model_ = clustering.model
        self.labels_ = clustering.labels
        self.n_clusters_ = self.result_.k
        self.classes_ = np.array(self.model_.numbers)
        self.cluster_centers_ = np.array(self.result_.centers, float)
        self.cs_ = self.result_.cs
        self.fe_count_ = self.result_.fe_count
        self._chart_data = clustering.chart_data()
        return self

    def predict(self, X: Any) -> Ints:
        """The cluster of each row of `X`, by whatever assigned the training rows."""
        table = self._table(X, fitting=False)
        return self.model_.predictor.predict(table).warn().labels

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each cluster, highest for the row's own. A row labelled -1 has zeros."""
        table = self._table(X, fitting=False)
        # scikit-learn's checks take whatever gives probabilities for such a matrix to be a classifier.
        if issparse(X) and not isinstance(table, SparseTable):
            raise InputError(
                "predict_proba takes a sparse matrix of so few columns as X.toarray()", field="data"
            )
        probabilities = np.zeros((table.n_rows, len(self.classes_)))
        self.model_.predictor.predict(table, probabilities).warn()
        return probabilities

    def transform(self, X: Any) -> Floats:
        """The distance to each cluster's mean, in the clustered space. A row with no usable value has NaN."""
        table = self._table(X, fitting=False)
        return self.model_.predictor.distances(table)

    def score(self, X: Any, y: None = None, sample_weight: Any = None) -> float:
        """Minus the sum of squared distances to the nearest mean, as `KMeans` has it."""
        table = self._table(X, fitting=False)
        squares = self.model_.predictor.distances(table).min(axis=1) ** 2
        weights = _weights(sample_weight, table.n_rows)
        return -float(np.nansum(squares if weights is None else squares * weights))

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """The names of the columns of `transform`."""
        check_is_fitted(self)
        if input_features is not None:
            if not np.array_equal(input_features, getattr(self, "feature_names_in_", input_features)):
                raise InputError("input_features is not equal to feature_names_in_")
            if len(input_features) != self.n_features_in_:
                raise InputError(f"input_features should have length equal to {self.n_features_in_}")
        return np.array([f"autocluster{number}" for number in self.classes_], dtype=object)

    @property
    def profiles_(self) -> Any:
        """A row for each cluster: in a pandas frame if that is what was fitted, else in a polars one."""
        check_is_fitted(self)
        rows = [
            each.model_dump(include={"cluster", "name", "description", "size", "share"})
            | {"rule": each.rule.text if each.rule else None}
            | {f"mean_{column}": mean for column, mean in each.center.items()}
            for each in self.result_.clusters
        ]
        if not self._fitted_on_pandas:
            return pl.DataFrame(rows, schema_overrides={"name": pl.String, "rule": pl.String})
        import pandas

        return pandas.DataFrame(rows)

    def _spec(self) -> Spec:
        fields = self.get_params()
        del fields["previous"]  # a spec only names a model
        seed = fields.pop("random_state")
        if seed is None or isinstance(seed, np.random.RandomState):
            seed = check_random_state(seed).randint(2**31 - 1)
        return Spec.parse(fields | {"seed": seed})

    def _table(self, X: Any, *, fitting: bool) -> Table:
        """Tables find their columns by name; arrays follow scikit-learn's rules, but may hold text."""
        if not fitting:
            check_is_fitted(self)
        is_records = isinstance(X, list) and X and isinstance(X[0], dict)
        if isinstance(X, Table) or hasattr(X, "columns") or is_records:
            table = as_table(X)
            if fitting:
                self.n_features_in_ = len(table.names)
                self.feature_names_in_ = np.array(table.names, dtype=object)
            return table
        if not fitting and hasattr(self, "feature_names_in_"):
            return as_table(X)
        if _has_words(X):
            table = as_table(X)
            validate_data(self, np.empty((1, len(table.names))), reset=fitting, skip_check_array=True)
            return table
        rules = {"dtype": np.float64, "ensure_all_finite": False, "accept_sparse": "csr"}
        return as_table(validate_data(self, X, reset=fitting, **rules))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _html_repr(self) -> str:
        """A notebook shows a fitted estimator as its report."""
        if not hasattr(self, "result_"):
            return str(super()._html_repr())
        from autok.report.html import render_embedded  # matplotlib is slow to import

        return render_embedded(self.result_, self._chart_data)


def _has_words(X: Any) -> bool:
    """Whether an array, a list or a series holds any text that is not a plain number."""
    cells = np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)
    if cells.dtype.kind not in "OUS":
        return False
    try:
        cells.astype(np.float64)
    except (TypeError, ValueError):
        return any(isinstance(cell, str | bytes) for cell in cells.flat)
    return False


def _weights(sample_weight: Any, n_rows: int) -> Floats | None:
    if sample_weight is None:
        return None
    weights: Floats = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight"
    )
    if weights.shape != (n_rows,) or weights.min() < 0:
        message = f"sample_weight: it must have a number, zero or more, for each of the {n_rows:,} rows"
        raise InputError(message, field="sample_weight")
    return weights
