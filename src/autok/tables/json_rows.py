"""Parse JSON within the limits."""

from typing import Any

import orjson

from autok.errors import InputError
from autok.limits import DEFAULT_LIMITS, Limits


def parse_json(text: bytes, limits: Limits = DEFAULT_LIMITS) -> Any:
    """Parse a document or a request body. Give the rows in it to `as_table`."""
    limits.check_bytes(len(text))
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as invalid:
        raise InputError(f"the JSON is not valid at line {invalid.lineno}: {invalid.msg}") from None
