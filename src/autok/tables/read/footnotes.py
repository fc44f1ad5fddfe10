"""Find the remarks and legends below a table."""

import re
from collections.abc import Iterable

from autok.tables.read.body import Row, is_lone_text
from autok.tables.read.header import Layout

_REMARK = re.compile(
    r"(?i)(?:sources?|notes?|quelle|fuente|источник) ?:|©|copyright |end of (?:report|file|data)"
    r"|(?:report )?(?:generated|exported|printed|downloaded|created)(?::| on | at | by | from )"
    r"|\(?[\d,]+ (?:rows?|records?|row\(s\))(?: affected| selected)?[.)]?$"
    r"|(?:l[eé]gende?|key|special values?|(?:available )?flags|abbreviations|(?:foot)?notes) ?:?$"
)
_LONGEST_LEGEND = 60  # rows; more are data with many gaps
_COMMENT = ("# ", "```")


def find_footnotes(upwards: Iterable[Row], layout: Layout) -> list[Row]:
    """The rows below the table, blank ones included. `upwards` gives a file's rows from the last.

    A remark must stand apart from the table, unless its words give it away. A short row with a value in it
    might be data, and goes only if it lies under such words, as the entries of a legend do.
    """
    rows: list[Row] = []
    body, names, count, needs_title = layout.body, layout.headers or (), 0, False
    for row in upwards:
        rows.append(row)
        cells = [cell for cell in row if cell]
        values, words = body.tally(row)
        if not cells:
            count = count if needs_title else len(rows)
        elif _is_remark(row, body.width):
            count, needs_title = len(rows), False
        elif is_lone_text(row, body.width) or (
            len(cells) <= 2 and not values and (words or cells[0] in names)
        ):
            pass
        elif 2 * len(cells) <= body.width or (words and len(cells) <= 2):
            needs_title = True
        else:
            break
        if cells and len(rows) - count > _LONGEST_LEGEND:
            break
    return rows[:count][::-1]


def _is_remark(row: Row, width: int) -> bool:
    is_short = width > 1 and (len(row) < width or not any(row[1:]))
    return is_short and bool(_REMARK.match(row[0]) or row[0].startswith(_COMMENT))
