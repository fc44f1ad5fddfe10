"""Numbers and column names as people read them."""

import math
import re
from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise

_UNIT = re.compile(r"\s*(\([^()]*\)|\[[^\[\]]*\]|_(mm|cm|km|g|mg|kg|ml|ms|pct|usd|eur|gbp))$", re.IGNORECASE)
_JOINT = re.compile(r"(?<=[^\W_])_(?=[^\W\d_])")
_LONGEST_NAME = 40  # characters; three such names still make a readable description
_OBJECTIVES = {
    "cs": ("CS measure", "lower"),
    "silhouette": ("Mean silhouette", "higher"),
    "calinski_harabasz": ("Calinski-Harabasz index", "higher"),
    "davies_bouldin": ("Davies-Bouldin index", "lower"),
    "elbow": ("Sharpness of the bend in inertia", "higher"),
    "bic": ("Bayesian information criterion", "lower"),
}
_MAGNITUDES = ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k"))


def number(value: float, spread: float = 0.0) -> str:
    """Three significant digits, or as many more as it takes to see a difference of `spread`."""
    if value == 0:
        return "0"
    magnitude = math.floor(math.log10(abs(value)))
    finest = min(magnitude - 2, math.floor(math.log10(spread)) - 1) if spread > 0 else magnitude - 2
    finest = max(finest, magnitude - 14)
    if not -5 < magnitude < 13:
        return f"{value:.{magnitude - finest + 1}g}"
    grouping = "," if magnitude > 3 else ""  # years have none
    text = f"{value:{grouping}.{max(0, -finest)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def rough(value: float) -> str:
    """Two significant digits, which is all that a spread is good for."""
    return number(float(f"{value:.2g}"))


def about(value: float, lower: float, upper: float) -> str:
    """`value` to no more digits than matter, where the bulk of the values runs from `lower` to `upper`."""
    if value == 0 or not upper > lower:
        return exact(value)
    place = math.floor(math.log10(upper - lower)) - 1
    second_digit = math.floor(math.log10(abs(value))) - 1
    # Away from zero, two digits are both enough and needed: 86,000, and 30 in a tail that runs to 9,000.
    if not lower < 0 < upper and 10.0**second_digit <= (upper - lower) / 2:
        place = second_digit
    return exact(round(value, -place))


def exact(value: float) -> str:
    """Every digit that a person would have typed."""
    return number(float(f"{value:.15g}"), abs(value) * 1e-13)


def percent(share: float) -> str:
    """Never 0% for a few, nor 100% for nearly all."""
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def short_names(names: list[str]) -> list[str]:
    """`names` as words on one line, without their units, unless that would make two of them alike."""
    return _as_words(names, lambda unit: "")


def readable_names(names: list[str]) -> list[str]:
    """As `short_names`, with the units that a figure needs: "bill length (mm)"."""
    return _as_words(names, lambda unit: f" ({unit[2]})" if unit[2] else unit[0])


def _as_words(names: list[str], write_unit: Callable[[re.Match[str]], str]) -> list[str]:
    whole = shortened(names, 4 * _LONGEST_NAME)
    words = [_JOINT.sub(" ", _UNIT.sub(write_unit, name) or name) for name in whole]
    return shortened(words if len(set(words)) == len(words) else whole)


def shortened(names: list[str], longest: int = _LONGEST_NAME) -> list[str]:
    """`names` on one line each and cut in the middle, but never so that different ones read alike."""
    whole = [" ".join(name.split()) for name in names]
    alike = defaultdict(set)
    for name in whole:
        alike[_clipped(name, longest)].add(name)
    short: dict[str, str] = {}
    for clipped, group in alike.items():
        parts = _differing_parts(group, longest) if len(group) > 1 else dict.fromkeys(group, clipped)
        apart = len({*parts.values()} - {*short.values()}) == len(group)
        short |= parts if apart else {name: name for name in group}
    return [short[name] for name in whole]


def _differing_parts(names: set[str], longest: int) -> dict[str, str]:
    """Each name from the first word that not all of them share."""
    first, last = min(names), max(names)
    shared = next((at for at, letter in enumerate(first) if letter != last[at]), len(first))
    start = first.rfind(" ", 0, shared) + 1
    return {name: _clipped("…" * bool(start) + name[start:], longest, front=0.75) for name in names}


def _clipped(name: str, longest: int, front: float = 0.5) -> str:
    kept = int(longest * front)
    return name if len(name) <= longest else f"{name[:kept]}…{name[kept + 1 - longest :]}"


def tick_labels(values: list[float]) -> list[str]:
    """Short labels for rising `values`, such as 20k and 1.5M, with the digits that tell them apart."""
    step = min((after - before for before, after in pairwise(values)), default=0.0)
    unit, suffix = next(
        ((u, s) for u, s in _MAGNITUDES if u <= 5 * step and 2 * u < values[-1] - values[0] < 1e4 * u),
        (1.0, ""),
    )
    return [
        number(value / unit, step / unit) + suffix if abs(value) > step * 1e-6 else "0" for value in values
    ]


def objective(name: str | None, method: str) -> tuple[str, str]:
    """What a result's scores are called, and whether "higher" or "lower" is better."""
    unnamed = "How well the best partition is expected to match real groups" if method == "auto" else "Score"
    return _OBJECTIVES[name] if name else (unnamed, "higher")
