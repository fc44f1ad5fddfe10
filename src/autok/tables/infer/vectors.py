"""Find the numbered columns that together are an embedding."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping

from autok.numeric.arrays import Floats
from autok.preprocess.vectors import FEWEST_COLUMNS

_NUMBERED = re.compile(r"(.*?)[\[_. -]?\d+\]?")
_SAYS_EMBEDDING = re.compile(r"(?i)embed|(?<![a-z])(?:emb|vec|vector)(?![a-z])")
_FIRST_LOOK = 32  # rows; an embedding nearly always shows a sign in them, which spares a pass over all
_FEWEST_NAMED = 16  # columns, where their name says what they are; fewer may be a position or a force


def find_vectors(names: Mapping[int, str], values: Callable[[int], Floats]) -> list[int]:
    """The positions of columns such as `embedding[0]`, `embedding[1]` or `e0`, `e1`.

    Unless their name says what they are, they must be many, and fall on both sides of zero as answers,
    counts and spectra do not.
    """
    by_stem = defaultdict(list)
    for position, name in names.items() if len(names) >= _FEWEST_NAMED else ():
        if numbered := _NUMBERED.fullmatch(name):
            by_stem[numbered[1]].append(position)

    def is_vector(stem: str, group: list[int]) -> bool:
        if says_embedding(stem):
            return len(group) >= _FEWEST_NAMED
        if len(group) < FEWEST_COLUMNS:
            return False
        signed = sum(_has_negative(values(position)) for position in group)
        return 2 * signed > len(group)

    return sorted(position for stem, group in by_stem.items() if is_vector(stem, group) for position in group)


def _has_negative(values: Floats) -> bool:
    return bool((values[:_FIRST_LOOK] < 0).any() or (values < 0).any())


def says_embedding(name: str) -> bool:
    return bool(_SAYS_EMBEDDING.search(name))
