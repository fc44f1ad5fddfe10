"""From an upload to its options and its table. This blocks, so it runs in a thread or the process pool."""

import re
from collections.abc import Callable, Collection
from typing import IO, Any, Generic, NamedTuple, TypeVar

from autok.errors import InputError, LimitError
from autok.limits import Limits
from autok.read_options import DETECT, ReadOptions
from autok.spec import Options, Spec
from autok.tables import Table, as_table, parse_json, read_table
from autok_jobs.datasets import describe_stored, load_table
from autok_service.api.ingest.uploads import Upload, UploadContext

Fields = TypeVar("Fields", bound=ReadOptions)

_LISTS = ("columns", "exclude", "methods", "roles")
_TABLES = ("data", "dataset_id")
_URLS = ("source", "destination")
_URL_KEY = re.compile(rb'"(source|destination)"')
_MOST_SPEC_ALONE_BYTES = 2**15  # far more than a few URLs and read options take
_FOR_FILES = ("sheet", "header_row", "delimiter", "encoding")
_WORKBOOKS = (b"PK", b"\xd0\xcf")  # how zip files and xls files start
_OBJECT = re.compile(rb"(\xef\xbb\xbf)?\s*\{")


class ParsedUpload(NamedTuple, Generic[Fields]):
    options: Fields
    table: Table
    dataset_id: str | None = None


class _Sent(NamedTuple):
    """A request in any of its forms, taken apart."""

    fields: dict[str, Any]
    content: bytes = b""
    data: Any = None
    dataset_id: Any = None
    is_json: bool = False

    @property
    def url_field(self) -> str | None:
        return next((name for name in _URLS if self.fields.get(name) is not None), None)


def parse_upload(
    file: IO[bytes],
    context: UploadContext,
    parse: Callable[[dict[str, Any]], Fields],
    read: Callable[[bytes, ReadOptions, Limits], Table] = read_table,
) -> ParsedUpload[Fields]:
    return _with_table(_take_apart(file, context), context, parse, read)


def parse_job(file: IO[bytes], context: UploadContext) -> ParsedUpload[Spec] | Spec:
    """A spec with a source comes alone."""
    sent = _take_apart(file, context)
    return Spec.parse(_alone(sent)) if sent.url_field else _with_table(sent, context, Spec.parse, read_table)


def parse_source(file: IO[bytes], context: UploadContext, taken: Collection[str]) -> Spec:
    """For a request that `names_a_url`, and may have only the fields `taken`."""
    fields = _alone(_take_apart(file, context))
    _refuse_others(fields, taken)
    return Spec.parse(fields)


def names_a_url(upload: Upload) -> bool:
    """Whether it has a source or a destination. This is quick enough for the event loop."""
    context = upload.context
    if any(name in _URLS for name, _ in context.query):
        return True
    upload.file.seek(0)
    content = upload.file.read() if upload.size <= _MOST_SPEC_ALONE_BYTES else b""
    if not _URL_KEY.search(content) and not _URL_KEY.search(context.spec):
        return False
    return _split(content, context).url_field is not None


def parse_read_options(fields: dict[str, Any]) -> ReadOptions:
    """For a request that only reads a table, where a spec's other fields would be ignored."""
    fields = {name: value for name, value in fields.items() if name not in _URLS or value is not None}
    _refuse_others(fields, ReadOptions.model_fields)
    return Options.parse(fields) if fields else DETECT


def _refuse_others(fields: dict[str, Any], taken: Collection[str]) -> None:
    for name in fields:
        if name not in taken:
            message = f"{name}: there is no such field; this request takes {', '.join(taken)}"
            raise InputError(message, field=name)


def _take_apart(file: IO[bytes], context: UploadContext) -> _Sent:
    file.seek(0)
    content = file.read()
    if context.in_api_process and content.startswith(_WORKBOOKS):
        raise LimitError("a workbook is too slow to read in the API's process")
    if not context.in_api_process:
        file.truncate(0)  # freeing a large file takes long enough to stall the event loop that closes it
    return _split(content, context)


def _split(content: bytes, context: UploadContext) -> _Sent:
    envelope = _envelope(content, context)
    if envelope is None:
        return _Sent(_with_query(_spec_part(context), context.query), content)
    data, dataset_id = (envelope.pop(name, None) for name in _TABLES)
    return _Sent(_with_query(envelope, context.query), b"", data, dataset_id, is_json=True)


def _alone(sent: _Sent) -> dict[str, Any]:
    """The fields of a request that has a URL, and so must have a source and no other table."""
    if sent.url_field != "source":
        raise InputError("destination: it needs a source, in place of an upload", field="destination")
    if sent.content or sent.data is not None or sent.dataset_id is not None:
        raise InputError(
            "source: it takes the place of an upload, data or dataset_id; give one", field="source"
        )
    return sent.fields


def _with_table(
    sent: _Sent,
    context: UploadContext,
    parse: Callable[[dict[str, Any]], Fields],
    read: Callable[[bytes, ReadOptions, Limits], Table],
) -> ParsedUpload[Fields]:
    options, data, dataset_id = parse(sent.fields), sent.data, sent.dataset_id
    if not sent.is_json:
        if not sent.content:
            raise InputError(
                "the upload is empty: send a file, or JSON with data or dataset_id", field="data"
            )
        return ParsedUpload(options, read(sent.content, options, context.settings))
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
    has_source = str(envelope.get("source")).startswith(("s3://", "file://"))  # else it is a row's column
    return envelope if context.media_type or has_source or not envelope.keys().isdisjoint(_TABLES) else None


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
