"""Cluster a table and find the number of clusters."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from autok.errors import AutokError, InputError, LimitError
from autok.version import __version__

if TYPE_CHECKING:
    from autok.client import Client
    from autok.comparison import compare
    from autok.estimator import AutoCluster
    from autok.indices.cs import cs_score
    from autok.model import Model
    from autok.prediction.outcome import Drift, Prediction, PredictionWarning
    from autok.result import Result
    from autok.spec import Spec

__all__ = [
    "AutoCluster",
    "AutokError",
    "Client",
    "Drift",
    "InputError",
    "LimitError",
    "Model",
    "Prediction",
    "PredictionWarning",
    "Result",
    "Spec",
    "__version__",
    "compare",
    "cs_score",
]

# Loaded on first use, so that importing the package does not import numba or scikit-learn.
_HOMES = {
    "AutoCluster": "autok.estimator",
    "Client": "autok.client",
    "Drift": "autok.prediction.outcome",
    "Model": "autok.model",
    "Prediction": "autok.prediction.outcome",
    "PredictionWarning": "autok.prediction.outcome",
    "Result": "autok.result",
    "Spec": "autok.spec",
    "compare": "autok.comparison",
    "cs_score": "autok.indices.cs",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'autok' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
