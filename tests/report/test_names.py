"""Long names are shortened at whole words, and stay apart."""

import re

import numpy as np
import pytest

from autok.profile.names import readable_names, shortened

QUESTION = "How satisfied were you with the following aspects of your most recent visit to our store? - "


def test_names_are_read_as_words_unless_two_would_be_alike():
    names = ["bill_length_mm", "Mass (g)", "two\nlines"]
    assert readable_names(names) == ["bill length (mm)", "Mass (g)", "two lines"]
    assert readable_names(["net_pay", "net pay"]) == ["net_pay", "net pay"]


def test_the_questions_of_a_grid_keep_their_opening_and_their_own_words():
    names = [QUESTION + "Staff", QUESTION + "Stairs", QUESTION.replace("satisfied", "unhappy") + "Staff"]
    assert shortened(names) == [
        "How satisfied…Staff",
        "How satisfied…Stairs",
        "How unhappy were you…our store? - Staff",
    ]


@pytest.mark.parametrize("separator", [" ", "_"])
@pytest.mark.parametrize("seed", range(20))
def test_names_that_differ_anywhere_stay_apart_and_keep_whole_words(seed, separator):
    rng, words = np.random.default_rng(seed), QUESTION.split()[:-1]
    variants = [words[: rng.integers(3, len(words) + 1)] for _ in range(30)]
    for variant in variants:
        variant[rng.integers(len(variant))] = str(rng.choice(words))
    names = [separator.join(variant) for variant in variants]
    short = shortened(names)
    assert len(set(short)) == len(set(names))
    assert set(re.split("[ _…]", " ".join(short))) <= set(words)
    assert shortened(names[::-1]) == short[::-1]


@pytest.mark.parametrize("filler", ["x", "満足度", "ความพึงพอใจ"])
def test_names_without_spaces_are_shortened_too(filler):
    short = shortened([f"{filler * 90}{part}{filler * 90}" for part in "甲乙"])
    assert len(set(short)) == 2
    assert max(map(len, short)) <= 40
