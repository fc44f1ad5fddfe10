"""Read CSV and its kin as people save them."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile

from autok.errors import InputError
from autok.limits import Limits
from autok.notes import Note
from autok.read_options import ReadOptions
from autok.tables.read.body import Body, Row
from autok.tables.read.csv.decoding import is_code_page
from autok.tables.read.csv.dialect import SEPARATORS, head_records, records, sniff, unalign
from autok.tables.read.csv.scanning import Irregular, scan
from autok.tables.read.footnotes import find_footnotes
from autok.tables.read.header import Layout, find_layout, refuse_blank_header, skipped_note
from autok.tables.read.totals import without_empty_columns, without_totals
from autok.tables.table import Origin, Table, TrainingLayout, make_table, quoted

_END_BYTES = 2**16  # searched for old Mac line ends at the start, and for footnotes at the end
_BLANK_LINES = re.compile(rb"\n[\r\n]+")
_LONE_RETURN = re.compile(rb"\r[^\n]")


def read_delimited(
    text: bytes,
    options: ReadOptions,
    limits: Limits,
    training: TrainingLayout,
    encoding: str,
    ends: bool = True,
) -> Table:
    """Read UTF-8 `text`: a whole file, or else the first block of one."""
    if _LONE_RETURN.search(text, 0, _END_BYTES):
        text = text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if options.header_row:
        text = _from_line(text, options.header_row)
    delimiter = options.delimiter or sniff(text, training)
    text, separator = unalign(text) if delimiter == "space" else (text, SEPARATORS[delimiter])
    head = head_records(text, separator, limits)
    rows = [[cell.strip() for cell in cells] for _, cells in head]
    layout = find_layout(rows, options, training)
    sample = [row for row in rows[layout.start :] if any(row)]
    layout = _fit_header(layout, sample, delimiter in ("tab", "space") or b'\n"' in text[:_END_BYTES])
    limits.check_shape(0, layout.width)
    if options.header is None and options.delimiter is None and delimiter == ",":
        _refuse_split_decimals(rows, layout, [line for line, _ in head])
    skipped = head[layout.start - 1][0] if layout.start else 0
    stated = options.model_dump(include={"header", "header_row", "decimal"})
    found = ReadOptions.model_validate(stated | {"delimiter": delimiter, "encoding": encoding})
    if options.encoding is None:
        layout.notes.extend(encoding_notes(encoding))
    table = _read_rows(text, separator, skipped, layout, sample, found, limits, ends)
    return without_totals(table) if ends else table


def read_later_block(
    text: bytes, headers: list[str] | None, width: int, found: ReadOptions, limits: Limits, ends: bool
) -> Table:
    """The rows of a block that has no header, as the file's first block says that they are laid out."""
    delimiter = found.delimiter or ","
    text, separator = unalign(text) if delimiter == "space" else (text, SEPARATORS[delimiter])
    sample = [
        [cell.strip() for cell in cells] for _, cells in head_records(text, separator, limits) if any(cells)
    ]
    layout = Layout(headers, 0, width, Body(sample, width), [])
    table = _read_rows(text, separator, 0, layout, sample, found, limits, ends)
    return without_totals(table, has_rows_above=True) if ends else table


def encoding_notes(encoding: str) -> list[Note]:
    message = f"The text was read as {encoding}. If its letters look wrong, set encoding."
    return [Note(code="encoding_detected", message=message)] if is_code_page(encoding) else []


def _read_rows(
    text: bytes,
    separator: str,
    skipped: int,
    layout: Layout,
    sample: Sequence[Row],
    found: ReadOptions,
    limits: Limits,
    ends: bool,
) -> Table:
    """polars takes the text as it is if it is regular; if not, it is tidied first."""
    text, footnotes = _without_tail(text, separator, layout) if ends else (text, [])
    parse = partial(scan, width=layout.width, sample=sample, decimal=found.decimal, limits=limits)
    first_line: int | None = skipped + 1  # known only if the rows follow one another without a gap
    try:
        source, columns = parse(text, separator, skipped)
    except Irregular:
        try:
            (source, columns), first_line = parse(_without_blank_lines(text, skipped), separator, 0), None
        except Irregular:
            text, first_line = _tidy(text, separator, skipped, layout.width, limits)
            source, columns = parse(text, ",", 0)
    origin = Origin(options=found, first_line=None if source.has_line_breaks else first_line)
    table = make_table(layout.headers, columns, origin, layout.notes + skipped_note(footnotes, "below"))
    return without_empty_columns(replace(table, source=source))


def _from_line(text: bytes, line: int) -> bytes:
    """`text` with the lines above `line` made blank, so that the others keep their numbers."""
    rest = b"".join(text.split(b"\n", line - 1)[line - 1 :])
    refuse_blank_header(
        [rest[:_END_BYTES].partition(b"\n")[0].strip(b",;| \t\r").decode(errors="ignore")], line
    )
    return b"\n" * (line - 1) + rest


