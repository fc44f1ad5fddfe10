"""Tell how much of some texts is not in English."""

from collections.abc import Sequence

import py3langid

_CLEAR_LEAD = 10  # in log likelihood; a few English words often suit another language a little better
_READ_CHARACTERS = 300  # of each text, which is plenty to tell its language


def foreign_share(texts: Sequence[str]) -> float:
    """From 0 to 1. Texts too short to tell count as English, unless together they are not."""
    starts = [text[:_READ_CHARACTERS].lower() for text in texts]
    foreign = list(map(_is_foreign, starts))
    others = " ".join(start for start, is_foreign in zip(starts, foreign, strict=True) if not is_foreign)
    return 1.0 if _is_foreign(others) else sum(foreign) / len(texts)


def _is_foreign(text: str) -> bool:
    likelihoods = dict(py3langid.rank(text))
    english = max(likelihoods["en"], likelihoods["pcm"])  # Nigerian Pidgin, which informal English resembles
    return bool(max(likelihoods.values()) - english > _CLEAR_LEAD)
