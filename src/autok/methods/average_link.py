"""`average_link`: merge the two clusters whose rows are closest on average, again and again."""

from autok.core.problem import Partition, Problem
from autok.methods.common.agglomerative import fit_tree


def fit(problem: Problem) -> Partition:
    return fit_tree(problem, "Average linkage", ward=False)
