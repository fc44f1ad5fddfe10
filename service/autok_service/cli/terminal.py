"""Print users' text as text: never as escape codes, markup or extra lines."""

import sys
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import BaseModel

_UNSAFE_CATEGORIES = {"Cc", "Cs", "Zl", "Zp"}
_REORDERING = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def printable(text: str) -> str:
    """`text` with the characters that a terminal would obey spelled out, as in `\\x1b`."""
    return "".join(ascii(character)[1:-1] if _is_control(character) else character for character in text)


def _is_control(character: str) -> bool:
    return (
        unicodedata.category(character) in _UNSAFE_CATEGORIES
        or unicodedata.bidirectional(character) in _REORDERING
    )


def tell(message: str) -> None:
    """One line for the person, kept out of the output."""
    print(printable(message), file=sys.stderr, flush=True)


def show(lines: Iterable[str]) -> None:
    encoding = sys.stdout.encoding
    for line in lines:
        print(printable(line).encode(encoding, "backslashreplace").decode(encoding))


def show_json(model: "BaseModel") -> None:
    print(model.model_dump_json(ensure_ascii=True))


def show_sql(statement: str) -> None:
    """A file or a pipe gets it exactly, in UTF-8, since a changed name or value would label rows wrongly."""
    if sys.stdout.isatty():
        show(statement.split("\n"))
    else:
        sys.stdout.buffer.write(f"{statement}\n".encode())


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Rows as columns, flush right but for the last."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join([*map(str.rjust, row[:-1], widths), row[-1]]).rstrip() for row in rows]
