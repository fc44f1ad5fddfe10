"""Read a sheet of an xlsx workbook."""

from __future__ import annotations

import datetime
import io
import zipfile
from typing import Any

from autok.errors import InputError
from autok.limits import Limits
from autok.notes import Note
from autok.read_options import ReadOptions
from autok.tables.infer.numerals import EXACT_DIGITS
from autok.tables.lazy import calamine
from autok.tables.lookup import find_name
from autok.tables.read.header import HEAD_ROWS, find_layout, is_footnote, is_remark, skipped_note
from autok.tables.read.nesting import series_of
from autok.tables.read.totals import without_totals
from autok.tables.read.workbook_sizes import check_workbook
from autok.tables.table import Origin, Table, TrainingLayout, listed, make_table, quoted


def read_workbook(data: bytes, options: ReadOptions, limits: Limits, training: TrainingLayout) -> Table:
    check_workbook(zipfile.ZipFile(io.BytesIO(data)), limits)
    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    name, notes = _choose_sheet(book, options.sheet, training)
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    rows = [[_plain(cell) for cell in row] for row in sheet.to_python()]
    if not rows:
        raise InputError(f"the sheet {quoted(name)} is empty; set sheet to another", field="sheet")
    head = [[_text(cell) for cell in row] for row in rows[:HEAD_ROWS]]
    layout = find_layout([row if any(row) else [] for row in head], options.header, training)
    end = len(rows)
    for index in range(len(rows) - 1, max(layout.start, len(rows) - HEAD_ROWS), -1):
        cells = [_text(cell) for cell in rows[index]]
        if not any(cells) or is_remark(cells, layout.width):  # other notes must stand apart from the table
            end = index
        elif not is_footnote(cells, layout.width):
            break
    footnotes = [_text(cell) for row in rows[end:] for cell in row if cell is not None]
    notes += layout.notes + skipped_note(footnotes, "below")
    body = [row for row in rows[layout.start : end] if any(cell is not None for cell in row)]
    limits.check_shape(len(body), layout.width)
    if not body:
        raise InputError(f"the sheet {quoted(name)} has no rows; set sheet to read another", field="sheet")
    first_line = (sheet.start or (0, 0))[0] + layout.start + 1 if len(body) == end - layout.start else None
    columns = [series_of(column) for column in zip(*body, strict=True)]
    origin = Origin(
        options=ReadOptions(sheet=name, header=options.header, decimal=options.decimal), first_line=first_line
    )
    return without_totals(make_table(layout.headers, columns, origin, notes))


def _choose_sheet(
    book: calamine.CalamineWorkbook, asked: str | None, training: TrainingLayout
) -> tuple[str, list[Note]]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    if asked is not None:
        names = [sheet.name for sheet in sheets]
        return names[find_name({name: at for at, name in enumerate(names)}, asked, "sheet", "sheet")], []
    names = [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
    if (usual := training.origin.options.sheet) in names:
        return str(usual), []
    others = f" Set sheet to read another: {listed(names[1:])}." if names[1:] else ""
    message = f"The first sheet, {quoted(names[0])}, was read.{others}"
    return names[0], [Note(code="sheet_chosen", message=message)]


def _plain(cell: Any) -> Any:
    """A workbook stores whole numbers as floats, and an empty cell comes as empty text."""
    if type(cell) is float:
        return int(cell) if cell.is_integer() and abs(cell) < 10**EXACT_DIGITS else cell
    return None if cell == "" else str(cell) if isinstance(cell, datetime.timedelta) else cell


def _text(cell: Any) -> str:
    return "" if cell is None else str(cell).strip()
