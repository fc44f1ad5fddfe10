"""Find the header and the first row of data among a sheet's or a text file's first rows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from autok.errors import InputError
from autok.notes import Note
from autok.read_options import ReadOptions
from autok.tables.infer.numerals import is_value
from autok.tables.read.body import UNIT, Body, Row
from autok.tables.table import TrainingLayout, folded, listed

HEAD_ROWS = 60  # enough for the titles above a table and a sample of its rows
_DETAIL_ROWS = 12  # the longest block of export details expected above a table
_TITLE_ROWS = 5  # above one column of words, where a later gap is more likely an empty cell

_FENCE = re.compile(r"```\w*|sep=.?|[-+=|]+")
_VARIABLE = re.compile(r"[a-z][\w.]*|[A-Z][a-z]*[A-Z\d_][\w.]*")  # age, Q1 or StartDate, but not March
_DESCRIPTION = re.compile(
    r"(?i)\{.*\}|dollars|euros|percent|points|count|times|(?:int|float)\d*|integer|double|numeric|string|text"
)


class Layout(NamedTuple):
    """Where a table lies among the rows."""

    headers: list[str] | None
    start: int  # the index of the first row of data
    width: int
    body: Body
    notes: list[Note]


def find_layout(rows: Sequence[Row], options: ReadOptions, training: TrainingLayout) -> Layout:
    """If `options` give the header's row, `rows` must have nothing above it."""
    header, filled = options.header, [index for index, row in enumerate(rows) if any(row)]
    if not filled:
        raise InputError("the file is empty", field="file")
    tabular = [rows[index] for index in filled if not rows[index][0].startswith(("# ", "```"))]
    tabular = tabular or [rows[filled[0]]]
    later = tabular[len(tabular) // 2 :]
    width = Counter(map(len, reversed(tabular[len(tabular) // 4 :]))).most_common(1)[0][0]
    body = Body([row for row in later if len(row) == width] or later, width)
    first_data = next((index for index in filled if body.holds(rows[index])), len(rows))
    at = filled[0] if options.header_row else None
    if at is None and training.names and header is not False:
        at = _known_header(rows, filled, training)
        if header is None and (training.origin.options.header is False or first_data == len(rows)):
            header = False
    if at is None and header is not False:
        at = _header(rows, filled, first_data, body, header)
    if at is None:
        start = next(
            (index for index in filled if index >= first_data or body.could_hold(rows[index])), filled[0]
        )
        message = "The first row was read as data. Set header if it names the columns."
        notes = [Note(code="no_header", message=message)] if header is None else []
        return Layout(None, start, width, body, skipped_note(rows[:start], "above") + notes)
    start = at + 1
    for index in [index for index in filled if index > at][:-1]:
        if not (body.is_units(rows[index]) or body.is_heading(rows[index], _below(rows, index, first_data))):
            break
        start = index + 1
    headers = [rows[at][0].removeprefix("# "), *rows[at][1:]]
    others = {index: rows[index] for index in filled if index < start and index != at}
    for index in (at + 1, at - 1):
        if index in others and not body.is_units(others[index]):
            joined = _joined(*(rows[min(at, index) : max(at, index) + 1]))
            if len(joined) == len(headers) and _count_names(joined) > _count_names(headers):
                headers = joined
                del others[index]
    return Layout(headers, start, width, body, skipped_note(list(others.values()), "above"))


def refuse_blank_header(row: Row, header_row: int) -> None:
    if not any(row):
        raise InputError(f"header_row: row {header_row} of the file is empty", field="header_row")


def names_numbers(row: Row, below: Sequence[Row]) -> bool:
    """Whether `row` has a word over every number column. One such word might be a mistyped value."""
    body = Body(below, len(row))
    return len(body.numeric) > 1 and body.tally(row) == (0, len(body.numeric))


def _below(rows: Sequence[Row], index: int, first_data: int) -> Sequence[Row]:
    return rows[max(index + 1, first_data) :]


def _count_names(row: Row) -> int:
    """A blank first cell counts, since it stands over the rows' labels."""
    return len({row[0], *filter(None, row)})


def _joined(groups: Row, names: Row) -> list[str]:
    """The names in a header of two rows. A group's name holds until the next one."""
    if len(groups) != len(names) or len(set(filter(None, groups))) < 2:
        return []
    spread: Iterable[str] = accumulate(groups, lambda last, group: group or last)
    return [
        " ".join(dict.fromkeys([last, name])).strip() if name else group
        for group, last, name in zip(groups, spread, names, strict=True)
    ]


def _header(
    rows: Sequence[Row], filled: list[int], first_data: int, body: Body, header: bool | None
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
        best = _best_header(rows, above, first_data, body)
        recurring = sum(cell in column for cell, column in zip(rows[best], body.columns, strict=False))
        is_data = not body.numeric and 2 * recurring > body.used and len(filled) > 2
        return None if is_data and not header else best
    if first_data < len(rows) and (
        header or body.is_numbered_by(rows[first_data]) or body.has_blank_corner(rows[first_data])
    ):
        return first_data
    return filled[0] if header else None


def _best_header(rows: Sequence[Row], above: list[int], first_data: int, body: Body) -> int:
    """The fullest row. Of equals, the one that reads most like names, and then the nearest to the data."""
    gap = max((index for index, row in enumerate(rows[: above[-1]]) if not any(row)), default=-1)

    def fullness(index: int) -> tuple[bool, int, bool]:
        row = rows[index]
        return (
            len(row) == body.width and not body.is_units(row),
            len({cell for cell in row if cell and not is_value(cell)}) + body.has_blank_corner(row),
            index > gap and not row[0].endswith(":"),
        )

    most = max(map(fullness, above))
    first, *later = [index for index in above if fullness(index) == most]
    equals = [first] + [
        index
        for index in later
        if body.is_heading(rows[index], _below(rows, index, first_data))
        and 2 * sum(bool(UNIT.fullmatch(c) or _DESCRIPTION.fullmatch(c)) for c in rows[index])
        < len(rows[index])
    ]
    variables = [i for i in equals if 2 * sum(bool(_VARIABLE.fullmatch(c)) for c in rows[i]) > len(rows[i])]
    return variables[0] if variables else equals[-1]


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


def skipped_note(rows: Sequence[Row], side: str) -> list[Note]:
    lines = [line for row in rows if (line := " ".join(filter(None, row))) and not _FENCE.fullmatch(line)]
    message = f"Text {side} the data was skipped: {listed(lines, 3)}."
    advice = " Set header_row if the wrong row names the columns." * (side == "above")
    return [Note(code="lines_skipped", message=message + advice)] if lines else []
