"""A small file to cluster, in the current folder."""

import pytest

from tests.support import blobs_csv


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "table.csv"
    path.write_bytes(blobs_csv())
    return path