def _without_blank_lines(text: bytes, skipped: int) -> bytes:
    rows = text.split(b"\n", skipped)[-1]
    if b'"' in rows:  # a blank line might be inside a cell
        raise Irregular
    return _BLANK_LINES.sub(b"\n", rows).lstrip(b"\r\n")


def _fit_header(layout: Layout, sample: Sequence[Row], has_clear_cells: bool) -> Layout:
    """Make the header and the width agree. Where they cannot, the header holds and the rows are ragged.

    Unless cells are quoted or spaced apart, a number too many may be the half of one with a decimal comma.
    """
    headers = layout.headers
    if headers is None or len(headers) == layout.width:
        return layout
    if headers[0] == "#" and len(headers) == layout.width + 1:  # as NumPy writes a header
        return layout._replace(headers=headers[1:])
    if not any(headers[layout.width :]) and len(headers) > layout.width:
        return layout._replace(headers=headers[: layout.width])
    if len(headers) < layout.width and not any(any(row[len(headers) :]) for row in sample):
        return layout._replace(headers=headers + [""] * (layout.width - len(headers)))
    labels = [row[0] for row in sample]
    are_labels = (
        has_clear_cells or labels == [str(n + 1) for n in range(len(labels))] or 0 not in layout.body.numeric
    )
    row_names = are_labels and len(set(labels)) == len(labels)
    if len(headers) == layout.width - 1 and row_names and len(sample) > 2:  # as R and pandas print tables
        return layout._replace(headers=["", *headers])
    return layout._replace(width=len(headers))


def _refuse_split_decimals(rows: Sequence[Sequence[str]], layout: Layout, lines: Sequence[int]) -> None:
    """One word above rows such as 1,5 may name one column, or be the title of two."""
    start = layout.start
    if layout.headers is None and start and len(rows[start - 1]) == 1 and layout.width == 2:
        values = [",".join(row) for row in rows[start:] if row]
        if all(re.fullmatch(r"-?[\d.]+(,\d+)?", value) for value in values):
            message = (
                f"line {lines[start]}: {quoted(values[0])} could be one number or two; "
                "set delimiter to ';' for one column, or to ',' for two"
            )
            raise InputError(message, field="delimiter", row=1)


def _without_tail(text: bytes, separator: str, layout: Layout) -> tuple[bytes, list[Row]]:
    """`text` less the blank rows and remarks at its end, and those rows."""
    lines = text[-_END_BYTES:].splitlines(keepends=True)[1:]
    # An odd quote belongs to a cell of several lines, and quoted empty cells are a row of missing values.
    whole = takewhile(lambda line: line.count(b'"') % 2 == 0 and not line.startswith(b'""'), reversed(lines))
    parsed = (next(csv.reader([line.decode().strip("\r\n\x1a")], delimiter=separator), []) for line in whole)
    footnotes = find_footnotes(([cell.strip() for cell in cells] for cells in parsed), layout)
    return text[: len(text) - sum(map(len, lines[len(lines) - len(footnotes) :]))], footnotes


def _tidy(text: bytes, separator: str, skipped: int, width: int, limits: Limits) -> tuple[bytes, int | None]:
    """The rows as regular CSV, and the line of the first if they follow one another without a gap."""
    tidied = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="")
    writer = csv.writer(tidied)
    count = first_line = last_line = 0
    for seen, (line, cells) in enumerate(records(text, separator, limits), 1 - skipped):
        limits.check_shape(seen, 0)
        is_blank = len(cells) < max(2, width) and not "".join(cells).strip() and cells != [""] * width
        if line <= skipped or is_blank:
            continue
        if len(cells) != width:
            if cells[0].startswith("# "):
                continue
            cells = _repair(cells, width, separator, line, count + 1)
        writer.writerow(cells)
        count, first_line, last_line = count + 1, first_line or line, line
    tidied.seek(0)
    return tidied.buffer.read(), first_line if last_line - first_line == count - 1 else None


def _repair(cells: list[str], width: int, separator: str, line: int, row: int) -> list[str]:
    """Take out empty cells that doubled or trailing separators left; refuse any other ragged row."""
    if separator.isspace() and len(filled := list(filter(None, cells))) == width:
        return filled
    if len(cells) > width and not any(cells[width:]):
        return cells[:width]
    count = f"{len(cells):,} value{'s' * (len(cells) > 1)}"
    message = f"row {row} (line {line}) has {count}, but the table has {width:,} column{'s' * (width > 1)}"
    raise InputError(message + "; is a quote left open?" * any("\n" in cell for cell in cells), row=row)
