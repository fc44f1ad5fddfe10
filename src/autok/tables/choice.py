"""Work out which columns a spec asks for."""

from collections.abc import Sequence
from difflib import get_close_matches

from autok.errors import InputError
from autok.tables.table import listed, quoted


def find_columns(names: list[str], wanted: Sequence[str | int] | None, field: str) -> list[int]:
    """The positions of `wanted`, each once. A name wins over the position that its digits spell."""
    if not wanted:
        return []
    positions = {name: position for position, name in enumerate(names)}
    found: list[int] = []
    for column in wanted:
        # A query string or a command line may give several in one value.
        parts = [column] if isinstance(column, int) or column.strip() in positions else column.split(",")
        found += [_find(positions, part, field) for part in parts]
    return list(dict.fromkeys(found))


def _find(positions: dict[str, int], column: str | int, field: str) -> int:
    if isinstance(column, str):
        column = column.strip()
        if column in positions:
            return positions[column]
        if not (column.removeprefix("-").isdecimal() and len(column) < 10):
            message = f"{field}: there is no column {quoted(column)}. {suggestion(column, list(positions))}"
            raise InputError(message, field=field, column=column)
    if not 0 <= int(column) < len(positions):
        message = f"{field}: there is no column at position {column}; they run from 0 to {len(positions) - 1}"
        raise InputError(message, field=field)
    return int(column)


def suggestion(name: str, names: list[str]) -> str:
    folded = {other.casefold()[:100]: other for other in names}
    name = name.casefold()[:100]
    close = get_close_matches(name, folded, n=1) or [other for other in folded if name and name in other]
    return f"Did you mean {quoted(folded[close[0]])}?" if close else f"The columns are {listed(names)}."
