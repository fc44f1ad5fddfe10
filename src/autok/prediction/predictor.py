"""Label a table of new rows a chunk at a time, so that memory stays near the table's own size."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from autok.core.assigners import Assigner
from autok.core.assignment import Completion, assign_rows
from autok.core.numbering import numbered
from autok.notes import Note
from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.geometry import distances_to_means
from autok.prediction import notes
from autok.prediction.confidence import PlacedRows, Scorer
from autok.prediction.drift import DriftTest
from autok.prediction.outcome import ClusterShare, Drift, Prediction
from autok.prediction.reference import Reference, assumed_histograms
from autok.preprocess.scaling import Space
from autok.tables import Encoder, Table
from autok.tables.encode.category import CategoryEncoding

_CHUNK_CELLS = 2**22  # 32 MB of points, which gives eight threads a block each


class Batch(NamedTuple):
    """What `Encoder.encode` gives."""

    values: Floats
    usable: Mask
    incomplete: Mask | None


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
        self._chunk_rows = max(1, _CHUNK_CELLS // max(space.width, len(means)))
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
        batch, counts, found = self._read(table)
        labels, distances = np.empty(table.n_rows, np.int32), np.empty(table.n_rows)
        confidence = np.empty(table.n_rows)
        if len(batch.values) < table.n_rows:
            labels[:], distances[:], confidence[:] = -1, np.nan, np.nan
        for at, rows in self._place(batch):
            labels[at], distances[at] = rows.labels, distances_to_means(rows.points, rows.labels, self._means)
            of_each, confidence[at] = self._scorer.probabilities(rows, self._temperatures)
            if probabilities is not None:
                probabilities[at] = of_each
        columns, moved = self._drifted_columns(counts)
        drift = Drift(bool(columns), columns, self._shares(labels), self._reference is not None)
        return Prediction(numbered(labels, self._numbers), distances, confidence, moved + found, drift)

    def distances(self, table: Table) -> Floats:
        """From each row to every cluster's mean; NaN for a row with no usable value."""
        distances = np.full((table.n_rows, len(self._means)), np.nan)
        for at, rows in self._place(self._read(table)[0]):
            for cluster in range(len(self._means)):
                everyone = np.full_like(rows.labels, cluster)
                distances[at, cluster] = distances_to_means(rows.points, everyone, self._means)
        return distances

    def _place(self, batch: Batch) -> Iterator[tuple[slice | Ints, PlacedRows]]:
        """Chunks of the usable rows, each with its place in the table."""
        places = None if len(batch.values) == len(batch.usable) else np.flatnonzero(batch.usable)
        layout, completion = self._scorer.layout, self._scorer.completion
        for start in range(0, len(batch.values), self._chunk_rows):
            chunk = slice(start, start + self._chunk_rows)
            values = batch.values[chunk]
            incomplete = None if batch.incomplete is None else batch.incomplete[chunk]
            placed = assign_rows(
                values, incomplete, layout, completion.space, completion.assigner, completion
            )
            yield chunk if places is None else places[chunk], PlacedRows(values, incomplete, *placed)

    def _read(self, table: Table) -> tuple[Batch, Ints | None, list[Note]]:
        """The values, their counts for the drift test if there are any, and the notes on them."""
        batch = Batch(*self._encoder.encode(table))
        counts = self._test.count(batch.values) if len(batch.values) else None
        found, unusable = list(table.notes), table.n_rows - len(batch.values)
        if unusable or batch.incomplete is not None or self._encoder.fills:
            gaps = [0] * len(self._names) if counts is None else counts[self._test.gap_bins].tolist()
            # A model of format version 1 has filled its gaps by now, so any column may have had words.
            suspects = {
                position: histogram.missing_share
                for position, histogram, count in zip(
                    self._encoder.positions, self._histograms, gaps, strict=False
                )
                if count or unusable or self._encoder.fills
            }
            found += notes.word_notes(self._encoder, table, suspects)
            found += notes.gap_notes(self._names, gaps[: len(self._names)], unusable)
        if counts is not None and self._closed_categories is not None:
            found += notes.unseen_notes(
                self._names, counts[self._test.gap_bins - 1] * self._closed_categories
            )
        if self._reference is None:
            found.append(notes.NO_REFERENCE)
        return batch, counts, found

    @cached_property
    def _names(self) -> list[str]:
        return [self._encoder.names[position] for position in self._encoder.positions]

    @cached_property
    def _closed_categories(self) -> Mask | None:
        """The columns of which the model holds every level that training had, if there are any."""
        encodings = self._encoder.encodings.values()
        closed = [isinstance(e, CategoryEncoding) and e.n_levels == len(e.levels) for e in encodings]
        return np.array(closed) if any(closed) else None

    def _drifted_columns(self, counts: Ints | None) -> tuple[list[str], list[Note]]:
        if counts is None or not (moved := self._test.movements(counts)):
            return [], []
        if len(self._histograms) != len(self._names):
            return list(self._names), [notes.embedding_note(self._names)]
        columns = [self._names[movement.column] for movement in moved]
        return columns, list(notes.drift_notes(self._encoder, self._histograms, moved))

    def _shares(self, indices: Ints) -> list[ClusterShare]:
        """Of each cluster, and last of no cluster if that has any rows now or had any then."""
        unclustered, *sizes = np.bincount(indices + 1, minlength=len(self._means) + 1).tolist()
        (unclustered_then, *then), rows = self._training_shares, len(indices)
        shares = list(map(ClusterShare, self._numbers, [size / rows for size in sizes], then))
        if unclustered or unclustered_then:
            shares.append(ClusterShare(-1, unclustered / rows, unclustered_then))
        return shares
