"""Bring a model that an earlier release saved up to the current format."""

from typing import Any


def upgrade_model(stored: Any) -> Any:
    """Version 1 kept levels and decimal marks by position; version 2 has an encoding for each column."""
    if not isinstance(stored, dict) or stored.get("format_version") != 1:
        return stored
    try:
        encoder = stored["encoder"]
        levels, commas = encoder["levels"], set(encoder["decimal_commas"])
        columns = [
            {"kind": "category", "positions": [position], "levels": levels[str(position)]}
            if str(position) in levels
            else {"kind": "number", "positions": [position], "decimal": "," if position in commas else "."}
            for position in encoder["positions"]
        ]
    except (KeyError, TypeError) as damage:
        raise ValueError("the encoder is not one of format version 1") from damage
    return stored | {"format_version": 2, "encoder": encoder | {"columns": columns}}
