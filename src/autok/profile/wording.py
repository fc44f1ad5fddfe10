"""Numbers as people read them."""

import math
from itertools import pairwise

_OBJECTIVES = {
    "cs": ("CS measure", "lower"),
    "silhouette": ("Mean silhouette", "higher"),
    "calinski_harabasz": ("Calinski-Harabasz index", "higher"),
    "davies_bouldin": ("Davies-Bouldin index", "lower"),
    "elbow": ("Sharpness of the bend in inertia", "higher"),
    "bic": ("Bayesian information criterion", "lower"),
}
_MAGNITUDES = ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k"))
_MOST_DECIMALS = 6  # in a column of figures; those that agree so far may read alike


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


def common_decimals(values: list[float]) -> int:
    """For a column of figures: three digits of the largest, two of the least, and more to tell any apart."""
    sizes = sorted({round(abs(value), _MOST_DECIMALS) for value in values} - {0})
    if all(size % 1 == 0 for size in sizes):
        return 0
    finest = min(sizes[-1] / 100, sizes[0] / 10, *(after - before for before, after in pairwise(sizes)))
    return max(0, -math.floor(math.log10(finest) + 1e-6))  # the margin absorbs a difference's rounding


def percent(share: float) -> str:
    """Never 0% for a few, nor 100% for nearly all."""
    return "<1%" if 0 < share <= 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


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
