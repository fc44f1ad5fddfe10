"""Say what was odd about a batch of new rows, and refuse one whose numbers are words."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from autok.errors import InputError
from autok.notes import Note
from autok.numeric.arrays import Ints
from autok.prediction.drift import Movement
from autok.prediction.omissions import Omissions
from autok.prediction.reference import Histogram
from autok.tables import Encoder
from autok.tables.encode.category import CategoryEncoding
from autok.tables.encode.ordered import OrderedEncoding
from autok.tables.table import FEW_LISTED, listed, quoted

_MOST_NOTES = 10  # of one kind; `drift.columns` names every column
_USUAL_WORDS = 0.1  # a share of the rows, beyond that which had no number in training

NO_REFERENCE = Note(
    code="drift_partly_checked",
    message="The model was saved without a record of its training rows. Only a gross change of units can"
    " show as drift, and the confidence is an estimate. Fit it again to have both in full.",
)


def word_notes(encoder: Encoder, omissions: Omissions, usual_gaps: Mapping[int, float]) -> Iterator[Note]:
    """`usual_gaps` gives positions' shares of gaps in training. A column that is mostly words is refused."""
    n_rows = omissions.n_rows
    for position, found in omissions.words.items():
        if not found.count:
            continue
        name, words = encoder.names[position], ", ".join(found.examples)
        words += f" and {found.count - FEW_LISTED:,} more" * (found.count > FEW_LISTED)
        is_unusual = found.count > (usual_gaps.get(position, 1) + _USUAL_WORDS) * n_rows
        if (found.count > n_rows - found.unstated and is_unusual) or found.count == n_rows:
            message = f"the model takes {quoted(name)} as numbers, but it is mostly words: {words}"
            raise InputError(message, field="data", row=found.first + 1, column=name)
        message = f"Text among the numbers of {quoted(name)} counts as missing: {words}."
        yield Note(code="stray_text", message=message, column=name)


def gap_notes(encoder: Encoder, omissions: Omissions) -> Iterator[Note]:
    if unusable := omissions.unusable:
        message = f"{_rows(unusable)} no value that the model uses, and so no cluster: the label is -1."
        yield Note(code="rows_unusable", message=message)
    for position, count in sorted(omissions.gaps.items())[:_MOST_NOTES]:
        name = encoder.names[position]
        message = f"{_rows(count)} no value for {quoted(name)}; such rows go by the values that they have."
        yield Note(code="missing_imputed", message=message, column=name)


def unseen_notes(names: Sequence[str], unseen: Ints) -> Iterator[Note]:
    """For categories, how many rows have a level that training did not."""
    for column in np.flatnonzero(unseen)[:_MOST_NOTES]:
        name, rows = names[column], _rows(int(unseen[column]))
        message = f"{rows} a value of {quoted(name)} that the model has not seen, which matches no cluster's."
        yield Note(code="unseen_category", message=message, column=name)


def drift_notes(
    encoder: Encoder, histograms: Sequence[Histogram], moved: Sequence[Movement]
) -> Iterator[Note]:
    """One for each column that has drifted."""
    for movement in moved[:_MOST_NOTES]:
        name = encoder.names[encoder.positions[movement.column]]
        how = _describe(encoder, histograms[movement.column], movement)
        yield Note(code="drift", message=f"{quoted(name)} has drifted: {how}.", column=name)
    if rest := [encoder.names[encoder.positions[each.column]] for each in moved[_MOST_NOTES:]]:
        yield Note(code="drift", message=f"More columns have drifted: {listed(rest)}.")


def embedding_note(names: list[str]) -> Note:
    message = f"The contents of {listed(names)} have drifted from those that the model was fitted on."
    return Note(code="drift", message=message, column=names[0])


def _describe(encoder: Encoder, histogram: Histogram, movement: Movement) -> str:
    encoding = encoder.encodings[encoder.positions[movement.column]]
    _, subject, at, share, usual = movement
    if subject == "missing":
        what = "missing"
    elif isinstance(encoding, CategoryEncoding):
        what = quoted(encoding.levels[at]) if at < len(encoding.levels) else "new or rare"
    else:
        edge = histogram.edges[at - (subject == "above")]
        if share < usual:  # said of the side that has grown
            subject, share, usual = "above" if subject == "below" else "below", 1 - share, 1 - usual
        what = f"{subject} {edge:,.{_decimals(edge, histogram.edges)}f}"
        if isinstance(encoding, OrderedEncoding):
            words = encoding.scale.words
            word = words[int(np.clip(edge - (subject == "below"), 0, len(words) - 1))]
            what = f"{quoted(word)} or {subject}"
        if histogram.leeway:  # its counts are assumed
            return f"{share:.0%} of its values are {what}, far from every cluster"
    return f"{share:.0%} of its values are {what}, against {usual:.0%} in training"


def _decimals(edge: float, edges: list[float]) -> int:
    """Enough to tell `edge` from the one beside it."""
    step = min((abs(edge - other) for other in edges if other != edge), default=1.0)
    return int(np.clip(1 - np.floor(np.log10(step)), 0, 12))


def _rows(count: int) -> str:
    return "1 row has" if count == 1 else f"{count:,} rows have"
