"""Receive a request's body as it streams in, in any of the three forms."""

import hashlib
import io
import tempfile
from dataclasses import dataclass, field
from typing import IO, Any, Literal, NamedTuple

from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header
from starlette.requests import Request

from autok.errors import InputError, LimitError
from autok.limits import Limits

SMALL_BYTES = 2**18
_MOST_SPEC_BYTES = 2**20


class Wrapping(NamedTuple):
    """What came with the content."""

    # "json" was declared so; "unsure" is what curl and fetch send when nobody sets a Content-Type.
    form: Literal["json", "unsure", "file"]
    query: list[tuple[str, str]]
    spec: bytes = b""


@dataclass
class Content:
    """In memory while small, then in a file with no name, so that no crash can leave it on disk."""

    limits: Limits
    digest: Any = None
    size: int = 0
    file: IO[bytes] = field(default_factory=io.BytesIO)

    def write(self, chunk: bytes | memoryview) -> None:
        self.size += len(chunk)
        self.limits.check_bytes(self.size, "the upload")
        if self.size > SMALL_BYTES:
            self.move_to_disk()
        if self.digest:
            self.digest.update(chunk)
        self.file.write(chunk)

    def move_to_disk(self) -> IO[bytes]:
        if isinstance(memory := self.file, io.BytesIO):
            self.file = tempfile.TemporaryFile()  # noqa: SIM115
            self.file.write(memory.getbuffer())
        return self.file


@dataclass
class Upload:
    wrapping: Wrapping
    content: Content

    def fingerprint(self, purpose: str) -> str:
        """The same for a repeated request, whatever its multipart boundary and file name."""
        query = sorted(
            (pair for pair in self.wrapping.query if pair[0] != "labels"), key=lambda pair: pair[0]
        )
        described = repr((purpose, query, self.wrapping.spec, self.content.digest.digest()))
        return hashlib.sha256(described.encode()).hexdigest()

    def __enter__(self) -> "Upload":
        return self

    def __exit__(self, *_: object) -> None:
        self.content.file.close()


def declared_size(request: Request, limits: Limits) -> int:
    """The Content-Length, or 0. One that is over the limit is refused before anything is read."""
    size = int(request.headers.get("content-length", 0))
    framing = _MOST_SPEC_BYTES if request.headers.get("content-type", "").startswith("multipart") else 0
    limits.check_bytes(size - framing, "the upload")
    return size


async def receive(request: Request, limits: Limits, *, digest: bool = False) -> Upload:
    declared_size(request, limits)
    content = Content(limits, hashlib.sha256() if digest else None)
    query = request.query_params.multi_items() if request.scope["query_string"] else []
    media_type, _, parameters = request.headers.get("content-type", "").partition(";")
    media_type = media_type.strip().lower()
    try:
        if media_type == "multipart/form-data":
            return Upload(
                Wrapping("file", query, await _receive_parts(request, parameters, content)), content
            )
        async for chunk in request.stream():
            content.write(chunk)
    except BaseException:
        content.file.close()
        raise
    if media_type == "application/json":
        return Upload(Wrapping("json", query), content)
    unsure = media_type in ("", "application/x-www-form-urlencoded", "text/plain")
    return Upload(Wrapping("unsure" if unsure else "file", query), content)


async def _receive_parts(request: Request, parameters: str, content: Content) -> bytes:
    """Write the part `file` to `content`, and return the part `spec`."""
    boundary = parse_options_header(f"multipart/form-data;{parameters}")[1].get(b"boundary")
    if not boundary:
        raise InputError("the multipart Content-Type has no boundary; let your HTTP client set that header")
    parts, received = _Parts(content), 0
    try:
        parser = MultipartParser(boundary, parts.callbacks())
        async for chunk in request.stream():
            received += len(chunk)
            content.limits.check_bytes(received - _MOST_SPEC_BYTES, "the upload")
            parser.write(chunk)
    except FormParserError:
        raise InputError("the multipart body is malformed") from None
    if "file" not in parts.seen:
        raise InputError("file: send the table in a part named file", field="file")
    if not parts.complete:
        raise InputError("the multipart body ends too early")
    return bytes(parts.spec)


class _Parts:
    """What the multipart parser calls."""

    def __init__(self, content: Content) -> None:
        self.seen: list[str] = []
        self.spec = bytearray()
        self.complete = False
        self._content = content
        self._header, self._value, self._disposition = bytearray(), bytearray(), b""

    def callbacks(self) -> Any:
        return {
            "on_header_field": lambda data, start, end: self._header.extend(data[start:end]),
            "on_header_value": lambda data, start, end: self._value.extend(data[start:end]),
            "on_header_end": self._end_header,
            "on_headers_finished": self._begin_part,
            "on_part_data": self._write,
            "on_end": lambda: setattr(self, "complete", True),
        }

    def _end_header(self) -> None:
        if self._header.lower() == b"content-disposition":
            self._disposition = bytes(self._value)
        self._header.clear()
        self._value.clear()

    def _begin_part(self) -> None:
        name = parse_options_header(self._disposition)[1].get(b"name", b"").decode(errors="replace")[:60]
        if name not in ("file", "spec"):
            message = f"{name}: the only parts are file and spec, which holds the spec's fields as JSON"
            raise InputError(message, field=name)
        if name in self.seen:
            raise InputError(f"{name}: send this part once", field=name)
        self.seen.append(name)
        self._disposition = b""

    def _write(self, data: bytes, start: int, end: int) -> None:
        if self.seen[-1] == "file":
            self._content.write(memoryview(data)[start:end])
        elif len(self.spec) + end - start > _MOST_SPEC_BYTES:
            raise LimitError(f"spec: it is over the limit of {_MOST_SPEC_BYTES:,} bytes", field="spec")
        else:
            self.spec += data[start:end]
