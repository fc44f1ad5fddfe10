"""Turn every error into an RFC 9457 problem."""

import errno
import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import Field
from redis.exceptions import OutOfMemoryError, RedisError, ResponseError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import Response

from autok.errors import AutokError, InputError, LimitError, StorageError
from autok_jobs import errors
from autok_jobs.logs import describe_fault, log
from autok_jobs.record import Failure
from autok_service.api.http.access import ForbiddenError, UnauthorizedError

MEDIA_TYPE = "application/problem+json"


class ProblemDetails(Failure, title="Problem"):
    """An error, as RFC 9457 describes."""

    type: str = "about:blank"
    status: int
    request_id: str = Field(description="Also in the X-Request-ID header and in the service's log.")


class NotReadyError(AutokError):
    """The service cannot run jobs yet."""


_KINDS: Mapping[type[Exception], tuple[int, str]] = {  # the first that matches
    UnauthorizedError: (401, "unauthorized"),
    ForbiddenError: (403, "forbidden"),
    errors.NotFoundError: (404, "not_found"),
    errors.ConflictError: (409, "conflict"),
    LimitError: (413, "too_large"),
    InputError: (422, "invalid_input"),
    errors.KeyReusedError: (422, "idempotency_key_reused"),
    errors.QueueFullError: (429, "queue_full"),
    errors.BusyError: (503, "busy"),
    StorageError: (503, "storage_unavailable"),
    NotReadyError: (503, "not_ready"),
    errors.StorageFullError: (507, "storage_full"),
}
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "5"},
    503: {"Retry-After": "2"},
    507: {"Retry-After": "60"},
}
_MEANINGS = {
    401: "The API key is missing or wrong.",
    403: "A cross-site browser request, or a Host that is not allowed.",
    404: "There is no such id or name, or it belongs to another key.",
    409: "The job's status does not allow this.",
    413: "The input is over a limit.",
    422: "The input cannot be used; the problem says where.",
    429: "The queue is full.",
    503: "Redis or a bucket is away, or the service is busy or not ready. Retry after `Retry-After` seconds.",
    507: "Redis, or its disk, has no room for more data.",
}


def problem_response(error: BaseException, request_id: str) -> Response:
    error = _translated(error)
    headers: Mapping[str, str] = {}
    if kind := next((kind for kind in _KINDS if isinstance(error, kind)), None):
        (status, code), detail = _KINDS[kind], str(error)
    elif isinstance(error, HTTPException):
        status, detail, headers = error.status_code, error.detail, error.headers or {}
        code = HTTPStatus(status).name.lower()
    elif isinstance(error, ResponseError):
        log("Redis refused a command", logging.WARNING, request_id=request_id, **describe_fault(error))
        status, code, detail = 503, "store_unavailable", "Redis refused a command; try again shortly"
    elif isinstance(error, RedisError):
        status, code, detail = 503, "store_unavailable", "Redis is not answering; try again shortly"
    else:
        log("request raised an exception", logging.ERROR, request_id=request_id, **describe_fault(error))
        status, code, detail = 500, "internal_error", "autok met a fault; its log has this request_id"
    problem = ProblemDetails(
        status=status, code=code, title=HTTPStatus(status).phrase, detail=detail, request_id=request_id
    )
    if isinstance(error, InputError):
        problem.field, problem.row, problem.column = error.field, error.row, error.column
    body = problem.model_dump_json(exclude_none=True)
    return Response(body, status, {**_HEADERS.get(status, {}), **headers}, MEDIA_TYPE)


def _translated(error: BaseException) -> BaseException:
    match error:
        case RequestValidationError():
            first = error.errors()[0]
            return InputError(f"{first['loc'][1]}: {first['msg']}", field=str(first["loc"][1]))
        case OutOfMemoryError():
            return errors.refusal("storage_full")
        case OSError(errno=errno.ENOSPC):
            return errors.StorageFullError("the service's temporary folder is full")
        case MemoryError():
            return LimitError("this needs more memory than the service has")
        case ClientDisconnect():
            return InputError("the request was cut short")
    return error


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """OpenAPI's description of these errors."""
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {status: {"description": _MEANINGS[status], "content": content} for status in statuses}
