"""Where webhooks may go. URLs are compared as parsed by httpx, which also sends them."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self
from urllib.parse import unquote, urlsplit

import httpx

_MOST_PORT = 65535
_USUAL_PORTS = {"http": 80, "https": 443}
_PLAIN_URL = re.compile(r"[^\s\\#]+")
# A receiver may decode a path twice, take a backslash for a slash, or drop what follows a semicolon.
_PLAIN_PATH = re.compile(r"[ -$&-\[\]-~]*")  # printable ASCII but for % and \
_DOT_SEGMENT = re.compile(r"/[. ]+(?:[/;?#]|$)")


class Address(NamedTuple):
    origin: tuple[str, bytes, int]  # the scheme, the host and the port
    segments: list[bytes]

    @classmethod
    def parse(cls, url: str) -> Self:
        """Raises `ValueError` for a URL that a receiver might read differently. No message quotes it."""
        try:
            written, parsed = urlsplit(url), httpx.URL(url)
        except (ValueError, httpx.InvalidURL):
            raise ValueError("it is not a URL") from None
        if parsed.scheme not in _USUAL_PORTS or not parsed.raw_host:
            raise ValueError("it must start with http:// or https:// and name a host")
        port = _USUAL_PORTS[parsed.scheme] if parsed.port is None else parsed.port
        if not 0 < port <= _MOST_PORT:
            raise ValueError("its port is out of range")
        if "@" in written.netloc or not _PLAIN_URL.fullmatch(url):
            raise ValueError("it must hold no user name, fragment, space or backslash")
        path = unquote(written.path)
        if not _PLAIN_PATH.fullmatch(path) or _DOT_SEGMENT.search(path):
            raise ValueError("its path must be plain ASCII, with no . or .. segment")
        segments = parsed.raw_path.partition(b"?")[0].removesuffix(b"/").split(b"/")
        return cls((parsed.scheme, parsed.raw_host, port), segments)

    def lies_under(self, prefix: "Address") -> bool:
        return self.origin == prefix.origin and self.segments[: len(prefix.segments)] == prefix.segments


def why_refused(url: str, prefixes: Sequence[str]) -> str | None:
    """None if `url` is allowed. The prefixes are never named, since one may hold a token."""
    if not prefixes:
        return "webhooks are off until the operator sets AUTOK_WEBHOOK_URLS"
    try:
        address = Address.parse(url)
    except ValueError as invalid:
        return str(invalid)
    if any(address.lies_under(Address.parse(prefix)) for prefix in prefixes):
        return None
    return "it lies under none of the prefixes in AUTOK_WEBHOOK_URLS"
