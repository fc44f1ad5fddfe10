"""The words of ordered answers, in English. A rank says only which answer comes before which."""

import re
from itertools import product

# Scales whose answers are listed from the lowest up. A bar separates the wordings of one answer.
_LISTED = {
    "frequency": "never, almost never|hardly ever, very rarely, rarely|seldom, occasionally|once in a while,"
    " sometimes|some of the time, about half the time|half the time, fairly often, often|frequently,"
    " very often|very frequently, usually|most of the time, almost always|nearly always,"
    " always|all the time|all of the time",
    "interval": "never, rarely|less often, yearly|annually|once a year,"
    " a few times a year|several times a year, quarterly, less than once a month|less than monthly,"
    " monthly|once a month, a few times a month|several times a month, fortnightly|every two weeks,"
    " less than once a week, weekly|once a week, a few times a week|several times a week,"
    " daily|every day|once a day, several times a day",
    "quality": "terrible|awful, very poor|very bad, poor|bad, below average, fair, average|ok|okay|neutral,"
    " acceptable|satisfactory|adequate, above average, good, very good, great, excellent, outstanding",
    "level": "extremely low, very low, low, medium low|lower middle,"
    " medium|med|mid|middle|moderate|average|normal, medium high|upper middle, high, very high,"
    " extremely high|extreme|critical",
    "size": "xxs, xs|extra small|very small, s|small, m|medium, l|large|big, xl|extra large|very large, xxl",
    "severity": "none, minimal, mild|minor|slight, moderate, moderately severe, severe|major, very severe,"
    " extreme|critical",
    "amount": "none|not at all|none at all, very little, not much|not very|not really,"
    " a little|little|slightly, some|somewhat, moderately|a moderate amount,"
    " quite a bit|quite a lot|a fair amount, a lot|much|very, very much|a great deal, extremely|completely",
    "sufficiency": "far too little|much too little,"
    " too little|too few|too low|too small|too short|not enough,"
    " about right|just right|just about right|right amount|about the right amount,"
    " too much|too many|too high|too large|too big|too long, far too much|much too much",
    "certainty": "definitely not|definitely no|definitely would not,"
    " probably not|probably no|probably would not, maybe|possibly|might or might not,"
    " probably|probably yes|probably would, definitely|definitely yes|definitely would",
}

# Scales that are a word and its opposites, each of which may follow a degree.
_OPPOSITES = {
    "agree": "disagree",
    "satisfied": "dissatisfied|unsatisfied",
    "likely": "unlikely",
    "important": "unimportant",
    "happy": "unhappy",
    "easy": "difficult|hard",
    "good": "bad|poor",
    "better": "worse",
    "positive": "negative",
    "support": "oppose",
    "favor": "oppose",
    "favour": "oppose",
    "approve": "disapprove",
    "like": "dislike",
    "comfortable": "uncomfortable",
    "confident": "unconfident",
    "concerned": "unconcerned",
    "interested": "uninterested",
    "familiar": "unfamiliar",
    "useful": "useless",
    "helpful": "unhelpful",
    "effective": "ineffective",
    "accurate": "inaccurate",
    "safe": "unsafe",
}
_DEGREES = (
    "slightly|a little|mildly, somewhat|tend to|partly|partially, moderately, fairly|rather, mostly, , quite,"
    " very|strongly|much|highly, extremely|very strongly, completely|totally|entirely"
)
_NEGATIONS = "not very|not too|not so|not that, not|do not, not at all"
_NEUTRAL = "neutral|neither|undecided|indifferent|about the same|the same|same|no change"

NO_ANSWER_OPENINGS = ("dont know", "do not know", "i dont know", "i do not know", "not sure", "unsure")
NO_ANSWERS = (
    *("dk", "dk na", "unknown", "refused", "declined", "skipped", "does not apply"),
    *(f"no {word}" for word in ("opinion", "answer", "response")),
    *(f"not {word}" for word in ("applicable", "answered", "asked", "stated")),
    *map(" ".join, product(("cant", "cannot"), ("say", "choose"))),
    *map(" ".join, product(("prefer", "rather"), ("not", "not to"), ("say", "answer"))),
)
_NO_ANSWER = re.compile("|".join([f"({'|'.join(NO_ANSWER_OPENINGS)})( .*)?", *NO_ANSWERS]))
_NEITHER = re.compile(r"neither \w+ n?or \w+")
_DEGREE_FIRST = re.compile(r"(not at all|not very|very|extremely|strongly|somewhat|slightly|completely) .*")


def _ranks(answers: str) -> dict[str, int]:
    ranked = enumerate(answers.split(","), 1)
    return {wording.strip(): rank for rank, answer in ranked for wording in answer.split("|")}


def _graded(word: str, opposites: str) -> dict[str, int]:
    ranks = dict.fromkeys(_NEUTRAL.split("|"), 0)
    degrees = _ranks(_DEGREES)
    for degree, rank in degrees.items():
        for pole, sign in [(word, 1), *((opposite, -1) for opposite in opposites.split("|"))]:
            ranks |= dict.fromkeys([f"{degree} {pole}".strip(), f"{pole} {degree}".strip()], sign * rank)
    like = (degrees["somewhat"], degrees[""], degrees["completely"])
    ranks |= {f"{negation} {word}": -like[at - 1] for negation, at in _ranks(_NEGATIONS).items()}
    return ranks | {f"not {word} at all": -like[-1]}


SCALES = {name: _ranks(answers) for name, answers in _LISTED.items()} | {
    word: _graded(word, opposites) for word, opposites in _OPPOSITES.items()
}


def wording(answer: str) -> str:
    """An answer as the scales spell it: `Strongly_Agree` and `StronglyAgree` give `strongly agree`."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", re.sub("['\u2019]", "", answer))
    words = " ".join(re.findall(r"[^\W_]+|\+", spaced.lower()))
    return "neutral" if _NEITHER.fullmatch(words) else words


def is_no_answer(words: str) -> bool:
    """Whether a `wording` is like "don't know", which has no place on any scale."""
    return _NO_ANSWER.fullmatch(words) is not None


def is_graded(words: str) -> bool:
    """Whether a `wording` could be a point of some scale."""
    on_a_scale = len(words) > 1 and words != "none" and any(words in ranks for ranks in SCALES.values())
    return on_a_scale or _DEGREE_FIRST.fullmatch(words) is not None
