"""Read the table on a sheet of a workbook."""

import io
import re
import zipfile
from dataclasses import replace
from types import NoneType
from typing import Any

from autok.errors import InputError
from autok.limits import Limits
from autok.notes import Note
from autok.read_options import ReadOptions
from autok.tables.infer.numerals import PLAIN_NUMBER
from autok.tables.lazy import pl
from autok.tables.lookup import find_name
from autok.tables.read.body import Row
from autok.tables.read.footnotes import find_footnotes
from autok.tables.read.header import HEAD_ROWS, find_layout, refuse_blank_header, skipped_note
from autok.tables.read.nesting import series_of
from autok.tables.read.sheets.loading import Sheet, Workbook, open_workbook
from autok.tables.read.totals import without_empty_columns, without_totals
from autok.tables.table import Origin, Table, TrainingLayout, listed, make_table, quoted

_COVER_ROWS = 20  # a sheet of more rows is a table, even if it holds only words
_FILLED_SHARE, _FEWEST_COLUMNS = 0.8, 3  # of a short table of words; a cover has gaps, or keys and values
_ODS_MERGE = re.compile(rb'number-rows-spanned="(?!1")')


def read_workbook(data: bytes, options: ReadOptions, limits: Limits, training: TrainingLayout) -> Table:
    size, notes = _inspect(data, limits)
    with open_workbook(data, size, limits) as book:
        sheet, note = _choose_sheet(book, options.sheet, training)
    visible = [name for name, is_visible in book.sheets.items() if is_visible]
    others = [name for name in visible if name != sheet.name]
    advice = f" Set sheet to read another: {listed(others)}." if others else ""
    if note:
        notes.append(Note(code="sheet_chosen", message=note + advice))
    notes += _fill_merged(sheet)
    rows, first_row = sheet.rows, sheet.start[0] + 1
    if options.header_row:
        rows = rows[options.header_row - first_row :] if options.header_row >= first_row else []
        first_row = options.header_row
        refuse_blank_header(_texts(rows[0]) if rows else [], first_row)
    no_rows = InputError(f"the sheet {quoted(sheet.name)} has no rows.{advice}", field="sheet")
    if not any(map(_texts, rows)):
        raise no_rows
    layout = find_layout(list(map(_texts, rows[:HEAD_ROWS])), options, training)
    footnotes = find_footnotes(map(_texts, rows[: layout.start : -1]), layout)
    rows = rows[layout.start : len(rows) - len(footnotes)]
    body = [row for row in rows if row.count(None) < len(row)]
    limits.check_shape(len(body), layout.width)
    if not body:
        raise no_rows
    stated = options.model_dump(include={"header", "header_row", "decimal"})
    origin = Origin(
        options=ReadOptions(sheet=sheet.name, **stated),
        first_line=first_row + layout.start if len(body) == len(rows) else None,
    )
    notes += layout.notes + skipped_note(footnotes, "below")
    table = replace(_from_cells(layout.headers, body, origin, notes), sheets=visible)
    return without_totals(without_empty_columns(table))


def _from_cells(headers: list[str] | None, rows: list[list[Any]], origin: Origin, notes: list[Note]) -> Table:
    columns = list(zip(*rows, strict=True))
    table = make_table(headers, list(map(series_of, columns)), origin, notes)
    mixed = tuple(
        name
        for position, name in enumerate(table.names)
        if table.column(position).dtype == pl.String and set(map(type, columns[position])) - {str, NoneType}
    )
    return replace(table, origin=table.origin.model_copy(update={"mixed": mixed}))


def _inspect(data: bytes, limits: Limits) -> tuple[int, list[Note]]:
    """A workbook's unpacked size, and a note if it has merged cells that calamine does not report."""
    if not data.startswith(b"PK"):  # xls is not compressed
        return len(data), []
    archive = zipfile.ZipFile(io.BytesIO(data))
    limits.check_bytes(size := sum(part.file_size for part in archive.infolist()), "the unpacked workbook")
    if archive.testzip():  # reads each part to its end, which checks the declared size
        raise zipfile.BadZipFile
    if "content.xml" in archive.namelist() and _ODS_MERGE.search(archive.read("content.xml")):
        message = "The workbook has merged cells. Each gives its value only to the first of its rows."
        return size, [Note(code="merged_cells", message=message)]
    return size, []


def _choose_sheet(book: Workbook, asked: str | None, training: TrainingLayout) -> tuple[Sheet, str | None]:
    """The sheet to read, and what to say of a choice that the user did not make."""
    names = list(book.sheets)
    if asked is not None:
        positions = {name: position for position, name in enumerate(names)}
        return book.load(names[find_name(positions, asked, "sheet", "sheet")]), None
    names = [name for name in names if book.sheets[name]] or names
    if not names:
        raise InputError("the workbook holds only charts", field="file")
    if (usual := training.origin.options.sheet) in names:
        return book.load(str(usual)), None
    sheets = map(book.load, names)
    sheet = next((sheet for sheet in sheets if sheet.rows), None) or book.load(names[0])
    if _is_cover(sheet):
        sheet = next(filter(_has_numbers, sheets), sheet)
    which = "first sheet" if sheet.name == names[0] else "first sheet that holds a table"
    return sheet, f"The {which}, {quoted(sheet.name)}, was read."


def _is_cover(sheet: Sheet) -> bool:
    """Whether a sheet is a few lines of words, such as a title page or a list of contents."""
    rows = [row for row in sheet.rows if row.count(None) < len(row)]
    if not rows or len(rows) > _COVER_ROWS or _has_numbers(sheet):
        return False
    width, gaps = len(rows[0]), sum(row.count(None) for row in rows)
    return width < _FEWEST_COLUMNS or gaps > (1 - _FILLED_SHARE) * width * len(rows)


def _has_numbers(sheet: Sheet) -> bool:
    """Whether a third of the first rows do, which leaves room for titles and a legend."""
    rows = list(filter(None, map(_texts, sheet.rows[:HEAD_ROWS])))
    return 3 * sum(any(map(PLAIN_NUMBER.fullmatch, row)) for row in rows) >= len(rows) > 0


def _fill_merged(sheet: Sheet) -> list[Note]:
    """Give the value of a cell that spans several rows to each of them that has values of its own."""
    rows, (top, left), filled = sheet.rows, sheet.start, 0
    for (first, column), (last, _) in sheet.merged:
        first, last, column = first - top, last - top, column - left
        if (
            0 <= first < min(last, len(rows))
            and 0 <= column < len(rows[0])
            and rows[first][column] is not None
        ):
            for index in range(first + 1, min(last + 1, len(rows))):
                if rows[index][column] is not None or rows[index].count(None) == len(rows[index]):
                    break
                rows[index][column] = rows[first][column]
                filled += 1
    message = "A merged cell's value was given to each of the rows that it spans, in its first column."
    return [Note(code="merged_cells", message=message)] if filled else []


def _texts(row: list[Any]) -> Row:
    cells = ["" if cell is None else str(cell).strip() for cell in row]
    return cells if any(cells) else []
