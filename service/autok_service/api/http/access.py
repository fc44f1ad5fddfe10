"""Who may use the service, and whose jobs they see."""

import hashlib
import hmac
import ipaddress
import re
from collections.abc import Mapping
from functools import lru_cache

from autok.errors import AutokError
from autok_jobs.settings import Settings

# Every other path is private, so a new route needs a key until it is listed here.
PUBLIC_PATHS = re.compile(r"/(|assets/[^/]+|docs|openapi\.json|healthz|readyz|metrics)")
PROBES = frozenset({"/healthz", "/readyz", "/metrics"})
_EVERYONE = "open"  # the owner of every job while there are no keys
_PORT = re.compile(r":\d*$")


class UnauthorizedError(AutokError):
    """The request has no valid API key."""


class ForbiddenError(AutokError):
    """The request may have come from another site's page."""


@lru_cache(maxsize=64)
def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def check_bind(host: str, settings: Settings, allow_open_access: bool) -> None:
    """Refuse to face a network without keys, unless the operator has said so."""
    if not (is_loopback(host) or settings.api_keys or allow_open_access):
        raise AutokError(
            f"listening on {host} would let anyone who can reach it read and delete every job; "
            "set AUTOK_API_KEYS, or pass --allow-open-access"
        )


class Access:
    """Checks the API key. With no keys set, refuses what a page on another site could make a browser send."""

    def __init__(self, settings: Settings) -> None:
        self._digests = [_digest(key.encode()) for key in settings.api_keys]
        self._hosts = {_host_name(host) for host in settings.allowed_hosts}

    def admit(self, headers: Mapping[bytes, bytes], path: str, *, private: bool) -> str:
        """The owner that a request acts as. Probes come to whatever address a container has."""
        if not self._digests and path not in PROBES:
            self._refuse_other_sites(headers, private)
        return self._owner(headers.get(b"authorization", b"")) if self._digests and private else _EVERYONE

    def _owner(self, authorization: bytes) -> str:
        scheme, _, key = authorization.partition(b" ")
        digest = _digest(key.strip())
        matches = sum(hmac.compare_digest(digest, known) for known in self._digests)
        if not matches or scheme.lower() != b"bearer":
            raise UnauthorizedError("send a valid API key as 'Authorization: Bearer <key>'")
        return digest[:32]

    def _refuse_other_sites(self, headers: Mapping[bytes, bytes], private: bool) -> None:
        host = headers.get(b"host", b"localhost")
        name = _host_name(host.decode("latin-1"))
        if not (is_loopback(name) or name in self._hosts or "*" in self._hosts):
            raise ForbiddenError("this Host header is not allowed; add the name to AUTOK_ALLOWED_HOSTS")
        if site := headers.get(b"sec-fetch-site"):
            followed_link = not private and headers.get(b"sec-fetch-mode") == b"navigate"
            foreign = site not in (b"same-origin", b"none") and not followed_link
        else:
            foreign = b"origin" in headers and headers[b"origin"].partition(b"://")[2] != host
        if foreign:
            raise ForbiddenError("requests from other sites' pages are refused while no API keys are set")


def _digest(key: bytes) -> str:
    return hashlib.sha256(key).hexdigest()


def _host_name(host: str) -> str:
    return _PORT.sub("", host.lower())
