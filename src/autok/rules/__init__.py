"""For each cluster, a few conditions that pick out its rows."""

from autok.rules.finding import find_rules

__all__ = ["find_rules"]
