"""Run several methods with many seeds on one table, and say which did best."""

from autok.comparison.outcome import Comparison, MethodSummary, Run, Spread, TTest
from autok.comparison.running import check, compare, run_once
from autok.comparison.spec import ComparisonSpec
from autok.comparison.statistics import summarize

__all__ = [
    "Comparison",
    "ComparisonSpec",
    "MethodSummary",
    "Run",
    "Spread",
    "TTest",
    "check",
    "compare",
    "run_once",
    "summarize",
]
