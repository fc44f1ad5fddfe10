"""Write dates, times and durations into a sheet, whose calendar starts in 1900."""

import datetime
from typing import Any

_FORMATS = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}
_DAY_ZERO = datetime.datetime(1899, 12, 30)
_FIRST_YEAR, _MARCH = 1900, datetime.datetime(1900, 3, 1)  # Excel counts a 29 February before that day
_MOST_FORMATS = 200  # Excel takes only a few more


class DateWriter:
    """A date before 1900 is a negative number. Excel shows one only if its format spells it out."""

    def __init__(self, book: Any, sheet: Any) -> None:
        self._book, self._sheet = book, sheet
        self._formats = {code: book.add_format({"num_format": code}) for code in _FORMATS.values()}

    def write(self, row: int, position: int, cell: Any) -> bool:
        """Whether `cell` is of such a type, and a sheet can hold it."""
        if (code := _FORMATS.get(type(cell))) is None:
            return False
        if not isinstance(cell, datetime.date):
            if is_held := isinstance(cell, datetime.time) or cell.days >= 0:
                self._sheet.write_datetime(row, position, cell, self._formats[code])
            return is_held
        time = cell.time() if isinstance(cell, datetime.datetime) else datetime.time()
        moment = datetime.datetime.combine(cell, time)
        days = (moment - _DAY_ZERO) / datetime.timedelta(days=1)
        if moment.year < _FIRST_YEAR:
            if days > -1:  # it would be read as a time, or as 1 January 1900
                return False
            code = self._spelled_out(code, cell)
        elif moment < _MARCH:
            days -= 1
        self._sheet.write_number(row, position, days, self._formats[code])
        return True

    def _spelled_out(self, plain: str, cell: datetime.date) -> str:
        """A format whose second part, for negative numbers, is the date itself, while there is room."""
        code = f'{plain};"{cell}"'
        if code not in self._formats and len(self._formats) < _MOST_FORMATS:
            self._formats[code] = self._book.add_format({"num_format": code})
        return code if code in self._formats else plain
