"""Receive a request's body as it streams in, in any of the three forms."""

import hashlib
import io
from collections.abc import AsyncGenerator, AsyncIterator, Container
from contextlib import ExitStack, asynccontextmanager
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple

from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from autok.errors import InputError, LimitError
from autok.limits import Limits
from autok_jobs.settings import Settings

# Up to this size an upload stays in memory. A larger one goes to a file with no name,
# so that no crash can leave it on disk.
SMALL_BYTES = 2**18
_MOST_SPEC_BYTES = 2**20  # room to name every column of the widest table
_UNDECLARED = ("", "application/x-www-form-urlencoded", "text/plain")  # what curl and fetch send by default


class UploadContext(NamedTuple):
    """All that work on an upload needs, beside its content."""

    settings: Settings
    owner: str
    media_type: str  # empty if the client did not choose one
    query: list[tuple[str, str]]
    spec: bytes  # a form's part of that name
    in_api_process: bool = False  # where anything large must raise LimitError
    # Where to stage blobs. Whoever may kill the work chooses these, so as to remove what it leaves.
    table_key: str | None = None
    model_key: str | None = None


class Upload(NamedTuple):
    file: IO[bytes]
    size: int
    context: UploadContext

    def fingerprint(self, purpose: str) -> str:
        """The same for a repeated request, whatever its multipart boundary and file name. This blocks."""
        self.file.seek(0)
        content = hashlib.file_digest(self.file, "sha256").digest()  # type: ignore[call-overload]
        query = sorted(self.context.query, key=lambda pair: pair[0])
        return hashlib.sha256(repr((purpose, query, self.context.spec, content)).encode()).hexdigest()


def declared_size(request: Request, limits: Limits) -> int:
    """The Content-Length, or 0. One that is over the limit is refused before anything is read."""
    size = int(request.headers.get("content-length", 0))
    framing = _MOST_SPEC_BYTES if _media_type(request) == "multipart/form-data" else 0
    limits.check_bytes(size - framing, "the upload")
    return size


@asynccontextmanager
async def receive(
    request: Request, settings: Settings, taken: Container[str] = ("labels",)
) -> AsyncIterator[Upload]:
    """`taken` are the query parameters that belong to the route, and are no part of the spec."""
    declared_size(request, settings)
    media_type, spec = _media_type(request), b""
    with ExitStack() as files:
        if media_type == "multipart/form-data":
            file, spec = await _receive_form(request, settings, files)
        else:
            file = files.enter_context(SpooledTemporaryFile(SMALL_BYTES))
            async for chunk in _limited_stream(request, settings):
                file.write(chunk)
        size = file.seek(0, io.SEEK_END)
        settings.check_bytes(size, "the upload")
        query = [pair for pair in request.query_params.multi_items() if pair[0] not in taken]
        declared = "" if media_type in _UNDECLARED else media_type
        yield Upload(file, size, UploadContext(settings, request.scope["owner"], declared, query, spec))


def _media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


async def _limited_stream(request: Request, limits: Limits, framing: int = 0) -> AsyncGenerator[bytes]:
    received = 0
    async for chunk in request.stream():
        received += len(chunk)
        limits.check_bytes(received - framing, "the upload")
        yield chunk


async def _receive_form(request: Request, limits: Limits, files: ExitStack) -> tuple[IO[bytes], bytes]:
    """The parts `file` and `spec`."""
    parser = _FormParser(request.headers, _limited_stream(request, limits, _MOST_SPEC_BYTES))
    try:
        form: Any = await parser.parse()
    except MultiPartException as error:
        raise InputError(f"{error.message} Let your HTTP client write the form and its header") from None
    parts = {name: files.enter_context(part.file) for name, part in form.items()}
    if not parser.complete:
        raise InputError("the multipart body ends too early")
    spec = parts["spec"].read(_MOST_SPEC_BYTES + 1) if "spec" in parts else b""
    if len(spec) > _MOST_SPEC_BYTES:
        raise LimitError(f"spec: it is over the limit of {_MOST_SPEC_BYTES:,} bytes", field="spec")
    if "file" in parts:
        return parts["file"], spec
    if b'"source"' not in spec and "source" not in request.query_params:
        raise InputError("file: send the table in a part named file", field="file")
    return files.enter_context(SpooledTemporaryFile(SMALL_BYTES)), spec


class _FormParser(MultiPartParser):
    spool_max_size = SMALL_BYTES
    complete = False  # Starlette would silently drop a last part that is cut short

    def on_end(self) -> None:
        self.complete = True

    def on_headers_finished(self) -> None:
        part = self._current_part
        # Starlette decodes a part without a file name as text, and some clients send a table that way.
        part.content_disposition = (part.content_disposition or b"") + b'; filename=""'
        super().on_headers_finished()
        name = part.field_name[:60]
        if name not in ("file", "spec"):
            message = f"{name}: the only parts are file and spec, which holds the spec's fields as JSON"
            raise InputError(message, field=name)
        if name in dict(self.items):
            raise InputError(f"{name}: send this part once", field=name)
