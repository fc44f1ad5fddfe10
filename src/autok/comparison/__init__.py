"""Run several methods with many seeds on one table, and say which did best."""

from autok.comparison.outcome import Comparison, Run, Spread
from autok.comparison.running import check, compare, run_once
from autok.comparison.spec import ComparisonSpec
from autok.comparison.statistics import summarize

__all__ = ["Comparison", "ComparisonSpec", "Run", "Spread", "check", "compare", "run_once", "summarize"]
