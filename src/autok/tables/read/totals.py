"""Take off what spreadsheets leave round a table: empty columns to its right and rows of totals below."""

import math
import re
from dataclasses import replace

import numpy as np

from autok.notes import Note
from autok.numeric.arrays import Floats
from autok.tables.infer.numbers import read_numbers
from autok.tables.table import Table, made_up_name

_SUMMARY = re.compile(
    r"(?i)\s*(?:(?:grand|overall|sub)[- ]?)?(?:"
    r"(?P<total>totals?|totale|totaal|sum|summ[ae]|suma|soma|somme|gesamt\w*|insgesamt|razem|celkem|toplam"
    r"|итого?|всего|合計|合计|総計|总计|합계)"
    r"|(?P<mean>average|avg|mean|mittelwert|durchschnitt|moyenne|promedio|среднее|平均)"
    r"|(?P<other>median|min|minimum|max|maximum|count|std|stdev))\b"
)
_TOLERANCE = 0.005  # cells are often shown rounded, and summed unrounded
_UNLABELLED_TOLERANCE = 1e-4  # stricter, as nothing else says that the row is a total
_LABEL_COLUMNS = 3  # a total's label stands in one of the first columns
_MOST_SUMMARIES = 8  # rows; about as many as `_SUMMARY` knows statistics
_FEWEST_ADDENDS = 5  # fewer numbers may add up to the next by chance


def without_empty_columns(table: Table) -> Table:
    width = len(table.names)
    while width > 1 and table.names[width - 1] == made_up_name(width - 1) and _is_empty(table, width - 1):
        width -= 1
    # A headerless row or two may just lack their last values.
    if width < len(table.names) and (table.origin.named or table.n_rows > 2):
        return _cut(table, table.n_rows, width)
    return table


def without_totals(table: Table, has_rows_above: bool = False) -> Table:
    """Of a file's last block, a total is known by passing the sum of the rows that are at hand."""
    with np.errstate(all="ignore"):
        count = _labelled_summaries(table, has_rows_above) or int(_ends_in_bare_sums(table))
    if not count:
        return table
    end = table.n_rows - count
    place = "the last rows" if has_rows_above else table.place(end)
    message = f"The totals in {place}{' and below' * (count > 1)} were skipped."
    notes = [*table.notes, Note(code="totals_skipped", message=message)]
    return replace(_cut(table, end, len(table.names)), notes=notes)


def _is_empty(table: Table, position: int) -> bool:
    return table.column(position).null_count() == table.n_rows


def _cut(table: Table, n_rows: int, width: int) -> Table:
    columns = [table.column(position).head(n_rows) for position in range(width)]
    return replace(table, names=table.names[:width], cells=columns)


def _labelled_summaries(table: Table, has_rows_above: bool) -> int:
    """How many of the last rows say that they are totals or the like, if some column bears that out."""
    kinds: dict[int, str] = {}
    for row in range(table.n_rows - 1, max(1, table.n_rows - 1 - _MOST_SUMMARIES), -1):
        if not (kind := _summary_kind(table, row)):
            break
        kinds[row] = kind
    if not kinds:
        return 0
    columns = _number_columns(table)

    def fit(start: int) -> tuple[int, float]:
        errors = [
            error
            for row in range(start, table.n_rows)
            for values in columns
            if (error := _error(kinds[row], values[:start], values[row], has_rows_above)) <= _TOLERANCE
        ]
        return len(errors), -sum(errors)

    start = max(kinds, key=fit)  # the last customer may be called Max
    return table.n_rows - start if fit(start)[0] else 0


def _summary_kind(table: Table, row: int) -> str | None:
    """A label that other rows share, such as a rating of "average", is data."""
    for position in range(min(_LABEL_COLUMNS, len(table.names))):
        cells = table.column(position)
        found = isinstance(label := cells[row], str) and _SUMMARY.match(label)
        if found and (cells == label).sum() == 1:
            return found.lastgroup
    return None


def _error(kind: str, data: Floats, stated: float, has_rows_above: bool) -> float:
    """How far a stated total or mean is from that of `data`, as a share of it."""
    if kind == "other" or not stated:
        return math.inf
    if kind == "total" and has_rows_above:
        return 0 if stated > np.nansum(np.abs(data)) else math.inf
    count = np.count_nonzero(~np.isnan(data)) if kind == "mean" else 1
    return float(abs(np.nansum(data) / count / stated - 1))


def _ends_in_bare_sums(table: Table) -> bool:
    """Whether the last row holds nothing but the sums of its columns, as a spreadsheet's AutoSum leaves."""
    first = table.column(0)
    if table.n_rows <= _FEWEST_ADDENDS or not (
        (corner := first[-1]) is None
        or (first.dtype.is_numeric() and math.isclose(first.sum(), 2 * corner, rel_tol=_TOLERANCE))
    ):
        return False
    columns = enumerate(_number_columns(table))
    filled = [values for position, values in columns if table.column(position)[-1] is not None]
    return len(filled) >= (1 if corner is None else 2) and all(
        np.count_nonzero(np.nan_to_num(values[:-1])) >= _FEWEST_ADDENDS
        and np.nanmax(np.abs(values[:-1])) < abs(values[-1])
        and math.isclose(np.nansum(values[:-1]), values[-1], rel_tol=_UNLABELLED_TOLERANCE)
        for values in filled
    )


def _number_columns(table: Table) -> list[Floats]:
    found = read_numbers(table, range(len(table.names)))
    return [found[position].values for position in sorted(found)]
