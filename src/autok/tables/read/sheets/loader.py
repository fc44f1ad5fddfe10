"""The program that opens a workbook. It imports nothing of autok, so that it starts quickly.

Its argument is the most memory that it may take. It is sent the file and answers with the sheets, and then
answers each sheet's name with that sheet. Every message is a pickle of plain values.
"""

import io
import pickle
import sys
from collections.abc import Iterator
from typing import Any

import python_calamine as calamine

_BATCH_CELLS = 2**16  # sent at a time, so that this process never holds a sheet twice


def _answers() -> Iterator[Any]:
    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(pickle.load(sys.stdin.buffer)))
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
        for row in sheet.iter_rows() if sheet.height else ():
            batch.append(row)
            if len(batch) * sheet.width >= _BATCH_CELLS:
                yield batch
                batch = []
        yield batch
        yield None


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
