"""The file system of a location, and what its failures mean."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from pyarrow import fs

from autok.errors import InputError, StorageError
from autok.storage.location import Location

_TIMEOUT_SECONDS = 15  # Arrow's own few seconds are too short for a busy server
_S3_ERROR = re.compile(r"AWS Error (\w+)(?: \(HTTP status (\d+)\))?")
_REFUSALS = {
    "ACCESS_DENIED": "access is denied",
    "INVALID_ACCESS_KEY_ID": "the storage does not know the access key",
    "SIGNATURE_DOES_NOT_MATCH": "the storage refuses the secret key",
    "NO_SUCH_BUCKET": "there is no such bucket",
    "NO_SUCH_KEY": "there is no such file",
    "RESOURCE_NOT_FOUND": "there is no such file",
}


def file_system(location: Location) -> fs.FileSystem:
    if location.scheme == "file":
        return fs.LocalFileSystem()
    return _s3(tuple(item for item in os.environ.items() if item[0].startswith("AWS_")))


@cache
def _s3(environment: tuple[tuple[str, str], ...]) -> fs.FileSystem:
    """Arrow finds the credentials and the region in the environment itself."""
    variables = dict(environment)
    endpoint = variables.get("AWS_ENDPOINT_URL_S3") or variables.get("AWS_ENDPOINT_URL") or None
    return fs.S3FileSystem(
        endpoint_override=endpoint, connect_timeout=_TIMEOUT_SECONDS, request_timeout=_TIMEOUT_SECONDS
    )


@contextmanager
def accessing(location: Location, field: str) -> Iterator[None]:
    """Arrow's own words are left out, since they may name the endpoint. A damaged file's error passes."""
    try:
        yield
    except OSError as failure:
        if found := _S3_ERROR.search(str(failure)):
            code, status = found.groups()
            if code not in _REFUSALS and not "300" <= (status or "") < "408":
                raise StorageError(f"the storage of {location} did not answer ({code.lower()})") from None
            reason = _REFUSALS.get(code, f"the storage answers {status}; check AWS_REGION and the keys")
        elif failure.errno:
            reason = os.strerror(failure.errno).lower()
        else:
            raise
        raise InputError(f"{field}: {location}: {reason}", field=field) from None
