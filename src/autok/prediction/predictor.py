"""Label a table of new rows a chunk at a time, so that memory stays near the table's own size."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from autok.core.assigners import Assigner
from autok.core.assignment import Completion, assign_rows
from autok.core.numbering import numbered
from autok.notes import Note
from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.geometry import distances_to_means
from autok.numeric.packing import Packed
from autok.prediction import notes
from autok.prediction.confidence import PlacedRows, Scorer
from autok.prediction.drift import DriftTest
from autok.prediction.omissions import Omissions
from autok.prediction.outcome import ClusterShare, Drift, Prediction
from autok.prediction.reference import Reference, assumed_histograms
from autok.preprocess.scaling import Space
from autok.tables import Encoder, Table
from autok.tables.encode.category import CategoryEncoding

_CHUNK_CELLS = 2**22  # 32 MB of points, which gives eight threads a block each


@dataclass(frozen=True)
class Observations:
    """What the notes and the drift are made from. Those of a table's batches add up to those of the whole."""

    sizes: Packed  # the rows in no cluster, then those of each
    counts: Packed  # in the bins of the drift test
    omissions: Omissions

    def __add__(self, later: Self) -> Self:
        return type(self)(
            self.sizes + later.sizes, self.counts + later.counts, self.omissions + later.omissions
        )


