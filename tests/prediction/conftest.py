"""A model of customers, as it is after saving and loading."""

import pytest

from autok import AutoCluster, Model
from tests.prediction.samples import customers


@pytest.fixture(scope="session")
def model():
    frame = customers(3000, 0)
    fitted = AutoCluster(method="kmeans", k=3, columns=frame.columns).fit(frame)
    return Model.from_json(fitted.model_.model_dump_json().encode())
