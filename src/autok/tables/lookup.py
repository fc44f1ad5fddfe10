"""Work out which columns, or which sheet, a spec asks for."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches

from autok.errors import InputError
from autok.spec import StatedRole
from autok.tables.table import clean_name, listed, quoted

_MOST_DIGITS = 9  # in a position; a longer number is taken for a name
_COMPARED_LENGTH = 100  # of a name, since comparing takes quadratic time


def find_columns(names: list[str], wanted: Sequence[str | int] | None, field: str) -> list[int]:
    """The positions of `wanted`, each once."""
    if not wanted:
        return []
    positions = {name: position for position, name in enumerate(names)}
    found: list[int] = []
    for column in wanted:
        # A query string or a command line may give several in one value.
        parts = [column] if isinstance(column, int) or clean_name(column) in positions else column.split(",")
        found += [find_name(positions, part, field) for part in parts]
    return list(dict.fromkeys(found))


def find_roles(names: list[str], roles: Mapping[str, StatedRole] | None) -> dict[int, StatedRole]:
    """`roles` by position."""
    positions = {name: position for position, name in enumerate(names)} if roles else {}
    found: dict[int, StatedRole] = {}
    for column, role in (roles or {}).items():
        if found.setdefault(position := find_name(positions, column, "roles"), role) != role:
            name = names[position]
            raise InputError(f"roles: {quoted(name)} is given two roles", field="roles", column=name)
    return found


def find_name(positions: Mapping[str, int], wanted: str | int, field: str, noun: str = "column") -> int:
    """A name wins over the position that its digits spell."""
    if isinstance(wanted, str):
        name = wanted if wanted in positions else clean_name(wanted)
        if name in positions:
            return positions[name]
        if not (name.removeprefix("-").isdecimal() and len(name) <= _MOST_DIGITS):
            message = f"{field}: there is no {noun} {quoted(name)}. {suggestion(name, list(positions))}"
            raise InputError(message, field=field, column=name if noun == "column" else None)
    if not 0 <= int(wanted) < len(positions):
        message = f"{field}: there is no {noun} at position {wanted}; they run from 0 to {len(positions) - 1}"
        raise InputError(message, field=field)
    return int(wanted)


def suggestion(name: str, names: list[str]) -> str:
    folded = {other.casefold()[:_COMPARED_LENGTH]: other for other in names}
    name = name.casefold()[:_COMPARED_LENGTH]
    close = get_close_matches(name, folded, n=1) or [other for other in folded if name and name in other]
    return f"Did you mean {quoted(folded[close[0]])}?" if close else f"There are: {listed(names)}."
