"""From a row's values to its point, as `Layout` and `Space` give it."""

import math
from collections.abc import Sequence

import numpy as np
from sqlglot import exp

from autok.numeric.arrays import Floats, Ints
from autok.preprocess.layout import Layout
from autok.preprocess.scaling import FARTHEST, Space
from autok.sql.expressions import (
    NEGLIGIBLE,
    Sql,
    as_double,
    case,
    coalesce,
    integer,
    interpolate,
    is_null,
    number,
    square,
    stated_total,
    total,
)
from autok.sql.steps import Steps

_SQUARABLE = 1e100  # sums of squares up to this, and down to its inverse, neither overflow nor underflow


def expand(values: Sequence[Sql], layout: Layout) -> list[Sql]:
    cells: list[Sql] = []
    for value, levels in zip(values, layout.levels, strict=True):
        cells += [_indicator(value, code) for code in range(levels)] or [value]
    for north, east in layout.sphere:
        latitude, longitude = (values[at] * number(math.pi / 180) for at in (north, east))
        cells[layout.starts[north]] = exp.Cos(this=latitude) * exp.Cos(this=longitude)
        cells[layout.starts[east]] = exp.Cos(this=latitude) * exp.Sin(this=longitude)
        cells.append(exp.Sin(this=latitude))
    return cells


def squarable(cell: Sql) -> Sql:
    return _rescaled(cell, 0, 1, 1 / _SQUARABLE, _SQUARABLE)


def unit_length(steps: Steps, cells: Sequence[Sql]) -> list[Sql]:
    """Missing cells are taken to be as large as stated ones."""
    stated = total(case((is_null(cell), number(0)), otherwise=number(1)) for cell in cells)
    length: Sql = exp.Sqrt(this=stated_total(map(square, cells)) * (number(len(cells)) / stated))
    length, *cells = steps.derive([length, *cells])
    return steps.derive([case((length > number(0), cell / length), otherwise=cell) for cell in cells])


def rescale(steps: Steps, cells: Sequence[Sql], space: Space, wanted: Ints) -> list[Sql]:
    """The `wanted` cells after every step between unit length and the projection."""
    columns = wanted.tolist()
    knees = dict(zip(space.log_columns.tolist(), space.log_knees.tolist(), strict=True))
    cells = [_asinh(cells[at], knees[at]) if at in knees else cells[at] for at in columns]
    cells = steps.derive_if_narrow(cells)
    for each in space.ranks:
        if each.column in columns:
            at = columns.index(each.column)
            cells[at] = interpolate(cells[at], each.knots.tolist(), each.ranks.tolist())
    parts = zip(steps.derive_if_narrow(cells), space.shift[wanted], space.factor[wanted], strict=True)
    return steps.derive_if_narrow([_rescaled(cell, float(shift), float(by)) for cell, shift, by in parts])


def project(cells: Sequence[Sql], projection: Floats) -> list[Sql]:
    return [
        total(cells[at] * number(axis[at]) for at in np.flatnonzero(abs(axis) >= NEGLIGIBLE).tolist())
        for axis in projection.T
    ]


def filled(cells: Sequence[Sql], fills: Sequence[Sql]) -> list[Sql]:
    return [coalesce(cell, fill) for cell, fill in zip(cells, fills, strict=True)]


def _indicator(value: Sql, code: int) -> Sql:
    return as_double(case((value.eq(integer(code)), integer(1)), (value >= integer(0), integer(0))))


def _asinh(cell: Sql, knee: float) -> Sql:
    """From the logarithm, since not every engine has ASINH."""
    size = exp.Abs(this=cell)
    ratio = size / number(knee)
    magnitude = case(
        (size <= number(knee * NEGLIGIBLE), number(0)),
        (size > number(knee * _SQUARABLE), exp.Ln(this=size) + number(math.log(2) - math.log(knee))),
        otherwise=exp.Ln(this=ratio + exp.Sqrt(this=square(ratio) + number(1))),
    )
    return exp.Sign(this=cell) * magnitude


def _rescaled(
    cell: Sql, shift: float, factor: float, least: float = NEGLIGIBLE, most: float = FARTHEST
) -> Sql:
    """The bounds are tested before the product, which PostgreSQL would fail on."""
    if not factor:
        return cell * number(0)
    offset, size = cell - number(shift), abs(factor)
    return case(
        (offset > number(most / size), number(math.copysign(most, factor))),
        (offset < number(-most / size), number(-math.copysign(most, factor))),
        (exp.Abs(this=offset) < number(least / size), number(0)),
        otherwise=offset * number(factor),
    )
