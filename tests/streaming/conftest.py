import pytest


@pytest.fixture
def small_parts(monkeypatch):
    """Thousands of rows are then treated as millions are."""
    for name, value in {
        "autok.parts.sizes._WHOLE_ROWS": 5000,
        "autok.parts.sizes._SAMPLE_ROWS": (2500, 2500),
        "autok.parts.sizes._BATCH_CELLS": 6000,
        "autok.parts.sizes._FEWEST_BATCH_ROWS": 700,
        "autok.streaming.pieces.PIECE_BYTES": 100_000,
        "autok.streaming.source._LEAST_PART_BYTES": 50_000,
        "autok.tables.read.blocks.BLOCK_BYTES": 150_000,
    }.items():
        monkeypatch.setattr(name, value)
