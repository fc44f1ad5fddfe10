"""`ward`: merge the two clusters whose union adds least inertia, again and again (Ward 1963)."""

from autok.methods.agglomerative import fit_tree
from autok.problem import Partition, Problem


def fit(problem: Problem) -> Partition:
    return fit_tree(problem, "Ward's linkage", ward=True)
