"""The round that learns each file's columns and pieces."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

from pydantic import BaseModel, TypeAdapter

from autok.errors import InputError
from autok.notes import Note
from autok.storage.location import Location
from autok.streaming.pieces import Piece, Reading, SourceError, SourceFile, cut_file
from autok.streaming.schema import Schema


@dataclass(frozen=True)
class FileIndex:
    schema: Schema
    pieces: list[Piece]
    notes: list[Note]


FILES, INDEXES = TypeAdapter(list[SourceFile]), TypeAdapter(list[FileIndex])


class Indexing(BaseModel, frozen=True):
    """A part is a few files. Those with no rows are left out of its output."""

    stage: ClassVar[str] = "reading"

    kind: Literal["indexing"] = "indexing"
    reading: Reading

    def run(self, part: bytes, alive: Callable[[], None]) -> bytes:
        indexes = (self._index(file, alive) for file in FILES.validate_json(part))
        return INDEXES.dump_json([index for index in indexes if index])

    def _index(self, file: SourceFile, alive: Callable[[], None]) -> FileIndex | None:
        schema, pieces, notes = None, list[Piece](), list[Note]()
        for piece, table in cut_file(file, self.reading):
            alive()
            own = Schema.of(table, file.constants)
            with differing(file.stored.location, "its first rows"):
                schema = schema.joined(own) if schema else own
            notes += table.notes
            if pieces and piece.groups is None and piece.block is None:
                whole = pieces.pop()
                piece = replace(
                    whole, n_rows=whole.n_rows + piece.n_rows, n_bytes=whole.n_bytes + piece.n_bytes
                )
            pieces.append(piece)
        return FileIndex(schema, pieces, notes) if schema else None


@contextmanager
def differing(file: Location, other: object) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        message = f"source: the columns of {file} differ from those of {other}: {error}"
        raise SourceError(message, field="source") from None
