"""`ward`: merge the two clusters whose union adds least inertia, again and again (Ward 1963)."""

from autok.core.problem import Partition, Problem
from autok.methods.common.agglomerative import fit_tree


def fit(problem: Problem) -> Partition:
    return fit_tree(problem, "Ward's linkage", ward=True)
