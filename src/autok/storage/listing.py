"""The files of a source, as they were when it was listed."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from pyarrow import fs

from autok.errors import InputError
from autok.storage.location import Location, Scope
from autok.storage.systems import accessing, file_system

_HIDDEN = ("_", ".")  # as Spark and Hive mark what is no part of a table
_TABLE_LOGS = {"_delta_log": "a Delta", ".hoodie": "a Hudi"}
_ICEBERG_LOG = re.compile(r".*\.metadata\.json")


@dataclass(frozen=True)
class StoredFile:
    location: Location
    size: int
    modified: int  # in nanoseconds

    @contextmanager
    def open(self) -> Iterator[Any]:
        with (
            accessing(self.location, "source"),
            file_system(self.location).open_input_file(self.location.path) as file,
        ):
            yield file

    def version(self) -> str:
        """Differs once the file has changed. A bucket keeps times to the second only, but gives a tag."""
        if self.location.scheme == "file":
            info = file_system(self.location).get_file_info(self.location.path)
            return f"{info.size} {info.mtime_ns}"
        with self.open() as file:
            return f"{file.size()} {file.metadata().get('ETag', b'').decode()}"


def list_files(
    source: Location, scope: Scope, alive: Callable[[], object] = lambda: None
) -> list[StoredFile]:
    """The file itself, or all in the folder and below it that are neither hidden nor empty, by name."""
    with accessing(source, "source"):
        info = file_system(source).get_file_info(source.path)
        if info.type == fs.FileType.File:
            return [StoredFile(source, info.size, info.mtime_ns)]
        if info.type != fs.FileType.Directory:
            raise InputError(f"source: {source}: there is no such file or folder", field="source")
        return list(_walk(source, scope, {source.resolved()}, alive))


def changed(location: Location) -> InputError:
    return InputError(f"source: {location} changed while the job was reading the source", field="source")


def _walk(
    folder: Location, scope: Scope, above: set[Location], alive: Callable[[], object]
) -> Iterator[StoredFile]:
    """A level at a time, so that nothing is listed behind a link that leaves the scope."""
    alive()
    entries = file_system(folder).get_file_info(fs.FileSelector(folder.path))
    for entry in sorted(entries, key=lambda entry: _in_natural_order(entry.base_name)):
        name, location = entry.base_name, folder / entry.base_name
        if kind := _TABLE_LOGS.get(name, "an Iceberg" * bool(_ICEBERG_LOG.fullmatch(name))):
            message = f"{folder} is {kind} table, whose files include deleted rows; export it as Parquet"
            raise InputError(f"source: {message}", field="source")
        if name.startswith(_HIDDEN):
            continue
        if not scope.holds(location):
            raise InputError(
                f"source: {location} is a link that leads out of AUTOK_DATA_URLS", field="source"
            )
        if entry.type == fs.FileType.NotFound:
            raise InputError(f"source: {location} is a link to nothing", field="source")
        if entry.type == fs.FileType.Directory and location.resolved() not in above:
            yield from _walk(location, scope, above | {location.resolved()}, alive)
        elif entry.type == fs.FileType.File and entry.size:
            yield StoredFile(location, entry.size, entry.mtime_ns)


def _in_natural_order(name: str) -> tuple[str, str]:
    """So that part-2 comes before part-10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name), name
