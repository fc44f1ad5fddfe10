"""Check AUTOK_REDIS_URL, and spell it for Celery. No error quotes it, since any part may be a password."""

from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from redis import RedisError
from redis.connection import ConnectionPool, parse_url

_ESCAPES = "in a password, write / as %2F, ? as %3F, # as %23, [ as %5B and ] as %5D"
# These leave replies as they are. Others, such as decode_responses, would not.
_OPTIONS = (
    *("db", "username", "password", "client_name", "health_check_interval", "retry_on_timeout"),
    *("socket_timeout", "socket_connect_timeout", "socket_keepalive"),
)


def check_url(url: str) -> str:
    """Raises a `ValueError` that names the cause."""
    try:
        parts = urlsplit(url)
        _ = parts.port
    except ValueError:
        raise ValueError(f"its host or port cannot be read; {_ESCAPES}") from None
    if parts.fragment or (parts.scheme != "unix" and "@" in parts.path + parts.query.partition("=")[0]):
        raise ValueError(f"its host cannot be told from its password; {_ESCAPES}")
    if parts.scheme != "unix" and not (parts.path.strip("/") or "0").isdecimal():
        raise ValueError("only a database's number may follow the host, as in redis://host:6379/0")
    try:
        if any(name not in _OPTIONS and not name.startswith("ssl_") for name, _ in parse_qsl(parts.query)):
            raise ValueError
        ConnectionPool.from_url(url).make_connection()
    except (TypeError, ValueError, RedisError):
        allowed = f"{', '.join(_OPTIONS)} and, with rediss://, redis-py's ssl_ options"
        raise ValueError(f"an option after ? is unknown or has a bad value; it takes {allowed}") from None
    return url


def broker_url(url: str) -> str:
    """Kombu takes fewer spellings than redis-py, and does not check TLS certificates unless told to."""
    parts, given = urlsplit(url), parse_url(url)  # type: ignore[no-untyped-call]
    user, password = (quote(given.get(name, ""), safe="") for name in ("username", "password"))
    login, database = f"{user}:{password}@" if user or password else "", given.get("db", 0)
    if parts.scheme == "unix":
        return f"redis+socket://{login}{parts.path}?virtual_host={database}"
    tls = {name: value for name, value in parse_qsl(parts.query) if name.startswith("ssl_")}
    query = urlencode({"ssl_cert_reqs": "required", **tls}) if parts.scheme == "rediss" else ""
    return f"{parts.scheme}://{login}{parts.netloc.rpartition('@')[2]}/{database}?{query}".removesuffix("?")
