"""Find the header and the first row of data among a sheet's or a text file's first rows."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from autok.errors import InputError
from autok.notes import Note
from autok.tables.infer.numerals import UNITS, is_missing, is_value
from autok.tables.table import TrainingLayout, folded, listed

HEAD_ROWS = 60  # enough for the titles above a table and a sample of its rows
_DETAIL_ROWS = 12  # the longest block of export details expected above a table
_TITLE_ROWS = 5  # above one column of words, where a later gap is more likely an empty cell
_TYPED_CELLS = 9  # of a column; a majority of them shows whether it holds numbers
# Data may run evenly by chance, so numbers are a header only if they are many and have enough rows below.
_LONG_RUN, _SHORT_RUN, _ENOUGH_ROWS = 8, 4, 6

Row = Sequence[str]  # stripped cells; none for a blank line

_LABEL = re.compile(r"\d[-/]\d|[a-z]$")  # 2024-01, 18-25 or 100m
_DECIMAL = re.compile(r"[0-9]+(\.[0-9]+)?")
_INDEX = re.compile(r"\d{1,9}")
_YEAR = re.compile(r"(19|20)\d\d")
_UNIT = re.compile(rf"|[-=:_]+|[(\[].*[)\]]|(?:in )?(?:{UNITS}|[%$€£¥]|k\$|USD|EUR|GBP|units?)")
_REMARK = re.compile(
    r"(?i)(?:sources?|notes?|quelle|fuente|источник) ?:|©|copyright |end of (?:report|file|data)"
    r"|(?:report )?(?:generated|exported|printed|downloaded|created)(?::| on | at | by | from )"
    r"|\(?[\d,]+ (?:rows?|records?|row\(s\))(?: affected| selected)?[.)]?$"
)
_FENCE = re.compile(r"```\w*|sep=.?|[-+=|]+")


class Layout(NamedTuple):
    """Where a table lies among the rows."""

    headers: list[str] | None
    start: int  # the index of the first row of data
    width: int
    notes: list[Note]


def find_layout(rows: Sequence[Row], header: bool | None, training: TrainingLayout) -> Layout:
    filled = [index for index, row in enumerate(rows) if any(row)]
    if not filled:
        raise InputError("the file is empty", field="file")
    tabular = [rows[index] for index in filled if not rows[index][0].startswith(("# ", "```"))]
    tabular = tabular or [rows[filled[0]]]
    later = tabular[len(tabular) // 2 :]
    width = Counter(map(len, reversed(tabular[len(tabular) // 4 :]))).most_common(1)[0][0]
    body = _Body([row for row in later if len(row) == width] or later, width)
    first_data = next((index for index in filled if body.holds(rows[index])), len(rows))
    at = _known_header(rows, filled, training) if training.names and header is not False else None
    if (
        training.names
        and header is None
        and (training.origin.options.header is False or first_data == len(rows))
    ):
        header = False
    if at is None and header is not False:
        at = _header(rows, filled, first_data, body, header)
    if at is None:
        start = next(
            (index for index in filled if index >= first_data or body.could_hold(rows[index])), filled[0]
        )
        message = "The first row was read as data. Set header if it names the columns."
        notes = [Note(code="no_header", message=message)] if header is None else []
        return Layout(None, start, width, _skipped(rows[:start]) + notes)
    start = next((index for index in filled if index > at), len(rows))
    start = start + 1 if start < len(rows) - 1 and body.is_units(rows[start]) else at + 1
    headers = [rows[at][0].removeprefix("# "), *rows[at][1:]]
    return Layout(headers, start, width, _skipped([*rows[:at], *rows[at + 1 : start]]))


def names_numbers(row: Row, below: Sequence[Row]) -> bool:
    """Whether `row` has a word over every number column. One such word might be a mistyped value."""
    body = _Body(below, len(row))
    return len(body.numeric) > 1 and body.tally(row) == (0, len(body.numeric))


def is_footnote(row: Row, width: int) -> bool:
    """Whether a row below a table is a remark rather than data."""
    return width > 1 and not any(row[1:]) and not is_value(row[0])


def is_remark(row: Row, width: int) -> bool:
    """Whether a row's words mark it as a footnote, so that it needs no blank line above it."""
    return width > 1 and (len(row) < width or not any(row[1:])) and bool(_REMARK.match(row[0]))


