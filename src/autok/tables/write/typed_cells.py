"""Give cells that are held as text the types that xlsx and Parquet have, where nothing is lost by it."""

from __future__ import annotations

from autok.tables.infer.names import ID, LABEL, words_of
from autok.tables.infer.numerals import EXACT_DIGITS, EXACT_NUMBER, MISSING
from autok.tables.infer.roles import infer_roles
from autok.tables.lazy import pl
from autok.tables.table import Table

_WHOLE = r"^-?[0-9]+$"
_LIKE_A_CODE = r"^0[0-9]|^[0-9]+[eE][0-9]+$"  # 007, or 4E4: programs write an exponent with a sign or a point
_WHOLE_CODE = (
    rf"^(?:0[0-9]|\+|-?[0-9]{{{EXACT_DIGITS + 1}}})"  # its spelling or its last digits could be lost
)
_TESTED_ROWS = 2000
_MOMENT = r"^\d{4}-\d\d-\d\d(?: \d\d:\d\d:\d\d(?:\.\d+)?)?$"


def bare_numbers(table: Table) -> dict[int, pl.Series]:
    """For each column of text that holds numbers, those that are bare, with null in every other row."""
    texts = _untyped(table)
    if not texts:
        return {}
    part = Table([table.names[p] for p in texts], list(texts.values()), table.origin)
    found = {}
    for (position, cells), column in zip(
        texts.items(), infer_roles(part, literal=range(len(texts))), strict=True
    ):
        if column.numbers and column.numbers.ambiguous_row is None:
            values = pl.Series(column.numbers.values, nan_to_null=True)
            is_bare = (cells.str.contains(EXACT_NUMBER) & values.is_finite()).fill_null(False)
            if is_bare.any() and not _are_codes(table.names[position], cells, values, is_bare):
                found[position] = values.set(~is_bare, None)
    return found


def sheet_dates(table: Table) -> dict[int, pl.Series]:
    """The dates of each column in which a sheet mixed them with words, with null in every other row."""
    found = {}
    for position, cells in _untyped(table).items() if table.origin.options.sheet else ():
        if (is_moment := cells.str.contains(_MOMENT).fill_null(False)).any():
            moments = cells.set(~is_moment, None)
            days = moments.str.to_date("%F", strict=False)
            times = moments.str.to_datetime("%F %T%.f", time_unit="us", strict=False)
            found[position] = times.fill_null(days) if times.is_not_null().any() else days
    return found


def as_numbers(cells: pl.Series, numbers: pl.Series) -> pl.Series:
    """`cells` as one type: `numbers` if all the rest are missing, and otherwise text."""
    if not (numbers.is_not_null() | cells.str.contains(MISSING)).all():
        return cells
    is_whole = not cells.str.contains(r"[.,eE][-+]?[0-9]").any()
    return numbers.cast(pl.Int64 if is_whole else pl.Float64).rename(cells.name)


def written_types(table: Table) -> list[pl.DataType]:
    """The type that Parquet gives each column; Null for text with no value, which would fit any type.

    Numbers that have been parsed as such are spared most of the tests, which are slow.
    """
    columns, texts = list(table.numbered_frame()), _untyped(table)
    types = [
        pl.Null() if p in texts and texts[p].str.contains(MISSING).all() else c.dtype
        for p, c in enumerate(columns)
    ]
    for position, numbers in bare_numbers(table).items():
        types[position] = as_numbers(columns[position], numbers).dtype
    if table.source is not None:
        plain = bare_numbers(table.as_typed(_TESTED_ROWS))
        whole = [position for position, column in enumerate(columns) if column.dtype == pl.Int64]
        typed = dict(zip(whole, table.source.as_typed(whole) if whole else [], strict=True))
        for position, column in enumerate(columns):
            if position in typed:
                is_code = typed[position].str.contains(_WHOLE_CODE).any()
            else:
                is_code = column.dtype == pl.Float64 and position not in plain
            types[position] = pl.String() if is_code else types[position]
    return types


def _untyped(table: Table) -> dict[int, pl.Series]:
    """The columns that are text only because the file has no types, or because they mix several."""
    frame = table.numbered_frame()
    texts = {position: cells for position, cells in enumerate(frame) if cells.dtype == pl.String}
    if table.origin.options.delimiter:
        return texts
    if table.origin.options.sheet:
        return {p: cells for p, cells in texts.items() if table.names[p] in table.origin.mixed}
    # Rows in JSON may mix numbers with words. Text that has no word among its numbers was sent as text.
    return {p: cells for p, cells in texts.items() if cells.str.contains("[^-+0-9.,eE]").any()}


def _are_codes(name: str, cells: pl.Series, values: pl.Series, is_bare: pl.Series) -> bool:
    """Whether the spelling of a column's numbers matters, as it does for 007, 4E4 or version 1.10."""
    words = words_of(name)
    if ID.fullmatch(words) or LABEL.fullmatch(words):
        return not ((is_bare & cells.str.contains(_WHOLE)) | cells.str.contains(MISSING)).all()
    if not cells.filter(is_bare).str.contains("[.,]").any() and cells.str.contains(_LIKE_A_CODE).any():
        return True
    nonzero = is_bare & (values != 0)  # rounding leaves both 0.0 and -0.0
    return cells.hash().filter(nonzero).n_unique() > values.filter(nonzero).n_unique()
