"""Read a column in the role that the spec gives it."""

from dataclasses import replace

import numpy as np

from autok.errors import InputError
from autok.spec import StatedRole
from autok.tables.infer.categories import MOST_FEATURE_LEVELS, count_levels
from autok.tables.infer.column import Column
from autok.tables.infer.scales import find_scale
from autok.tables.lazy import pl
from autok.tables.moments import printable
from autok.tables.table import Table, quoted


def with_stated_role(table: Table, position: int, column: Column, role: StatedRole) -> Column:
    """`column` is what was inferred. For the role `number`, it has been read as numbers if it has any."""
    has_dates = column.role == "date"
    column = replace(column, role=role, reason=f"roles gives it the role {role}", is_stated=True, scale=None)
    if role == "number" and column.numbers is None:
        raise _refusal(table, position, "cannot be a number, because none of its values is one")
    if (
        role not in ("id", "date")
        and has_dates
        and printable(table.column(position)).dtype != table.column(position).dtype
    ):
        raise _refusal(
            table, position, "can only be left out, because it has dates outside the years 1 to 9999"
        )
    if role == "ordered":
        cells = table.column(position)
        if column.numbers:  # these are free of codes for "missing", and of a decimal comma
            cells = pl.Series(np.ascontiguousarray(column.numbers.values), nan_to_null=True)
        levels = count_levels(cells)
        column.scale = find_scale(cells, levels, is_stated=True)
        if levels.distinct > MOST_FEATURE_LEVELS:
            why = (
                f"it has {levels.distinct:,} different values, and the most allowed is {MOST_FEATURE_LEVELS}"
            )
            raise _refusal(table, position, f"cannot be ordered, because {why}")
        if column.scale is None:
            advice = "Number them, as in '1 - Poor', or give the column an ordered type"
            raise _refusal(table, position, f"has answers whose order is not known. {advice}")
    if role == "category":
        column.numbers = None
    return column


def _refusal(table: Table, position: int, reason: str) -> InputError:
    name = table.names[position]
    return InputError(f"roles: {quoted(name)} {reason}", field="roles", column=name)