class _Body:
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
        return not is_footnote(row, self.width) or bool(is_missing(row[0]))

    def could_be_named_by(self, row: Row) -> bool:
        spans = sum(map(bool, row)) * 2 > self.used or (len(row) == self.width == 2 and not row[0])
        return spans and (not self.numeric or self.tally(row)[1] > 0 or len(row) < self.width)

    def is_units(self, row: Row) -> bool:
        """Units, or a rule under the header."""
        if not self.numeric or not all(_UNIT.fullmatch(row[p]) for p in self.numeric if p < len(row)):
            return False
        values, words = self.tally(row)
        # A row of dashes is one of missing values, in a table that marks them so.
        is_rule = all(map(_UNIT.fullmatch, row)) and not any(
            "-" in other for other in self.rows if other is not row
        )
        return not values and (words > 0 or is_rule)

    def is_numbered_by(self, row: Row) -> bool:
        """Whether `row`, though it holds values, names the columns: 0, 1, 2 or country, 2023, 2024."""
        positions = [p for p in self.numeric if p < len(row) and is_value(row[p])]
        values, below = [row[p] for p in positions], [cell for p in positions for cell in self.columns[p]]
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


def _header(
    rows: Sequence[Row], filled: list[int], first_data: int, body: _Body, header: bool | None
) -> int | None:
    # Details above a narrow table can pass for data; the table then starts after a blank line.
    for index, below in pairwise(filled[:_DETAIL_ROWS]):
        apart = index > first_data and not any(rows[index - 1]) and index - filled[0] > 2
        all_words = len(body.numeric) > 1 and body.tally(rows[index]) == (0, len(body.numeric))
        if apart and all_words and len(rows[index]) == body.width and body.holds(rows[below]):
            return index
    above = [index for index in filled if index < first_data and body.could_be_named_by(rows[index])]
    if first_data == len(rows):  # no numbers to go by
        above = (_below_titles(rows, above) if body.width == 1 else above)[:1]
    if above:
        # The fullest row wins; of equals, the first of those that stand nearest the data.
        gaps = [index for index, row in enumerate(rows[: above[-1]]) if not any(row)]
        best = max(
            above,
            key=lambda index: (
                len(rows[index]) == body.width and not body.is_units(rows[index]),
                len({cell for cell in rows[index] if cell and not is_value(cell)}),
                index > max(gaps, default=-1) and not rows[index][0].endswith(":"),
            ),
        )
        recurring = sum(cell in column for cell, column in zip(rows[best], body.columns, strict=False))
        is_data = not body.numeric and 2 * recurring > body.used and len(filled) > 2
        return None if is_data and not header else best
    if first_data < len(rows) and (header or body.is_numbered_by(rows[first_data])):
        return first_data
    return filled[0] if header else None


def _below_titles(rows: Sequence[Row], filled: list[int]) -> list[int]:
    """The rows of one column of words, from its heading on: one word after a longer title and a gap."""
    filled = [at for at in filled if not (_FENCE.fullmatch(rows[at][0]) or rows[at][0].startswith("# "))]
    if filled and " " in rows[filled[0]][0]:
        for place, at in enumerate(filled[1:_TITLE_ROWS], 1):
            if not any(rows[at - 1]):
                return filled if " " in rows[at][0] else filled[place:]
    return filled


def _known_header(rows: Sequence[Row], filled: list[int], training: TrainingLayout) -> int | None:
    """The first row that has most of the training file's names, or is made up of them."""
    names = set(map(folded, training.names))
    shared = {index: len(names.intersection(map(folded, rows[index]))) for index in filled}
    best = max(filled, key=shared.__getitem__)
    return best if 2 * shared[best] > min(len(names), len(rows[best])) else None


def _skipped(rows: Sequence[Row]) -> list[Note]:
    return skipped_note([" ".join(filter(None, row)) for row in rows if any(row)], "above")


def skipped_note(lines: list[str], side: str) -> list[Note]:
    lines = [line for line in lines if not _FENCE.fullmatch(line)]
    message = f"Text {side} the data was skipped: {listed(lines, 3)}."
    return [Note(code="lines_skipped", message=message)] if lines else []
