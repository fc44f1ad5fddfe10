"""Bring a model that an earlier release saved up to the current format."""

from typing import Any


def upgrade_model(stored: Any) -> Any:
    """Version 1 kept levels and decimal marks by position; version 2 has an encoding for each column."""
    if not isinstance(stored, dict) or stored.get("format_version") != 1:
        return stored
    try:
        encoder = stored["encoder"]
        levels, commas = encoder["levels"], set(encoder["decimal_commas"])
        columns: list[dict[str, Any]] = [
            {"kind": "category", "positions": [position], "levels": levels[str(position)]}
            if str(position) in levels
            else {"kind": "number", "positions": [position], "decimal": "," if position in commas else "."}
            for position in encoder["positions"]
        ]
        # It had a fill for each level. A missing category matched none of them, as the code past them does.
        old_fills, fills = iter(encoder["fills"]), []
        for column in columns:
            taken = [next(old_fills) for _ in column.get("levels", [None])]
            fills.append(len(taken) if "levels" in column else taken[0])
    except (KeyError, TypeError, StopIteration) as damage:
        raise ValueError("the encoder is not one of format version 1") from damage
    return stored | {"format_version": 2, "encoder": encoder | {"columns": columns, "fills": fills}}
