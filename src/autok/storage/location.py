"""Where a source or a destination lies, and where the operator lets it lie."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self
from urllib.parse import unquote

from autok.errors import InputError

_URL = re.compile(r"(?is)s3://(?P<key>.+)|file://(?:localhost)?(?P<path>/.*)")
_BUCKET = re.compile(r"\w[\w.-]*", re.ASCII)
_UNSAFE = re.compile(r"[\0-\x1f\\]|(?:^|/)\.\.?(?:/|$)|//")  # a server might read these as another place


@dataclass(frozen=True)
class Location:
    """`path` is a bucket and a key, or an absolute path. It does not end in a slash, unless it is one."""

    scheme: Literal["s3", "file"]
    path: str

    @classmethod
    def parse(cls, url: str, field: str) -> Self:
        """A key is taken as written, and a file's path is percent-decoded. No message quotes the URL."""
        if not (found := _URL.fullmatch(url)):
            raise InputError(f"{field}: it must be a URL, as s3://bucket/key or file:///path", field=field)
        key, path = found["key"], found["key"] or unquote(found["path"])
        if "?" in url or (key and not _BUCKET.fullmatch(key.partition("/")[0])):
            message = "it must hold no query, user name or port; credentials come from the environment"
            raise InputError(f"{field}: {message}", field=field)
        if _UNSAFE.search(path) or _UNSAFE.search(unquote(path)):
            message = "its path must have no . or .. segment, doubled slash, backslash or control character"
            raise InputError(f"{field}: {message}", field=field)
        return cls("s3" if key else "file", path.removesuffix("/") or "/")

    def __str__(self) -> str:
        return f"{self.scheme}://{self.path}"

    def __truediv__(self, name: str) -> "Location":
        return Location(self.scheme, f"{self.path.removesuffix('/')}/{name}")

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    def resolved(self) -> "Location":
        """Where any links in it lead."""
        return Location("file", os.path.realpath(self.path)) if self.scheme == "file" else self

    def lies_under(self, folder: "Location") -> bool:
        """By whole segments, so that `data-2` does not lie under `data`. A folder lies under itself."""
        return self.scheme == folder.scheme and f"{self.path}/".startswith((folder / "").path)


class Scope:
    """The URL prefixes that may be read and written; None allows everything."""

    def __init__(self, prefixes: Sequence[str] | None) -> None:
        self._folders = None if prefixes is None else [Location.parse(p, "AUTOK_DATA_URLS") for p in prefixes]

    def holds(self, location: Location) -> bool:
        real = location.resolved()
        return self._folders is None or any(real.lies_under(each.resolved()) for each in self._folders)

    def admit(self, url: str, field: str) -> Location:
        if self._folders == []:
            raise InputError(f"{field}: this is off until the operator sets AUTOK_DATA_URLS", field=field)
        location = Location.parse(url, field)
        if not self.holds(location):
            raise InputError(f"{field}: it lies under none of the prefixes in AUTOK_DATA_URLS", field=field)
        return location


ANYWHERE = Scope(None)
