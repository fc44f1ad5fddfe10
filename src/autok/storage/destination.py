"""A folder that one job fills with Parquet files, and marks complete once all are there."""

import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from pyarrow import fs

from autok.errors import InputError
from autok.storage.location import Location
from autok.storage.systems import accessing, file_system

_UPLOAD_BYTES = 2**23  # read from a draft at a time
COMPLETE = "_SUCCESS"  # empty, as is the mark of a job at work, so that readers of the folder pass over both


@dataclass(frozen=True)
class Destination:
    """Every other name that a job writes holds its `token`, by which a later attempt knows its own files."""

    location: Location
    token: str
    edition: str = ""  # tells apart the files of two passes, so that neither overwrites the other's

    def claim(self) -> None:
        """The mark is left before the second look, so that of two jobs at most one goes on."""
        self.refuse_others()
        with accessing(self.location, "destination"):
            if self.location.scheme == "file":  # a bucket has no folders
                self._system.create_dir(self.location.path)
            self._touch(self._mark)
        try:
            self.refuse_others()
        except InputError:
            self._delete(self._mark)
            raise
        if COMPLETE in self._sizes():  # an attempt before this one got that far
            self._delete(COMPLETE)

    def refuse_others(self) -> None:
        names = self._sizes()
        others = [name for name in names if self.token not in name]
        if others and not (others == [COMPLETE] and len(names) > 1):
            message = f"destination: {self.location} already holds files; choose a new or empty folder"
            raise InputError(message, field="destination")

    def part_name(self, number: int) -> str:
        return f"part-{number:06}-{self.token}-{self.edition}.parquet"

    @contextmanager
    def writing(self, number: int) -> Iterator[Any]:
        """A part appears whole or not at all, so a worker that fails late cannot spoil another's."""
        write = self._renamed if self.location.scheme == "file" else self._uploaded
        with accessing(self.location, "destination"), write(self._path(self.part_name(number))) as stream:
            yield stream

    @contextmanager
    def _renamed(self, path: str) -> Iterator[Any]:
        draft = self._path(f".{self.token}-{secrets.token_hex(4)}.draft")
        try:
            with self._system.open_output_stream(draft) as stream:
                yield stream
            self._system.move(draft, path)
        finally:
            Path(draft).unlink(missing_ok=True)

    @contextmanager
    def _uploaded(self, path: str) -> Iterator[Any]:
        """Arrow cannot abandon an upload, so none starts until all of the part is at hand."""
        with TemporaryFile() as draft:
            yield draft
            draft.seek(0)
            with self._system.open_output_stream(path) as stream:
                shutil.copyfileobj(draft, stream, _UPLOAD_BYTES)

    def complete(self, sizes: Mapping[int, int]) -> None:
        """`sizes` are the bytes written for each part. Whatever else the job has left is deleted."""
        wanted, found = {self.part_name(number): size for number, size in sizes.items()}, self._sizes()
        for name, size in wanted.items():
            if found.get(name) != size:
                message = f"destination: {self.location / name} was changed or removed while the job ran"
                raise InputError(message, field="destination")
        for name in found:
            if self.token in name and name not in wanted:
                self._delete(name)
        with accessing(self.location, "destination"):
            self._touch(COMPLETE)

    @property
    def _system(self) -> fs.FileSystem:
        return file_system(self.location)

    @property
    def _mark(self) -> str:
        return f"_STARTED-{self.token}"

    def _path(self, name: str) -> str:
        return (self.location / name).path

    def _touch(self, name: str) -> None:
        self._system.open_output_stream(self._path(name)).close()

    def _delete(self, name: str) -> None:
        with accessing(self.location, "destination"):
            self._system.delete_file(self._path(name))

    def _sizes(self) -> dict[str, int | None]:
        """Of what is in the folder, by name. A folder within it has none."""
        with accessing(self.location, "destination"):
            if self._system.get_file_info(self.location.path).type == fs.FileType.File:
                raise InputError(f"destination: {self.location} is a file, not a folder", field="destination")
            entries = self._system.get_file_info(fs.FileSelector(self.location.path, allow_not_found=True))
        return {entry.base_name: entry.size for entry in entries}
