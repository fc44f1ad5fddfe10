"""Keywords as people would write them."""

import re
from collections import Counter

import numpy as np
import polars as pl

from autok.numeric.arrays import Ints
from autok.profile.topics.keywords import distinctive_terms
from autok.text.terms import UNSPACED, count_words, folded

# A cluster of questions has more of these than one of headlines, but they do not say what it is about.
_FUNCTION_WORDS = re.compile(
    "about|after|again|all|also|am|an|and|any|are|aren|as|at|be|because|been|before|being|but|by|can|cannot"
    "|could|couldn|did|didn|do|does|doesn|doing|don|for|from|get|got|had|has|hasn|have|haven|having|he|her"
    "|here|him|his|how|if|in|into|is|isn|it|its|just|ll|may|me|might|more|much|must|my|need|no|not|of|off|on"
    "|or|our|out|please|re|she|should|so|some|still|than|that|the|their|them|then|there|these|they|this"
    "|those|to|too|ve|very|want|was|wasn|way|we|were|what|when|where|which|while|who|why|will|with|would"
    "|yet|you|your|[\u3040-\u309f]+"  # Japanese writes its own in hiragana
)
_ROOT, _ENDING = 4, 3  # letters: two words that share a root and differ by an ending are forms of one
_LONGEST = 30  # characters; a longer run is a code or an address
_LONGEST_GROWN = 10  # characters of a script without spaces
_NEARLY_ALWAYS = 0.9  # of the times that an n-gram occurs


def find_keywords(texts: pl.Series, labels: Ints, k: int, most: int) -> list[list[str]]:
    counts, words = count_words(texts)
    kept = [
        at for at, word in enumerate(words) if len(word) <= _LONGEST and not _FUNCTION_WORDS.fullmatch(word)
    ]
    is_part = pl.Series(words, dtype=pl.String).str.contains(UNSPACED).to_numpy()
    keywords = []
    for cluster, terms in enumerate(distinctive_terms(counts[:, kept], labels, k)):
        chosen: list[str] = []
        candidates = np.array(kept, int)[terms]
        context = "\n".join(folded(texts.filter(labels == cluster))) if is_part[candidates].any() else ""
        for term in candidates:
            word = _grown(words[term], context) if is_part[term] else words[term]
            if not any(_repeats(word, other, is_part=is_part[term]) for other in chosen):
                chosen.append(word)
            if len(chosen) == most:
                break
        keywords.append(chosen)
    return keywords


def _repeats(word: str, other: str, *, is_part: bool) -> bool:
    if is_part:
        return word in other or other in word
    shared = next((at for at, letter in enumerate(word) if other[at : at + 1] != letter), len(word))
    return shared >= min(_ROOT, len(word), len(other)) > 2 and max(len(word), len(other)) - shared <= _ENDING


def _grown(part: str, context: str) -> str:
    """An n-gram with the characters that nearly always stand beside it, which restores the word."""
    for pattern in ("(?s)(?=({}.))", "(?s)(?=(.{}))"):
        while len(part) < _LONGEST_GROWN and (found := re.findall(pattern.format(re.escape(part)), context)):
            [(longer, count)] = Counter(found).most_common(1)
            if (
                count < _NEARLY_ALWAYS * context.count(part)
                or not pl.Series(list(longer)).str.contains(UNSPACED).all()
            ):
                break
            part = longer
    return part
