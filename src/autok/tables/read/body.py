"""Tell a table's rows of data from the rows round them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from autok.tables.infer.numerals import FLAGGED, UNITS, is_missing, is_value
from autok.tables.infer.vocabulary import is_no_answer, wording

Row = Sequence[str]  # stripped cells; none for a blank line

_TYPED_CELLS = 9  # of a column; a majority of them shows whether it holds numbers
# Data may run evenly by chance, so numbers are a header only if they are many and have enough rows below.
_LONG_RUN, _SHORT_RUN, _ENOUGH_ROWS = 8, 4, 6
_FEWEST_ROWS = 3  # fewer do not show that a word is out of place in a column

_LABEL = re.compile(r"\d[-/]\d|[a-zKMB]$")  # 2024-01, 18-25, 100m or 10K
_DECIMAL = re.compile(r"[0-9]+(\.[0-9]+)?")
_DIGITS = re.compile(r"\d+")
_INDEX = re.compile(r"\d{1,9}")
_YEAR = re.compile(r"(19|20)\d\d")
_DIMENSION = re.compile(r".+ \((?:Labels|Codes)\)")  # how statistical offices name the first column
UNIT = re.compile(rf"|[-=:_]+|[(\[].*[)\]]|(?:in )?(?:{UNITS}|[%$€£¥]|k\$|USD|EUR|GBP|units?)")


def is_lone_text(row: Row, width: int) -> bool:
    """Whether a row holds only words in its first cell, as a title or a footnote does."""
    return width > 1 and not any(row[1:]) and not is_value(row[0])


class Body:
    """What rows of data look like, learned from rows well below any header."""

    def __init__(self, rows: Sequence[Row], width: int) -> None:
        self.rows, self.width = rows, width
        self.columns = [
            [cell for cell in column if not is_missing(cell)] for column in zip(*rows, strict=False)
        ]
        self.used = sum(map(bool, self.columns))
        self.numeric = [
            position
            for position, cells in enumerate(self.columns)
            if cells
            and 2 * sum(bool(is_value(cell)) for cell in cells[:_TYPED_CELLS]) >= len(cells[:_TYPED_CELLS])
        ]

    def tally(self, row: Row) -> tuple[int, int]:
        """The values and the words that `row` has in the number columns."""
        cells = [row[position] for position in self.numeric if position < len(row)]
        values = sum(bool(is_value(cell)) for cell in cells)
        return values, sum(not is_missing(cell) for cell in cells) - values

    def holds(self, row: Row) -> bool:
        """Whether `row` is surely data."""
        values, words = self.tally(row)
        return values >= max(1, words, len(self.numeric) / 2) and 2 * len(row) > self.width

    def could_hold(self, row: Row) -> bool:
        """Whether `row` might be data, and so must not be skipped as a title."""
        if len(row) != self.width:
            return all(map(is_value, row))
        return not is_lone_text(row, self.width) or bool(is_missing(row[0]))

    def could_be_named_by(self, row: Row) -> bool:
        spans = sum(map(bool, row)) * 2 > self.used or (len(row) == self.width == 2 and not row[0])
        has_words = not self.numeric or self.tally(row)[1] > 0 or len(row) < self.width
        return (spans and has_words) or self.has_blank_corner(row)

    def has_blank_corner(self, row: Row) -> bool:
        """Whether `row` names all but the columns of row labels, as a saved data frame's header does."""
        blanks = next(position for position, cell in enumerate(row) if cell)
        if not blanks or not all(row[blanks:]) or not len(row) == len(self.columns) == self.width:
            return False
        labels = {tuple(other[:blanks]) for other in self.rows if other[0] and "." not in other[0]}
        if len(labels) < max(len(self.rows), _FEWEST_ROWS):
            return False
        names = list(row[blanks:])
        numbers = [str(number) for number in range(len(names) + 1)]
        is_counted = names == numbers[:-1] or (len(names) > 1 and names == numbers[1:])
        return is_counted or not any(
            is_value(cell) or is_missing(cell) or cell in column
            for cell, column in zip(names, self.columns[blanks:], strict=True)
        )

    def is_heading(self, row: Row, below: Sequence[Row]) -> bool:
        """Whether `row` is part of the header: it has no values, and several of its cells stand out."""
        if not self.numeric or len(self.rows) < _FEWEST_ROWS or self.tally(row)[0] or self.holds(row):
            return False
        strange = []
        for position, cell in enumerate(row):
            if is_missing(cell):
                continue
            column = [other[position] for other in below if position < len(other) and other[position]]
            shapes = {_DIGITS.sub("0", other) for other in column}
            if _DIGITS.sub("0", cell) in shapes or is_no_answer(wording(cell)):
                if row[0]:  # with no label, it may be a survey's row of choices, which its cells repeat
                    return False
            elif position in self.numeric or min(Counter(column).values(), default=0) > 1:
                strange.append(cell)
        if not row[0]:
            return len(strange) > 1
        # One word throughout, such as "absent", stands for a row's missing values.
        words = {row[p] for p in self.numeric if p < len(row) and not is_missing(row[p])}
        stands_out = len(set(strange)) > 1 and len(words) >= min(2, len(self.numeric))
        return stands_out or bool(_DIMENSION.fullmatch(row[0]))

    def is_units(self, row: Row) -> bool:
        """Units, or a rule under the header."""
        if not self.numeric or not all(UNIT.fullmatch(row[p]) for p in self.numeric if p < len(row)):
            return False
        values, words = self.tally(row)
        # A row of dashes is one of missing values, in a table that marks them so.
        is_rule = all(map(UNIT.fullmatch, row)) and not any(
            "-" in other for other in self.rows if other is not row
        )
        return not values and (words > 0 or is_rule)

    def is_numbered_by(self, row: Row) -> bool:
        """Whether `row`, though it holds values, names the columns: 0, 1, 2 or country, 2023, 2024."""
        positions = [p for p in self.numeric if p < len(row) and is_value(row[p])]
        values = [FLAGGED.sub("", row[p]) for p in positions]
        below = [cell for p in positions for cell in self.columns[p]]
        if row in self.rows or not below:
            return False
        if all(map(_LABEL.search, values)):
            return not any(map(_LABEL.search, below))
        enough_rows = len(self.rows) >= _ENOUGH_ROWS
        if len(values) >= _LONG_RUN and enough_rows and _is_scale_above(values, below):
            return True
        if not all(map(_INDEX.fullmatch, values)):
            return False
        numbers = [int(cell) for cell in values]
        steps = {after - before for before, after in pairwise(numbers)}
        even = len(steps) == 1 and min(steps) > 0
        fractions = 2 * sum(not cell.lstrip("-").isdecimal() for cell in below) > len(below)
        if all(map(_YEAR.fullmatch, values)):
            return self.tally(row)[1] > 0 or fractions or (even and not all(map(_YEAR.fullmatch, below)))
        if even and len(numbers) > 2 and self.tally(row)[1]:
            return True
        from_zero = numbers[:2] == [0, 1]
        if fractions:
            return even and (
                from_zero or len(numbers) >= _SHORT_RUN or (numbers == [1, 2, 3] and enough_rows)
            )
        return even and len(numbers) >= (_SHORT_RUN if from_zero else _LONG_RUN) and enough_rows


def _is_scale_above(cells: list[str], below: list[str]) -> bool:
    """Whether `cells` run one way, like a spectrum's wavelengths, and exceed every number below them."""
    if not all(map(_DECIMAL.fullmatch, cells)):
        return False
    scale = list(map(float, cells))
    most = max(map(float, filter(_DECIMAL.fullmatch, below)), default=0)
    return min(scale) > most and sorted(set(scale)) in (scale, scale[::-1])
