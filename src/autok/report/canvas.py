"""Draw with matplotlib and get SVG that can stand inside a page with a strict content security policy."""

import re
from collections.abc import Callable
from io import StringIO
from threading import Lock
from typing import Any
from xml.etree import ElementTree

import matplotlib.style
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from autok.report.palette import FRAME, MUTED, RULE, themed

_POINTS_AN_INCH = 72
_STYLE: dict[str, Any] = {
    "svg.fonttype": "none",  # the browser sets the text, which keeps it sharp, small and selectable
    "svg.hashsalt": "autok",
    "text.parse_math": False,
    "font.size": 12,
    "axes.edgecolor": FRAME,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "xtick.major.pad": 7,
    "ytick.major.pad": 6,
}
_LONG_DECIMAL = re.compile(r"(\.\d)\d+")
_SVG, _XLINK = "{http://www.w3.org/2000/svg}", "{http://www.w3.org/1999/xlink}"
_drawing = Lock()  # matplotlib's settings and font cache belong to the whole process


def draw(
    name: str,
    alt: str,
    paint: Callable[[Axes], None],
    size: tuple[int, int] = (420, 260),
    overlay: Callable[[Axes], None] | None = None,
) -> Markup:
    """`name` must be unique in the page. Users' text belongs in the HTML around a chart, never in `paint`.

    `overlay` paints last, when the axes have their final size and limits.
    """
    width, height = size
    written = StringIO()
    with _drawing, matplotlib.style.context(["default", _STYLE]):
        figure = Figure((width / _POINTS_AN_INCH, height / _POINTS_AN_INCH), _POINTS_AN_INCH, frameon=False)
        axes = figure.add_subplot(facecolor="none")
        paint(axes)
        ticks = axes.yaxis.get_major_formatter().format_ticks(list(axes.get_yticks()))
        widest = max(map(len, ticks), default=0)
        left, bottom = 14 + 9 * widest, 28 if len(axes.get_xticks()) else 8
        figure.subplots_adjust(left / width, bottom / height, 1 - 16 / width, 1 - 10 / height)
        if overlay:
            axes.apply_aspect()
            overlay(axes)
        figure.savefig(written, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return _inline(ElementTree.fromstring(written.getvalue()), name, alt)


def _inline(root: ElementTree.Element, name: str, alt: str) -> Markup:
    for parent in list(root.iter()):
        parent.tag = parent.tag.removeprefix(_SVG)
        parent[:] = [child for child in parent if child.tag != f"{_SVG}style"]
        parent.tail = None
        if parent.tag != "text":
            parent.text = None
        parent.attrib = _plain_attributes(parent, name)
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img", "aria-label": alt, "class": "chart"}
    for group in root.iter("g"):
        _hoist_shared_paint(group)
    return Markup(ElementTree.tostring(root, encoding="unicode"))


def _plain_attributes(element: ElementTree.Element, name: str) -> dict[str, str]:
    """Styles as attributes, which a policy need not allow; ids that differ between charts; short numbers."""
    found = dict(element.attrib)
    for declaration in filter(None, found.pop("style", "").split(";")):
        key, _, value = declaration.partition(":")
        if not key.strip().startswith("font"):
            found[key.strip()] = themed(value.strip())
    if (identifier := found.pop("id", None)) and element.tag != "g":
        found["id"] = f"{name}-{identifier}"
    if target := found.pop(f"{_XLINK}href", None):
        found["href"] = target.replace("#", f"#{name}-")
    if "clip-path" in found:
        found["clip-path"] = found["clip-path"].replace("#", f"#{name}-")
    for key in found.keys() & {"x", "y", "d", "transform"}:
        found[key] = " ".join(_LONG_DECIMAL.sub(r"\1", found[key]).split())
    return found


def _hoist_shared_paint(group: ElementTree.Element) -> None:
    """The dots of a series are painted alike: saying so once makes a scatter a third of the size."""
    dots = group.findall("use")
    if len(dots) == len(group) > 1:
        for key in sorted(dots[0].attrib.keys() - {"href", "x", "y"}):
            group.set(key, dots[0].attrib[key])
            for dot in dots:
                del dot.attrib[key]
