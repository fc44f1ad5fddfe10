"""Folders stay small enough to take in at a glance."""

from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
MOST_FILES = 16


@pytest.mark.parametrize("top", ["src", "service", "worker"])
def test_no_folder_holds_too_many_python_files(top):
    counts = Counter(path.parent.relative_to(ROOT) for path in (ROOT / top).rglob("*.py"))
    assert counts
    assert {folder: count for folder, count in counts.items() if count > MOST_FILES} == {}
