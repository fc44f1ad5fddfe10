"""Each row's likeliest component by its stated cells alone, where the columns are taken as independent."""

from typing import NamedTuple

import numpy as np

from autok.numeric.arrays import Floats, Ints
from autok.numeric.jit import kernel


class Marginals(NamedTuple):
    """A component's score is its prior plus `square * x² + slope * x + intercept` for each stated cell x."""

    priors: Floats
    squares: Floats  # columns x components, as are the next two
    slopes: Floats
    intercepts: Floats

    @classmethod
    def of_gaussians(cls, priors: Floats, means: Floats, precisions: Floats) -> "Marginals":
        """From components by columns. A precision of 0 ignores the column."""
        scales = np.log(np.where(precisions > 0, precisions, 1))
        terms = -precisions / 2, precisions * means, (scales - precisions * means**2) / 2
        return cls(priors, *(np.ascontiguousarray(term.T) for term in terms))

    def likeliest(self, cells: Floats) -> Ints:
        """The first on a tie."""
        return _likeliest(cells, *self)


@kernel
def _likeliest(cells: Floats, priors: Floats, squares: Floats, slopes: Floats, intercepts: Floats) -> Ints:
    winners, scores = np.empty(len(cells), np.int32), np.empty(len(priors))
    for row in range(len(cells)):
        for component in range(len(priors)):
            scores[component] = priors[component]
        for column in range(cells.shape[1]):
            x = cells[row, column]
            if not np.isnan(x):
                for component in range(len(priors)):
                    slope = squares[column, component] * x + slopes[column, component]
                    scores[component] += slope * x + intercepts[column, component]
        winners[row] = scores.argmax()
    return winners