class Predictor:
    """A model's parts, and what is worked out from them once for all the batches that it labels."""

    def __init__(
        self,
        encoder: Encoder,
        space: Space,
        assigner: Assigner,
        means: Floats,
        numbers: list[int],
        reference: Reference | None,
    ) -> None:
        self._encoder, self._means, self._numbers, self._reference = encoder, means, numbers, reference
        layout = encoder.layout
        self._scorer = Scorer(layout, Completion(space, assigner), len(means))
        self._chunk_rows = max(
            1, _CHUNK_CELLS // max(layout.width if encoder.embedding else space.width, len(means))
        )
        self._training_shares: list[float | None] = [None] * (len(means) + 1)
        if reference is None:
            self._histograms = assumed_histograms(layout, space, assigner)
            self._temperatures = self._scorer.assume_temperatures()
        else:
            self._histograms, self._temperatures = reference.histograms, np.array(reference.temperatures)
            self._training_shares = (np.array(reference.sizes) / sum(reference.sizes)).tolist()
        self._test = DriftTest(self._histograms, layout.levels)

    def predict(self, table: Table, probabilities: Floats | None = None) -> Prediction:
        """Given `probabilities`, a row of zeros for each of the table's, it fills them in."""
        labels, distances, confidence, observed = self.observe(table, probabilities)
        return Prediction(labels, distances, confidence, *self.conclude(observed, table.notes))

    def observe(
        self, table: Table, probabilities: Floats | None = None
    ) -> tuple[Ints, Floats, Floats, Observations]:
        """Each row's label, distance and confidence, and what `conclude` needs to know of the rows."""
        indices, counts = np.full(table.n_rows, -1, np.int32), self._test.no_counts()
        distances, confidence = np.full((2, table.n_rows), np.nan)
        for at, rows in self._place(table, counts):
            indices[at], distances[at] = (
                rows.labels,
                distances_to_means(rows.points, rows.labels, self._means),
            )
            of_each, confidence[at] = self._scorer.probabilities(rows, self._temperatures)
            if probabilities is not None:
                probabilities[at] = of_each
        observed = Observations(self._sizes(indices), counts, self._omissions(table, counts))
        return numbered(indices, self._numbers), distances, confidence, observed

    def conclude(self, observed: Observations, on_reading: list[Note]) -> tuple[list[Note], Drift]:
        """A number column that is mostly words raises an `InputError`."""
        on_cells = self._check_cells(observed.omissions, observed.counts)
        return self._judge(observed.sizes, observed.counts, on_reading + on_cells)

    def predict_numbers(self, values: Floats) -> Prediction:
        """`predict` for a few rows that need no encoding: they have a finite number for each column."""
        counts = self._test.no_counts()
        rows = self._assign(values, None, counts)
        distances = distances_to_means(rows.points, rows.labels, self._means)
        confidence = self._scorer.probabilities(rows, self._temperatures)[1]
        found, drift = self._judge(self._sizes(rows.labels), counts, [])
        return Prediction(numbered(rows.labels, self._numbers), distances, confidence, found, drift)

    def distances(self, table: Table) -> Floats:
        """From each row to every cluster's mean; NaN for a row with no usable value."""
        distances, counts = np.full((table.n_rows, len(self._means)), np.nan), self._test.no_counts()
        for at, rows in self._place(table, counts):
            for cluster in range(len(self._means)):
                everyone = np.full_like(rows.labels, cluster)
                distances[at, cluster] = distances_to_means(rows.points, everyone, self._means)
        self._check_cells(self._omissions(table, counts), counts)
        return distances

    def _place(self, table: Table, counts: Ints) -> Iterator[tuple[slice | Ints, PlacedRows]]:
        """Chunks of the usable rows, each with its place in the table. They are added to `counts`.

        A column is encoded whole, which settles its decimal mark and takes no more room than its cells do.
        An embedding takes far more than its text.
        """
        step = self._chunk_rows
        for number, part in enumerate(table.batches(step) if self._encoder.embedding else [table]):
            first = number * step
            values, usable, incomplete = self._encoder.encode(part)
            places = None if len(values) == len(usable) else first + np.flatnonzero(usable)
            for start in range(0, len(values), step):
                stop = min(start + step, len(values))
                gapped = None if incomplete is None else incomplete[start:stop]
                at = slice(first + start, first + stop) if places is None else places[start:stop]
                yield at, self._assign(values[start:stop], gapped, counts)

    def _assign(self, values: Floats, incomplete: Mask | None, counts: Ints) -> PlacedRows:
        self._test.count(values, counts)
        layout, completion = self._scorer.layout, self._scorer.completion
        placed = assign_rows(values, incomplete, layout, completion.space, completion.assigner, completion)
        return PlacedRows(values, incomplete, *placed)

    def _sizes(self, indices: Ints) -> Ints:
        return np.bincount(indices + 1, minlength=len(self._means) + 1)

    def _omissions(self, table: Table, counts: Ints) -> Omissions:
        unusable = table.n_rows - self._test.rows_in(counts)
        return Omissions.of(self._encoder, table, unusable, counts[self._test.gap_bins])

    def _judge(self, sizes: Ints, counts: Ints, found: list[Note]) -> tuple[list[Note], Drift]:
        columns, moved = self._drifted_columns(counts)
        has_reference = self._reference is not None
        drift = Drift(bool(columns), columns, self._shares(sizes.tolist()), has_reference)
        return moved + found + ([] if has_reference else [notes.NO_REFERENCE]), drift

    def _check_cells(self, omissions: Omissions, counts: Ints) -> list[Note]:
        """The notes on what the rows hold."""
        encoder, found = self._encoder, list[Note]()
        if omissions.words:
            usual = {
                p: each.missing_share for p, each in zip(encoder.positions, self._histograms, strict=True)
            }
            found += notes.word_notes(encoder, omissions, usual)
        found += notes.gap_notes(encoder, omissions)
        if (closed := self._closed_categories) is not None:
            found += notes.unseen_notes(self._names, counts[self._test.gap_bins - 1] * closed)
        return found

    @cached_property
    def _names(self) -> list[str]:
        return [self._encoder.names[position] for position in self._encoder.positions]

    @cached_property
    def _closed_categories(self) -> Mask | None:
        """The columns of which the model holds every level that training had, if there are any."""
        encodings = self._encoder.encodings.values()
        closed = [isinstance(e, CategoryEncoding) and e.n_levels == len(e.levels) for e in encodings]
        return np.array(closed) if any(closed) else None

    def _drifted_columns(self, counts: Ints) -> tuple[list[str], list[Note]]:
        if not (moved := self._test.movements(counts)):
            return [], []
        if self._encoder.embedding:
            return list(self._names), [notes.embedding_note(self._names)]
        columns = [self._names[movement.column] for movement in moved]
        if self._reference is not None and self._reference.of_vectors:
            return columns, [notes.embedding_note(columns)]
        return columns, list(notes.drift_notes(self._encoder, self._histograms, moved))

    def _shares(self, counts: list[int]) -> list[ClusterShare]:
        """Of each cluster, and last of no cluster if that has any rows now or had any then."""
        (unclustered, *sizes), rows = counts, sum(counts)
        unclustered_then, *then = self._training_shares
        shares = list(map(ClusterShare, self._numbers, [size / rows for size in sizes], then))
        if unclustered or unclustered_then:
            shares.append(ClusterShare(-1, unclustered / rows, unclustered_then))
        return shares
