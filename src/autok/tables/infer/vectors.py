"""Find the numbered columns that together are an embedding."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping

from autok.numeric.arrays import Floats

_NUMBERED = re.compile(r"(.*?)[\[_. -]?\d+\]?")
_FEWEST_COLUMNS = 64  # the narrowest embeddings in use; fewer numbered columns are more often readings


def find_vectors(names: Mapping[int, str], values: Callable[[int], Floats]) -> dict[str, list[int]]:
    """The positions of `embedding[0]`, `embedding[1]` and so on, by the name that they share.

    Most must fall on both sides of zero, unlike answers, counts and spectra.
    """
    by_stem = defaultdict(list)
    for position, name in names.items() if len(names) >= _FEWEST_COLUMNS else ():
        if numbered := _NUMBERED.fullmatch(name):
            by_stem[numbered[1]].append(position)
    return {
        stem: group
        for stem, group in by_stem.items()
        if len(group) >= _FEWEST_COLUMNS and 2 * sum(bool((values(p) < 0).any()) for p in group) > len(group)
    }
