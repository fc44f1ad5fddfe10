"""Tell sentences from names and labels, and read a column's cells as texts."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from autok.tables.infer.numerals import MISSING
from autok.tables.lazy import pl
from autok.tables.table import Table

# In a script without spaces, a word is about two characters of Chinese or Japanese, or five of Thai.
_WORD = re.compile(
    r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{1,5}|(?<!\S)\S"
)
_PROSE_WORDS = 3  # on average; names of people, places and products mostly have fewer
_READ_CHARACTERS = 60  # of a value, which is enough to count that far


def is_prose(values: Collection[str]) -> bool:
    words = sum(len(_WORD.findall(value, 0, _READ_CHARACTERS)) for value in values)
    return words >= _PROSE_WORDS * len(values) > 0


def text_cells(table: Table, position: int) -> pl.Series:
    return table.column(position).cast(pl.String).str.strip_chars()


def read_texts(table: Table, positions: Sequence[int], longest: int) -> pl.Series:
    """Each row's cells as one line, each cut to `longest` characters. Null where no cell has a word."""
    cells = {str(p): text_cells(table, p).str.slice(0, longest) for p in positions}
    stated = pl.when(pl.all().str.contains(r"\w") & ~pl.all().str.contains(MISSING)).then(pl.all())
    line = pl.concat_str(pl.all(), separator=" ", ignore_nulls=True).str.replace_all(r"\s+", " ")
    return pl.DataFrame(cells).select(stated).select(line.str.normalize("NFC").replace("", None)).to_series()
