"""A treemap of topics: a tile for each, with like ones side by side and in one colour."""

from collections.abc import Iterator
from typing import NamedTuple
from unicodedata import east_asian_width

import numpy as np

from autok.numeric.arrays import Floats
from autok.profile.topics.ordering import TopicOrder
from autok.profile.wording import counted
from autok.report.palette import mark
from autok.result import ClusterProfile, Result

_WIDTH = 1040  # pixels, as is the page
_HEIGHTS, _TILE_AREA = (360, 4000), 4800  # the map grows until an average tile has room for a word or two
_SMALLEST_TILE = 0.4  # of the average; a smaller one could not be labelled
_MOST_THEMES, _TOPICS_TO_A_THEME = 10, 3  # the palette has about as many colours
_EVEN_ENOUGH = 0.25  # of an area, at least, on each side of a cut; a more uneven one leaves slivers
_WIDE = 1.5  # times its height; only a wider box is cut into left and right, since words need wide tiles
_FONT_SIZES = (15, 13, 11, 10, 9)
_LETTER, _LINE, _PADDING = 0.62, 1.2, 4  # the first two as shares of the font's size
_MOST_LINES = 5


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


class Tile(NamedTuple):
    cluster: ClusterProfile
    box: Box
    colour: str
    font_size: int
    lines: list[str]  # its number, then its words


class TopicMap(NamedTuple):
    width: int
    height: int
    tiles: list[Tile]  # in the order of the result's clusters


def topic_map(result: Result, order: TopicOrder) -> TopicMap:
    sizes, gaps = np.array(result.sizes, float)[order.clusters], np.array(order.gaps)
    height = int(np.clip(result.k * _TILE_AREA / _WIDTH, *_HEIGHTS))
    boxes = _divide(Box(0, 0, _WIDTH, height), np.maximum(sizes, _SMALLEST_TILE * sizes.mean()), gaps)
    borders = np.argsort(-gaps, kind="stable")[: min(_MOST_THEMES, result.k // _TOPICS_TO_A_THEME) - 1]
    themes = np.searchsorted(np.sort(borders), np.arange(result.k))
    tiles = {
        index: Tile(result.clusters[index], box, mark(theme).colour, *_label(result.clusters[index], box))
        for index, box, theme in zip(order.clusters, boxes, themes.tolist(), strict=True)
    }
    return TopicMap(_WIDTH, height, [tiles[index] for index in range(result.k)])


def _divide(box: Box, areas: Floats, gaps: Floats) -> Iterator[Box]:
    """Cut across the longer side, at the widest gap of those that leave the two parts even enough."""
    if len(areas) == 1:
        yield Box(*(round(float(side), 1) for side in box))
        return
    shares = np.cumsum(areas)[:-1] / areas.sum()
    evenness = np.minimum(shares, 1 - shares)
    at = int(np.where(evenness >= min(_EVEN_ENOUGH, evenness.max()), gaps, -1).argmax())
    x, y, width, height = box
    if width >= _WIDE * height:
        part = width * shares[at]
        first, second = Box(x, y, part, height), Box(x + part, y, width - part, height)
    else:
        part = height * shares[at]
        first, second = Box(x, y, width, part), Box(x, y + part, width, height - part)
    yield from _divide(first, areas[: at + 1], gaps[:at])
    yield from _divide(second, areas[at + 1 :], gaps[at + 1 :])


def _label(cluster: ClusterProfile, box: Box) -> tuple[int, list[str]]:
    """The largest font in which the first two words fit, and as many words as then do."""
    words = [cluster.name] if cluster.name else cluster.keywords or _without_keywords(cluster)
    for size in _FONT_SIZES:
        room, lines = (box.width - 2 * _PADDING) / (_LETTER * size), (box.height - _PADDING) / (_LINE * size)
        if max(map(_width, words[:2])) <= room and lines >= len(words[:2]) + 1:
            break
    shown = [str(cluster.cluster), *words][: min(int(lines), _MOST_LINES)]
    return size, [
        _fitted(line, room) for line in (shown if lines >= 2 else [f"{cluster.cluster} {words[0]}"])
    ]


def _without_keywords(cluster: ClusterProfile) -> list[str]:
    described = [each.value for each in cluster.categories if each.value in cluster.description]
    return [*described[:1], counted(cluster.size, "row")]


def _width(text: str) -> int:
    """In Latin letters."""
    return sum(1 + (east_asian_width(letter) in "WF") for letter in text)


def _fitted(word: str, room: float) -> str:
    if _width(word) <= room:
        return word
    return word[: max(1, int(len(word) * (room - 1) / _width(word)))] + "…"
