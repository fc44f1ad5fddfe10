"""A run that follows a previous model: its columns, its scaling, and its clusters under their numbers."""

from autok.refit.changes import count_moves, describe_changes
from autok.refit.posing import pose
from autok.refit.search import refit, unchanged

__all__ = ["count_moves", "describe_changes", "pose", "refit", "unchanged"]
