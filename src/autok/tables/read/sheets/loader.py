"""The program that opens a workbook. It imports nothing of autok, so that it starts quickly.

Its argument is the most memory that it may take. It is sent the file and answers with the sheets, and then
answers each sheet's name with that sheet. Every message is a pickle of plain values.
"""

import datetime
import io
import pickle
import re
import shutil
import sys
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any

import python_calamine as calamine

_BATCH_CELLS = 2**16  # sent at a time, so that this process never holds a sheet twice
_MILLISECONDS_A_DAY = 86_400_000  # a sheet holds nothing finer
_STYLES, _SETTINGS = "xl/styles.xml", "xl/workbook.xml"
_FROM_1904 = re.compile(rb"date1904=[\"'](?:1|true)")


def _answers() -> Iterator[Any]:
    data = pickle.load(sys.stdin.buffer)
    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    yield {sheet.name: sheet.visible == calamine.SheetVisibleEnum.Visible for sheet in sheets}
    while True:
        name = pickle.load(sys.stdin.buffer)
        try:
            sheet = book.get_sheet_by_name(name, load_merged_cells=True)
            merged = sheet.merged_cell_ranges
        except calamine.MergedCellsNotSupported:
            sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
        yield sheet.start or (0, 0), sheet.height, sheet.width, merged
        batch: list[Any] = []
        for row in _rows(sheet, data) if sheet.height else ():
            batch.append(row)
            if len(batch) * sheet.width >= _BATCH_CELLS:
                yield batch
                batch = []
        yield batch
        yield None


def _rows(sheet: Any, data: bytes) -> Iterator[list[Any]]:
    """A date before 1900 is a negative number, of which calamine gives only the time of day."""
    early: Iterator[dict[int, datetime.date]] | None = None
    for index, row in enumerate(sheet.iter_rows()):
        if early is None and datetime.time in map(type, row):
            early = islice(_early_dates(data, sheet.name), index, None)
        for position, date in next(early, {}).items() if early else ():
            if isinstance(row[position], datetime.time):
                row[position] = date
        yield row


def _early_dates(data: bytes, name: str) -> Iterator[dict[int, datetime.date]]:
    """Each row's negative numbers as dates, from a copy of an xlsx file that has no formats."""
    if not data.startswith(b"PK") or _STYLES not in (archive := zipfile.ZipFile(io.BytesIO(data))).namelist():
        return
    bare = io.BytesIO()
    with zipfile.ZipFile(bare, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
        for part in set(archive.namelist()) - {_STYLES}:
            with archive.open(part) as source, copy.open(part, "w") as target:
                shutil.copyfileobj(source, target)
    is_from_1904 = _FROM_1904.search(archive.read(_SETTINGS))
    zero = datetime.datetime(1904, 1, 1) if is_from_1904 else datetime.datetime(1899, 12, 30)
    lowest = (datetime.datetime.min - zero).days
    bare.seek(0)
    for row in calamine.CalamineWorkbook.from_filelike(bare).get_sheet_by_name(name).iter_rows():
        # Less than a day below zero is more likely a difference of two times.
        days = {p: cell for p, cell in enumerate(row) if type(cell) is float and lowest <= cell <= -1}
        yield {position: _date(zero, count) for position, count in days.items()}


def _date(zero: datetime.datetime, days: float) -> datetime.date:
    moment = zero + datetime.timedelta(milliseconds=round(days * _MILLISECONDS_A_DAY))
    return moment.date() if days.is_integer() else moment


def _send(answer: object) -> None:
    pickle.dump(answer, sys.stdout.buffer)
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    if sys.platform == "linux":  # no other system enforces this limit
        import resource

        caps = int(sys.argv[1]), *resource.getrlimit(resource.RLIMIT_DATA)
        cap = min(cap for cap in caps if cap != resource.RLIM_INFINITY)
        resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        for answer in _answers():
            _send(answer)
    except calamine.PasswordError:
        _send(PermissionError())
    except (MemoryError, calamine.CalamineError) as failure:
        if isinstance(failure, calamine.CalamineError) and "limit exceeded" not in str(failure):
            raise
        _send(MemoryError())
