"""From an upload to its options and its table. This blocks, so it runs in a thread or the process pool."""

import re
from collections.abc import Callable
from typing import IO, Any, Generic, NamedTuple, TypeVar

from autok.errors import InputError, LimitError
from autok.limits import Limits
from autok.read_options import DETECT, ReadOptions
from autok.spec import Options
from autok.tables import Table, as_table, parse_json, read_table
from autok_jobs.datasets import describe_stored, load_table
from autok_service.api.ingest.uploads import UploadContext

Fields = TypeVar("Fields", bound=ReadOptions)

_LISTS = ("columns", "exclude", "methods", "roles")
_SOURCES = ("data", "dataset_id")
_FOR_FILES = ("sheet", "header_row", "delimiter", "encoding")
_WORKBOOKS = (b"PK", b"\xd0\xcf")  # how zip files and xls files start
_OBJECT = re.compile(rb"(\xef\xbb\xbf)?\s*\{")


class ParsedUpload(NamedTuple, Generic[Fields]):
    options: Fields
    table: Table
    dataset_id: str | None = None


def parse_upload(
    file: IO[bytes],
    context: UploadContext,
    parse: Callable[[dict[str, Any]], Fields],
    read: Callable[[bytes, ReadOptions, Limits], Table] = read_table,
) -> ParsedUpload[Fields]:
    file.seek(0)
    content = file.read()
    if context.in_api_process and content.startswith(_WORKBOOKS):
        raise LimitError("a workbook is too slow to read in the API's process")
    if not context.in_api_process:
        file.truncate(0)  # freeing a large file takes long enough to stall the event loop that closes it
    envelope = _envelope(content, context)
    if envelope is None:
        options = parse(_with_query(_spec_part(context), context.query))
        if not content:
            raise InputError(
                "the upload is empty: send a file, or JSON with data or dataset_id", field="data"
            )
        return ParsedUpload(options, read(content, options, context.settings))
    data, dataset_id = (envelope.pop(source, None) for source in _SOURCES)
    options = parse(_with_query(envelope, context.query))
    if (data is None) == (dataset_id is None):
        raise InputError("data: give either data, as a list of rows, or dataset_id", field="data")
    if data is not None:
        for name in _FOR_FILES:
            if getattr(options, name) is not None:
                raise InputError(f"{name}: it applies to a file, not to rows in JSON", field=name)
        return ParsedUpload(options, as_table(data, context.settings).with_decimal(options.decimal))
    if not isinstance(dataset_id, str):
        raise InputError("dataset_id: it must be a string", field="dataset_id")
    return ParsedUpload(options, _stored_table(context, dataset_id, options), dataset_id)


def parse_read_options(fields: dict[str, Any]) -> ReadOptions:
    """For a request that only reads a table, where a spec's other fields would be ignored."""
    for name in fields:
        if name not in ReadOptions.model_fields:
            taken = ", ".join(ReadOptions.model_fields)
            raise InputError(f"{name}: there is no such field; this request takes {taken}", field=name)
    return Options.parse(fields) if fields else DETECT


def _envelope(content: bytes, context: UploadContext) -> dict[str, Any] | None:
    """The JSON form's object. Other JSON, such as a list of rows, is a file."""
    if context.media_type not in ("application/json", "") or not (opening := _OBJECT.match(content)):
        return None
    content = content[opening.end() - 1 :] if opening[1] else content
    try:
        envelope: dict[str, Any] = parse_json(content, context.settings)
    except InputError:
        if context.media_type:
            raise
        return None  # it may be JSON Lines
    return envelope if context.media_type or not envelope.keys().isdisjoint(_SOURCES) else None


def _spec_part(context: UploadContext) -> dict[str, Any]:
    try:
        fields = parse_json(context.spec.strip() or b"{}", context.settings)
    except LimitError:
        raise
    except InputError as invalid:
        raise InputError(f"spec: {invalid}", field="spec") from None
    if not isinstance(fields, dict):
        raise InputError("spec: it must be a JSON object", field="spec")
    return fields


def _with_query(fields: dict[str, Any], query: list[tuple[str, str]]) -> dict[str, Any]:
    queried: dict[str, Any] = {}
    for name, value in query:
        if name in fields or (name in queried and name not in _LISTS):
            raise InputError(f"{name}: it is given twice", field=name)
        if name in _LISTS:
            queried.setdefault(name, []).append(value)
        else:
            queried[name] = value
    return fields | queried


def _stored_table(context: UploadContext, dataset_id: str, options: ReadOptions) -> Table:
    read_with, large = describe_stored(context.settings, context.owner, dataset_id)
    for name in ReadOptions.model_fields:
        if getattr(options, name) not in (None, getattr(read_with, name)):
            raise InputError(
                f"{name}: the dataset is already read; upload it again to change this", field=name
            )
    if large and context.in_api_process:
        raise LimitError("the dataset is too large to load in the API's process")
    table = load_table(context.settings, dataset_id)
    if context.in_api_process:
        context.settings.check_shape(table.n_rows, len(table.names))
    return table
