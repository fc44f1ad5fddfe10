"""Tell a continuum, which is worth dividing, from one plain cloud, which is not."""

import numpy as np

from autok.methods.auto.views.sample import Sample
from autok.preprocess.skew import is_skewed

_SURELY_RELATED = 1.25  # times what chance gives any one column, since here every column has a try
_FEWEST_ROWS = 40  # in fewer, chance makes columns look skewed and related
_MANY_TIES = 0.15  # of the rows at one value, such as those who never bought


def is_continuum(sample: Sample) -> bool:
    """Whether a column of answers, counts or amounts is related to another.

    Unrelated columns are a plain cloud whatever their shapes, and so are related ones that are all symmetric
    measurements: any cut through such a cloud is as good as the next.
    """
    if sample.is_repeat is not None:  # a block of one row relates every column to every other
        sample = sample.among(~sample.is_repeat)
    if len(sample.rows) < _FEWEST_ROWS:
        return False
    ordered = np.sort(sample.values, axis=0)
    run = int(_MANY_TIES * len(ordered)) + 1
    tied = (ordered[run:] == ordered[: len(ordered) - run]).any(axis=0)
    uneven = sample.varying & (sample.coded | tied | is_skewed(sample.values))
    return bool(uneven.any() and (sample.relatedness[uneven] > _SURELY_RELATED).any())
