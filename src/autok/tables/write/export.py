"""Stream the user's rows and their clusters as CSV, Parquet or xlsx, so that no cell can become a formula."""

from __future__ import annotations

import math
import tempfile
from collections.abc import Iterable, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

from autok.errors import InputError
from autok.numeric.arrays import Floats, Ints
from autok.tables.infer.numerals import EXACT_DIGITS, SIGNED_NUMBER
from autok.tables.lazy import pl, pq, xlsxwriter
from autok.tables.moments import printable
from autok.tables.table import SCORED_COLUMNS, Table, exported_name, quoted
from autok.tables.write.date_cells import DateWriter
from autok.tables.write.typed_cells import as_numbers, bare_numbers, sheet_dates

ExportFormat = Literal["csv", "parquet", "xlsx"]

EXPORT_MEDIA_TYPES: dict[ExportFormat, str] = {
    "csv": "text/csv; charset=utf-8",
    "parquet": "application/vnd.apache.parquet",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_BLOCK_CELLS, _FEWEST_BLOCK_ROWS = 2**18, 2000  # small enough to stream, large enough to repay a polars call
_BLOCK_BYTES = 2**20
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_LENGTH = 1_048_575, 16_384, 32_767  # Excel's, less the header row
_FORMULA = r"^(?:[\t\r]|\s*[-+=@\uff0d\uff0b\uff1d\uff20])"


def export_rows(
    table: Table,
    labels: Ints,
    distances: Floats,
    format: ExportFormat = "csv",
    confidence: Floats | None = None,
) -> Iterator[bytes]:
    """The arrays have one entry for each row of `table`: -1 or NaN where it has no cluster.

    A table that the format cannot hold is refused by this call, before there is anything to iterate.
    """
    if format not in EXPORT_MEDIA_TYPES:
        raise InputError(f"format must be one of {', '.join(EXPORT_MEDIA_TYPES)}", field="format")
    table = table.as_typed()
    frame, names = with_clusters(table, labels, distances, *([] if confidence is None else [confidence]))
    if format == "parquet":
        return _write_parquet(frame, names, table)
    if format == "csv":
        return write_csv([frame], names)
    frame = pl.DataFrame(list(map(printable, frame)))
    _check_fits_sheet(frame, names)
    return _write_xlsx(frame, names, table)


def with_clusters(table: Table, labels: Ints, *figures: Floats) -> tuple[pl.DataFrame, list[str]]:
    """A frame of the table's columns and the added ones, and the names to write them under."""
    columns = [pl.Series(each, dtype=pl.Float64, nan_to_null=True) for each in figures]
    added = dict(zip(SCORED_COLUMNS, [pl.Series(labels, dtype=pl.Int32), *columns], strict=False))
    frame = table.numbered_frame().hstack([column.alias(name) for name, column in added.items()])
    return frame, [*(exported_name(name, table.names, list(added)) for name in table.names), *added]


def write_csv(frames: Iterable[pl.DataFrame], names: list[str]) -> Iterator[bytes]:
    headers = pl.DataFrame({"name": names}).select(_escape_formulas(pl.col("name")))
    yield headers.transpose().write_csv(include_header=False).encode()
    texts = pl.col(pl.String, pl.Categorical, pl.Enum).cast(pl.String)
    for frame in frames:
        frame = pl.DataFrame(list(map(printable, frame))).with_columns(
            pl.col(pl.Duration).dt.to_string("iso")
        )
        for block in frame.iter_slices(max(_FEWEST_BLOCK_ROWS, _BLOCK_CELLS // frame.width)):
            yield block.with_columns(_escape_formulas(texts)).write_csv(include_header=False).encode()


def _write_parquet(frame: pl.DataFrame, names: list[str], table: Table) -> Iterator[bytes]:
    for position, numbers in bare_numbers(table).items():
        frame.replace_column(position, as_numbers(frame.to_series(position), numbers))
    with tempfile.TemporaryFile() as file:
        pq.write_table(frame.to_arrow().rename_columns(names), file, compression="zstd")
        file.seek(0)
        yield from iter(lambda: file.read(_BLOCK_BYTES), b"")


def _check_fits_sheet(frame: pl.DataFrame, names: list[str]) -> None:
    advice = "ask for csv or parquet"
    if frame.height > _SHEET_ROWS or frame.width > _SHEET_COLUMNS:
        size = f"{_SHEET_ROWS:,} rows and {_SHEET_COLUMNS:,} columns"
        raise InputError(f"an xlsx sheet holds {size}, and the table is larger; {advice}", field="format")
    for name, column in zip(names, frame, strict=True):
        if column.dtype == pl.String and (column.str.len_chars() > _CELL_LENGTH).any():
            message = f"{quoted(name)} has text longer than an xlsx cell holds; {advice}"
            raise InputError(message, field="format", column=name)


def _write_xlsx(frame: pl.DataFrame, names: list[str], table: Table) -> Iterator[bytes]:
    typed = sheet_dates(table) | bare_numbers(table)
    frame = frame.hstack([values.alias(f"typed {position}") for position, values in typed.items()])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.xlsx")
        options = {"constant_memory": True, "tmpdir": folder, "remove_timezone": True, "use_zip64": True}
        with xlsxwriter.Workbook(path, options) as book:
            sheet = book.add_worksheet("clusters")
            dates = DateWriter(book, sheet)
            sheet.freeze_panes(1, 0)
            bold = book.add_format({"bold": True})
            for position, name in enumerate(names):
                sheet.write_string(0, position, _as_text(name), bold)
            for row, cells in enumerate(map(list, frame.iter_rows()), 1):
                for position, value in zip(typed, cells[len(names) :], strict=True):
                    cells[position] = cells[position] if value is None else value
                for position, cell in enumerate(cells[: len(names)]):
                    _write_cell(sheet, row, position, cell, dates)
        with path.open("rb") as file:
            yield from iter(lambda: file.read(_BLOCK_BYTES), b"")


def _write_cell(sheet: Any, row: int, position: int, cell: Any, dates: DateWriter) -> None:
    kind = type(cell)
    if (kind is float and math.isfinite(cell)) or (kind is int and abs(cell) < 10**EXACT_DIGITS):
        sheet.write_number(row, position, cell)
    elif kind is Decimal and Decimal(f"{cell:.{EXACT_DIGITS}g}") == cell:
        sheet.write_number(row, position, float(cell))
    elif kind is bool:
        sheet.write_boolean(row, position, cell)
    elif cell is not None and cell == cell and not dates.write(row, position, cell):  # NaN is an empty cell
        sheet.write_string(row, position, _as_text(str(cell)))


def _as_text(text: str) -> str:
    """XlsxWriter copies a string wrapped in <r> tags into the sheet as XML."""
    return text + " " if text.startswith("<r>") and text.endswith("</r>") else text


def _escape_formulas(text: pl.Expr) -> pl.Expr:
    is_formula = text.str.contains(_FORMULA) & ~text.str.contains(SIGNED_NUMBER)
    return pl.when(is_formula).then(text.str.replace("^", "'")).otherwise(text)
