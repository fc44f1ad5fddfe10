"""`average_link`: merge the two clusters whose rows are closest on average, again and again."""

from autok.methods.agglomerative import fit_tree
from autok.problem import Partition, Problem


def fit(problem: Problem) -> Partition:
    return fit_tree(problem, "Average linkage", ward=False)
