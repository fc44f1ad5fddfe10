"""The client's requests: tried again while the service is away or busy, and refusals raised as errors."""

import random
import time
from typing import Any

import httpx

from autok.errors import AutokError, InputError, LimitError

_RETRYABLE_STATUSES = {429, 502, 503, 504}
_PATIENCE_WITH_A_NEW_ADDRESS = 10  # one that has never answered is more likely wrong than down
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 2  # seconds; short, so that a restarted service is soon noticed


class ServiceError(AutokError):
    """The service could not be reached, refused a request, or failed a job. `code` says which way."""

    def __init__(self, message: str, *, code: str | None = None, status: int | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.status = status


class Connection:
    """Every request that the client makes is safe to repeat."""

    def __init__(self, url: str, api_key: str | None, patience: float) -> None:
        try:
            address = httpx.URL(url)
        except httpx.InvalidURL as invalid:
            raise InputError(f"url: {invalid}", field="url") from None
        if address.scheme not in ("http", "https") or not address.host:
            raise InputError("url: it must start with http:// or https:// and name a host", field="url")
        api_key = (api_key or "").strip()
        if not api_key.isprintable():
            raise InputError("the API key holds a control character", field="api_key")
        self._http = httpx.Client(
            base_url=address,
            headers={b"Authorization": f"Bearer {api_key}".encode()} if api_key else None,
            timeout=httpx.Timeout(300, connect=5),
        )
        self._name = address.copy_with(userinfo=b"")
        self._full_patience = patience
        self._patience = min(patience, _PATIENCE_WITH_A_NEW_ADDRESS)

    def request(self, method: str, path: str, *, retry: bool = True, **options: Any) -> httpx.Response:
        first_failure, backoff = None, _FIRST_PAUSE
        while True:
            pause = backoff * random.uniform(1, 1.5)
            try:
                answer = self._http.request(method, path, **options)
            except httpx.TransportError as failure:
                reason = str(failure) or type(failure).__name__
                error: AutokError = ServiceError(f"cannot reach {self._name}: {reason}", code="unreachable")
            else:
                self._patience = self._full_patience
                if answer.is_success:
                    return answer
                error = self._refusal(answer)
                if answer.status_code not in _RETRYABLE_STATUSES:
                    raise error
                if (asked := answer.headers.get("Retry-After", "")).isdecimal():
                    pause += int(asked)
            first_failure = first_failure or time.monotonic()
            if not retry or time.monotonic() + pause > first_failure + self._patience:
                raise error
            time.sleep(pause)
            backoff = min(2 * backoff, _LONGEST_PAUSE)

    def close(self) -> None:
        self._http.close()

    def _refusal(self, answer: httpx.Response) -> AutokError:
        status = answer.status_code
        if not answer.headers.get("Content-Type", "").startswith("application/problem+json"):
            return ServiceError(f"{self._name} answered {status} {answer.reason_phrase}", status=status)
        return error_from(answer.json(), status)


def error_from(problem: dict[str, Any], status: int | None = None) -> AutokError:
    """The library's own error for a refused request or a failed job."""
    detail, code = problem.get("detail", "the service gave no reason"), problem.get("code")
    if status in (413, 415, 422) or code == "invalid_input":
        place = {name: problem.get(name) for name in ("field", "row", "column")}
        return (LimitError if status == 413 else InputError)(detail, **place)
    return ServiceError(detail, code=code, status=status)
