"""Parse JSON and JSON Lines within the limits."""

import json
import re
from typing import Any

import numpy as np
import orjson

from autok.errors import InputError, LimitError
from autok.limits import DEFAULT_LIMITS, Limits
from autok.tables.read.memory import as_table
from autok.tables.table import Table

_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{},'))
_NEXT_VALUE = re.compile(rb"(?<=[]}])[ \t]*[\r\n]\s*(?=[\[{])")  # never inside one valid document
_PYTHON_CONSTANTS = (b"NaN", b"Infinity")
_BLOCK = 2**18  # bytes checked at a time, which bounds the memory used


def parse_json(text: bytes, limits: Limits = DEFAULT_LIMITS) -> Any:
    """Parse a document or a request body, whose rows `as_table` then takes. Sizes are checked beforehand."""
    limits.check_bytes(len(text))
    _check_structure(text, limits)
    try:
        try:
            return orjson.loads(text)
        except orjson.JSONDecodeError:
            if not any(constant in text for constant in _PYTHON_CONSTANTS):
                raise
        # Python writes these for missing numbers, though they are not JSON.
        document = json.loads(text)
        json.dumps(document, ensure_ascii=False).encode()  # refuses lone surrogates, as orjson does
        return document
    except json.JSONDecodeError as invalid:
        place = f"line {invalid.lineno}, column {invalid.colno}"
        raise InputError(f"the JSON is not valid at {place}: {invalid.msg}") from None
    except (ValueError, RecursionError):
        raise InputError("the JSON is not valid") from None


def read_json(text: bytes, limits: Limits) -> Table:
    """A file of rows, one row a line, or an object that holds the rows or the columns."""
    if _NEXT_VALUE.search(text):
        limits.check_shape(text.count(b"\n{") + text.count(b"\n["), 0)
        return as_table(parse_json(b"[" + _NEXT_VALUE.sub(_after_comma, text) + b"]", limits), limits)
    document = parse_json(text, limits)
    if not isinstance(document, dict):
        return as_table(document, limits)
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    tables = [key for key, value in lists.items() if value and isinstance(value[0], list | dict)]
    if "data" in lists and (len(lists) == 1 or "data" in tables):
        rows, names = lists["data"], lists.get("columns")
        if names and all(isinstance(row, list) and len(row) == len(names) for row in rows):
            return as_table(dict(zip(map(str, names), zip(*rows, strict=True), strict=False)), limits)
        return as_table(rows, limits)
    if len(tables) == len(lists) == 1:
        return as_table(lists[tables[0]], limits)
    if document and all(isinstance(value, dict) for value in document.values()):
        return as_table(_keyed_rows(document), limits)
    return as_table(document, limits)


def _after_comma(gap: re.Match[bytes]) -> bytes:
    return b"," + gap[0]


def _keyed_rows(document: dict[str, dict[str, Any]]) -> Any:
    """pandas writes columns keyed by row number unless told otherwise; other writers key rows by id."""
    first = next(iter(document.values()))
    if all(key.isdecimal() for key in first) and all(len(other) == len(first) for other in document.values()):
        return {name: [column.get(key) for key in first] for name, column in document.items()}
    return [{"id": key, **row} for key, row in document.items()]


def _check_structure(text: bytes, limits: Limits) -> None:
    """Refuse deep nesting and overlong arrays, in a fixed amount of memory."""
    if (
        len(text) < min(limits.max_columns, _BLOCK)
        and text.count(b"[") + text.count(b"{") <= limits.max_json_depth
    ):
        return
    if b"\\" in text:
        text = text.replace(b"\\\\", b"").replace(b'\\"', b"")
    levels = limits.max_json_depth + 1
    arrays, objects, commas = np.zeros((3, levels), np.int64)  # how many there are at each depth
    depth = in_string = 0
    for start in range(0, len(text), _BLOCK):
        marks = np.frombuffer(text[start : start + _BLOCK].translate(None, _NOT_STRUCTURE), np.uint8)
        quotes = marks == ord('"')
        marks = marks[np.logical_xor.accumulate(quotes) == in_string]
        in_string = (in_string + int(np.count_nonzero(quotes))) % 2
        opens = marks == ord("["), marks == ord("{")
        steps = (opens[0] | opens[1]).astype(np.int8) - ((marks == ord("]")) | (marks == ord("}")))
        depths = depth + np.cumsum(steps)
        depth += int(steps.sum())
        if depths.min(initial=0) < 0:
            return  # not JSON, and the parser stops here
        if depths.max(initial=0) >= levels:
            raise LimitError(f"the JSON is nested deeper than the limit of {limits.max_json_depth}")
        for total, found in zip((arrays, objects, commas), (*opens, marks == ord(",")), strict=True):
            total += np.bincount(depths[found], minlength=levels)
        mean_lengths = commas // np.maximum(1, arrays + objects)
        # What lies directly in an array is a row; anything else may be as long as a column.
        are_rows = np.roll(arrays > 0, 1) & np.roll(objects == 0, 1)
        longest = int(mean_lengths[~are_rows].max())
        limits.check_shape(
            longest if longest > limits.max_columns else 0, int(mean_lengths[are_rows].max(initial=0))
        )
