"""Users' names for columns and levels, short enough to read and never so short that two read alike."""

import re
from collections import Counter, defaultdict
from itertools import zip_longest

_LONGEST = 40  # characters; three such names still make a readable description
_OPENING = 0.4  # of a shortened name, at most, goes to the opening words that it shares with others
_UNIT = re.compile(r"_(mm|cm|km|g|mg|kg|ml|ms|pct|usd|eur|gbp)$", re.IGNORECASE)
_JOINT = re.compile(r"(?<=[^\W_])_(?=[^\W\d_])")
_SEPARATORS = " _/-"
# Beside a separator, at a capital in camel case, or after any Chinese or Japanese character.
_WORD_EDGE = re.compile(rf"(?<=[{_SEPARATORS}])|(?=[{_SEPARATORS}])|(?<=[a-z])(?=[A-Z])|(?<=[\u3000-\u9fff])")


def readable_names(names: list[str]) -> list[str]:
    """`names` shortened, and as words unless that would make two alike: "bill length (mm)"."""
    words = [_JOINT.sub(" ", _UNIT.sub(r" (\1)", name)) for name in names]
    return shortened(words if len(set(words)) == len(words) else names)


def shortened(names: list[str], longest: int = _LONGEST) -> list[str]:
    """`names` on one line each, with whole words left out. Those that would read alike get more room."""
    whole = [" ".join(name.split()) for name in names]
    families = defaultdict(list)
    short = {name: name for name in whole}
    for name in short:
        if len(name) > longest:
            families[_head(name, int(_OPENING * longest))].append(name)
    shared = {opening: _shared_length(family) for opening, family in families.items()}
    pending, room = {name: opening for opening, family in families.items() for name in family}, longest
    while pending:
        short |= {name: _cut(name, opening, shared[opening], room) for name, opening in pending.items()}
        copies = Counter(short.values())
        pending = {name: pending[name] for name in pending if short[name] != name and copies[short[name]] > 1}
        room *= 2
    return [short[name] for name in whole]


def _shared_length(names: list[str]) -> int:
    """How many characters all of them start with; none for a lone name."""
    first, last = min(names), max(names)
    return next((at for at, (one, other) in enumerate(zip_longest(first, last)) if one != other), 0)


def _cut(name: str, opening: str, shared: int, room: int) -> str:
    """The first `shared` characters are those of other names too, so only their opening is kept."""
    if len(name) <= room:
        return name
    differs_from = max((at for at in _edges(name[: shared + 1]) if at <= shared), default=shared)
    if differs_from <= len(opening) + 1:
        return _without_middle(name, room)
    own = name[differs_from:].lstrip(_SEPARATORS)
    return f"{opening}…{_without_middle(own, room - len(opening) - 1)}"


def _without_middle(text: str, room: int) -> str:
    if len(text) <= room:
        return text
    head = _head(text, room // 2)
    return f"{head}…{_tail(text, room - len(head) - 1)}"


def _head(text: str, room: int) -> str:
    """Whole words, unless the first alone is too long."""
    end = max((at for at in _edges(text[: room + 1]) if 0 < at <= room), default=room)
    return text[:end].rstrip(_SEPARATORS)


def _tail(text: str, room: int) -> str:
    last = text[-room - 1 :]
    return last[min((at for at in _edges(last) if 0 < at <= room), default=1) :].lstrip(_SEPARATORS)


def _edges(text: str) -> list[int]:
    return [edge.start() for edge in _WORD_EDGE.finditer(text)]
