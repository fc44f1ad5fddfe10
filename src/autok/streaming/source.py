"""A table that lies in files, as parts that workers read."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from hashlib import sha256
from typing import Any, TypeVar

import numpy as np

from autok.errors import EmptyTableError
from autok.notes import Note
from autok.parts.progress import Stages
from autok.parts.sizes import is_searched_whole, sample_size
from autok.parts.tasks import Output, Task, reporting, total
from autok.storage.destination import Destination
from autok.storage.listing import changed, list_files
from autok.storage.location import Location, Scope
from autok.streaming.files import choose_files
from autok.streaming.indexing import FILES, INDEXES, FileIndex, Indexing, differing
from autok.streaming.passing import Part, Pass, read_part
from autok.streaming.pieces import Reading, SourceFile, cut_file, list_lengths, read_piece
from autok.streaming.rounds import Round, Workers
from autok.streaming.schema import Schema
from autok.tables import Table
from autok.tables.table import TrainingLayout, stacked

Item = TypeVar("Item")

_LEAST_PART_BYTES = 2**23  # smaller pieces are joined, since a task costs some milliseconds
_INDEXED_BYTES, _LEAST_FILE_BYTES = 2**26, 2**20  # of a part of the files; opening one costs as much as that
_WHOLE_BYTES, _SAMPLE_BYTES = 2**30, 2**26  # only long texts reach these
_INDEXED = 0.05  # a share of the run
_MEASURED_FILES = 8  # spread over the source, which may be sorted; they show the lengths of its lists
_MOST_NOTES = 10  # on how files were read


class Source:
    """Delivered rows go to `destination`, and their labels to `kept` if it `keeps` them."""

    def __init__(
        self, location: Location, scope: Scope, reading: Reading, workers: Workers, stages: Stages
    ) -> None:
        self._location, self._scope, self._workers = location, scope, workers
        on_share = stages.of_pass(Indexing.stage, _INDEXED)
        self._alive = stages.repeat
        self._listed = list_files(location, scope, self._alive)
        files, skipped = choose_files(location, self._listed)
        self._reading = _with_first_layout(_with_lists(reading, files, self._alive), files)
        groups = _joined(files, lambda file: max(file.stored.size, _LEAST_FILE_BYTES), _INDEXED_BYTES)
        task = Indexing(reading=self._reading).model_dump_json().encode()
        parts = list(map(FILES.dump_json, groups))
        outputs = reporting(workers(Round(Indexing.stage, task, parts)), len(parts), on_share)
        indexes = [index for output in outputs for index in INDEXES.validate_json(output)]
        if not indexes:
            raise EmptyTableError(f"source: {location} has no rows")
        self.schema = _shared_schema(indexes)
        self.notes: list[Note] = (
            skipped + list({note: 0 for each in indexes for note in each.notes})[:_MOST_NOTES]
        )
        self._pieces = [piece for index in indexes for piece in index.pieces]
        self.parts, self.n_rows = list[Part](), 0
        for number, pieces in enumerate(_joined(self._pieces, lambda each: each.n_bytes, _LEAST_PART_BYTES)):
            self.parts.append(Part(number=number, first_row=self.n_rows, pieces=pieces))
            self.n_rows += sum(piece.n_rows for piece in pieces)
        self._n_bytes = sum(piece.n_bytes for piece in self._pieces)
        self.destination: Destination | None = None
        self.keeps = False
        self.kept: list[Any] = []  # the columns that were last delivered
        self._written: dict[int, int] = {}

    @property
    def is_searched_whole(self) -> bool:
        return is_searched_whole(self.n_rows, len(self.schema.names)) and self._n_bytes <= _WHOLE_BYTES

    @property
    def sample_size(self) -> int:
        size = sample_size(len(self.schema.names))
        if self._n_bytes <= _WHOLE_BYTES:  # it may also come as an upload, whose sample must be the same
            return size
        return min(size, max(sample_size(2**63), _SAMPLE_BYTES * self.n_rows // self._n_bytes))

    def whole(self, on_share: Callable[[float], object]) -> Table:
        """One block of text stays just as an upload of it would be."""
        first, *others = self._pieces
        if first.block and not (others or first.file.constants):
            (table,) = read_piece(first, self.schema.names, self._reading)
            return replace(table, notes=[])
        batches: list[Table] = []
        for part in self.parts:
            share = part.number / len(self.parts)
            batches += read_part(part, self.schema, self._reading, partial(on_share, share))
        table = stacked(batches)
        return replace(table, cells=[column.rechunk() for column in table.cells], positions=0)

    def run(self, task: Task[Output], on_share: Callable[[float], object]) -> Output:
        destination = self.destination if task.delivers else None
        if destination:
            destination.claim()
            edition = sha256(f"{task.model_dump_json()}{self._listed}".encode()).hexdigest()[:8]
            self.destination = destination = replace(destination, edition=edition)
        delivery = {"destination": destination, "keeps": task.delivers and self.keeps}
        each = Pass.model_validate(
            {"task": task, "reading": self._reading, "columns": self.schema, **delivery}
        )
        parts = [part.model_dump_json().encode() for part in self.parts]
        stored = self._workers(Round(task.stage, each.model_dump_json().encode(), parts))
        kept = []

        def outputs() -> Iterator[Output]:
            for number, passed in enumerate(map(each.read_output, reporting(stored, len(parts), on_share))):
                self._written[number] = passed.n_bytes
                kept.append(passed.columns)
                yield passed.output

        output = total(outputs())
        self.kept = list(map(np.concatenate, zip(*kept, strict=True)))
        return output

    def complete(self) -> None:
        """Mark the destination, if the source is still as it was listed."""
        if others := set(list_files(self._location, self._scope, self._alive)) ^ set(self._listed):
            raise changed(min((file.location for file in others), key=str))
        if self.destination:
            self.destination.complete(self._written)


def _shared_schema(indexes: list[FileIndex]) -> Schema:
    schema, first = indexes[0].schema, indexes[0].pieces[0].file.stored.location
    for index in indexes[1:]:
        with differing(index.pieces[0].file.stored.location, first):
            schema = schema.joined(index.schema)
    return schema.without_empty_columns()


def _with_lists(reading: Reading, files: list[SourceFile], alive: Callable[[], object]) -> Reading:
    """Lists of one length are vectors, and others are text. The first rows alone cannot tell which."""
    lengths: dict[str, set[int]] = {}
    for at in np.unique(np.linspace(0, len(files) - 1, _MEASURED_FILES).astype(int)):
        alive()
        if not (found := list_lengths(files[at], reading.limits)):
            break
        lengths = {name: own | lengths.get(name, set()) for name, own in found.items()}
    names: list[str] = []
    for name, own in lengths.items():
        if not own:  # a model may know them
            continue
        width = max(own) if len(own) == 1 else 0
        names += [f"{name}[{place}]" for place in range(width)] or [name]
    return replace(reading, lists=tuple(names))


def _with_first_layout(reading: Reading, files: list[SourceFile]) -> Reading:
    """A short file cannot show its header or its delimiter, so the first file's are expected in all."""
    if len(files) > 1 and not reading.training.names:
        for file in files:
            for _, table in cut_file(file, reading):
                return replace(reading, training=TrainingLayout(table.names, table.origin))
    return reading


def _joined(items: Iterable[Item], size: Callable[[Item], int], least: int) -> list[list[Item]]:
    """Runs of items, each as short as reaches `least`."""
    runs: list[list[Item]] = []
    held = least
    for item in items:
        if held >= least:
            runs.append([])
            held = 0
        runs[-1].append(item)
        held += size(item)
    return runs
