"""The colour and shape of each cluster, the same in every chart and table."""

from typing import NamedTuple

INK, MUTED, RULE, ACCENT = "#1c2430", "#5b6675", "#e3e7ec", "#0b5fa5"
PAPER, FRAME = "#ffffff", "#c5ccd6"

# From the palettes of Okabe and Ito and of Paul Tol, which were made for colour-blind readers.
_COLOURS = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9",
    "#d55e00", "#332288", "#999933", "#882255", "#44aa99", "#3d3d3d",
)  # fmt: skip
# The colours that the stylesheet changes in the dark theme, by its names for them.
_VARIABLES = {
    INK: "ink", MUTED: "muted", RULE: "rule", ACCENT: "accent", PAPER: "paper", FRAME: "frame",
    "#0072b2": "blue", "#332288": "indigo", "#882255": "wine", "#3d3d3d": "charcoal",
}  # fmt: skip
# A matplotlib marker and the same shape as an SVG path, 12 units across.
_SHAPES = (
    ("o", "M1 6a5 5 0 1 0 10 0a5 5 0 1 0-10 0"),
    ("s", "M1.5 1.5h9v9h-9z"),
    ("^", "M6 .5l5.5 10h-11z"),
    ("D", "M6 0l6 6-6 6-6-6z"),
    ("v", "M6 11.5l5.5-10h-11z"),
)


class Mark(NamedTuple):
    colour: str
    marker: str
    path: str


_NOISE = Mark("#a9b1bc", "X", "M3 1l3 3 3-3 2 2-3 3 3 3-2 2-3-3-3 3-2-2 3-3-3-3z")


def mark(cluster: int) -> Mark:
    """Colours and shapes take turns at different rates, so the first 55 clusters all look different."""
    colour, shape = _COLOURS[cluster % len(_COLOURS)], _SHAPES[cluster % len(_SHAPES)]
    return _NOISE if cluster < 0 else Mark(colour, *shape)


def themed(colour: str) -> str:
    """`colour` for an SVG attribute, such that it follows the reader's theme."""
    return f"var(--{_VARIABLES[colour]}, {colour})" if colour in _VARIABLES else colour
