"""Tables of categories, answers, counts and numbers: with classes, with a continuum, and with neither."""

import numpy as np
from numpy.random import Generator

from autok.numeric.arrays import Floats, Ints
from training.generators import blobs, common, tables
from training.generators.common import Labelled, log_integer, log_uniform

_CATEGORY, _YES_OR_NO, _ANSWER, _COUNT, _NUMBER = range(5)


def _kinds(rng: Generator, width: int) -> Ints:
    """Most tables lean to one or two kinds of column."""
    return rng.choice(5, width, p=rng.dirichlet([1.0, 0.7, 0.4, 0.15, 0.6]))


def _levels(rng: Generator) -> int:
    return log_integer(rng, 8, 30) if rng.random() < 0.05 else int(rng.integers(2, 8))


def _draw_levels(rng: Generator, logits: Floats) -> Floats:
    return np.asarray((logits + rng.gumbel(size=logits.shape)).argmax(axis=1), float)


def _record(rng: Generator, quantity: Floats, kind: int) -> Floats:
    """A standardised quantity as a column of one kind. A category is the quantity cut into named ranges."""
    if kind == _NUMBER:
        return tables.as_recorded(rng, quantity, rng.choice([0, 0, 0, 1, 1, 5]))
    if kind == _COUNT:
        rates = np.exp(quantity.clip(-4, 4) * rng.uniform(0.6, 1.6) + rng.normal(-0.3, 1.6))
        return rng.poisson(rates).astype(float)
    levels = 2 if kind == _YES_OR_NO else rng.choice([3, 4, 5, 5, 7]) if kind == _ANSWER else _levels(rng)
    shares = rng.dirichlet(np.full(levels, rng.choice([2.0, 8.0])))
    return np.searchsorted(np.quantile(quantity, shares.cumsum()[:-1]), quantity).astype(float)


def _table(rng: Generator, columns: list[Floats], kinds: Ints, classes: Ints) -> Labelled:
    """Add what forms bring: columns that say nothing, or restate others, or do not always apply; and gaps."""
    if rng.random() < 0.6:
        idle = rng.choice(np.append(kinds, [_CATEGORY, _NUMBER]), log_integer(rng, 1, 2 + len(kinds) // 2))
        columns = columns + [_record(rng, rng.normal(size=len(classes)), kind) for kind in idle]
        kinds = np.append(kinds, idle)
    for _ in range(log_integer(rng, 1, 1 + len(kinds) // 5) if rng.random() < 0.4 else 0):
        source = rng.integers(len(kinds))
        columns, kinds = (
            [*columns, _restated(rng, columns[source], kinds[source])],
            np.append(kinds, kinds[source]),
        )
    values = np.column_stack(columns)
    for _ in range(log_integer(rng, 1, 3) if len(kinds) >= 8 and rng.random() < 0.3 else 0):
        gate, *follow_ups = rng.choice(len(kinds), 1 + log_integer(rng, 1, len(kinds) // 5), replace=False)
        skipped = values[:, gate] <= np.quantile(values[:, gate], rng.uniform(0, 0.5), method="lower")
        values[np.ix_(skipped, follow_ups)] = np.where(kinds[follow_ups] == _CATEGORY, -1, 0)
    words = (kinds == _CATEGORY) | ((kinds == _YES_OR_NO) & (rng.random() < 0.7))
    words &= rng.random() < 0.85  # some tables give their categories as numbers
    values = common.with_gaps(rng, values) if rng.random() < 0.3 else values
    return Labelled(values, classes, tuple(np.flatnonzero(words).tolist()))


def _restated(rng: Generator, column: Floats, kind: int) -> Floats:
    """The same fact again: more coarsely, or as a second source has it."""
    if kind == _NUMBER:
        return np.asarray(column * rng.lognormal(0, log_uniform(rng, 0.02, 0.4), len(column)))
    coarser = column // 2 if column.max() > 2 and rng.random() < 0.6 else column
    return np.where(rng.random(len(column)) < rng.choice([0, 0.05, 0.2]), rng.permutation(coarser), coarser)


def _observe(rng: Generator, hidden: Floats, width: int, noise: float) -> tuple[list[Floats], Ints]:
    """Columns that each follow a few of the hidden quantities, and so depend on each other."""
    kinds, sparsity, columns = _kinds(rng, width), rng.uniform(0, 1.2), []

    def quantities(count: int) -> Floats:
        shape = hidden.shape[1], count
        signal = common.standardised(hidden @ (rng.normal(size=shape) * rng.lognormal(0, sparsity, shape)))
        return np.asarray(signal / (noise * rng.lognormal(0, 0.6)))

    for kind in kinds:
        if kind == _CATEGORY and rng.random() < 0.6:
            logits = quantities(_levels(rng))
            columns.append(_draw_levels(rng, logits + rng.normal(size=logits.shape[1])))
        else:
            quantity = quantities(1)[:, 0] + rng.normal(size=len(hidden))
            columns.append(_record(rng, common.standardised(quantity), kind))
    return columns, kinds


def independent_answers(rng: Generator) -> Labelled:
    """Classes within which the columns are independent, as a latent class model assumes."""
    k = log_integer(rng, 2, 20 if rng.random() < 0.15 else 8)
    sizes = common.class_sizes(rng, max(30 * k, log_integer(rng, 150, 3000)), k, 12)
    classes, kinds = np.repeat(np.arange(k), sizes), _kinds(rng, log_integer(rng, 4, 30))
    contrast = log_uniform(rng, 0.8, 2.2) * (9 / len(kinds)) ** 0.3
    columns = []
    for kind in kinds:
        if kind == _CATEGORY:
            logits = rng.normal(size=(k, _levels(rng))) * 1.3 * contrast
            columns.append(_draw_levels(rng, logits[classes]))
        else:
            quantity = (rng.normal(size=k) * contrast)[classes] + rng.normal(size=len(classes))
            columns.append(_record(rng, common.standardised(quantity), kind))
    return _table(rng, columns, kinds, classes)


def records(rng: Generator) -> Labelled:
    """Classes that overlap, within which the columns still depend on each other."""
    k = int(rng.choice([2, 3, 4, 5, 6, 8], p=[0.56, 0.17, 0.09, 0.07, 0.06, 0.05]))
    n_rows, depth = max(30 * k, log_integer(rng, 120, 3000)), max(min(k - 1, 3), log_integer(rng, 1, 7))
    hidden, classes, _ = tables.hidden_classes(rng, n_rows, k, depth, log_uniform(rng, 2.4, 7))
    return _table(rng, *_observe(rng, hidden, log_integer(rng, 6, 40), log_uniform(rng, 0.35, 1.3)), classes)


def catalogue(rng: Generator) -> Labelled:
    """Items described by traits that are nearly fixed within a variety. A class is one variety or several."""
    many = rng.random() < 0.5
    k = log_integer(rng, 4, 22) if many else int(rng.choice([2, 2, 2, 3, 4]))
    owners = np.repeat(np.arange(k), [log_integer(rng, 1, 2 if many else 10) for _ in range(k)])
    n_rows = max(25 * len(owners), log_integer(rng, 100, 3000))
    varieties = np.repeat(np.arange(len(owners)), common.class_sizes(rng, n_rows, len(owners)))
    families = rng.integers(log_integer(rng, 1, k), size=k)
    drift, looseness = rng.uniform(0.45, 1.0), log_uniform(rng, 0.08, 0.5)
    kinds, columns = np.where(rng.random(log_integer(rng, 10, 40)) < 0.92, _CATEGORY, _NUMBER), []
    for kind in kinds:
        shape = k, min(_levels(rng), _levels(rng) + 1)
        traits = rng.normal(size=shape) + (many * rng.normal(size=shape))[families]
        traits = traits[owners] + drift * rng.normal(size=(len(owners), shape[1])) + rng.normal(size=shape[1])
        if kind == _NUMBER:
            columns.append(traits[varieties, 0] + rng.normal(size=len(varieties)))
            continue
        # Within a variety, some traits take any of a few values.
        free = rng.random(traits.shape) < rng.choice([0, 0.15, 0.4])
        traits = np.where(free, traits.max(axis=1, keepdims=True), traits)
        columns.append(_draw_levels(rng, traits[varieties] / looseness))
    return _table(rng, columns, kinds, owners[varieties])


def syndromes(rng: Generator) -> Labelled:
    """Classes known by their signs. A sign is mostly absent, but for a class, a family of them or a few."""
    k = log_integer(rng, 3, 20)
    sizes = common.class_sizes(rng, max(30 * k, log_integer(rng, 150, 1500)), k, 8)
    classes, families = np.repeat(np.arange(k), sizes), rng.integers(log_integer(rng, 2, 2 + k // 3), size=k)
    severity = rng.normal(size=len(classes)) * rng.uniform(0, 0.6)
    strength, style = log_uniform(rng, 1.8, 4.5), rng.choice([_CATEGORY, _YES_OR_NO, _ANSWER, _COUNT])
    columns = []
    for _ in range(log_integer(rng, 8 + k, 24 + 2 * k)):
        owner = rng.integers(k)
        shown = (np.arange(k) == owner, families == families[owner], rng.random(k) < 0.3)[rng.integers(3)]
        usual = shown * strength * rng.uniform(0.5, 1.3, k) + rng.normal(size=k) * 0.4 - rng.uniform(0.3, 2.2)
        quantity = usual[classes] + severity + rng.normal(size=len(classes))
        if style == _COUNT:
            columns.append(rng.poisson(np.exp(0.6 * quantity.clip(-5, 5))).astype(float))
        else:
            columns.append(np.ceil(quantity / 1.2).clip(0, 1 if style == _YES_OR_NO else rng.integers(1, 4)))
    return _table(rng, columns, np.full(len(columns), style), classes)


def groups_with_categories(rng: Generator) -> Labelled:
    """Groups that the numbers show clearly, beside categories that follow them, cross them or ignore them."""
    source = rng.choice([0, 1, 2], p=[0.5, 0.3, 0.2])
    values, classes, _ = (tables.species, blobs.mixture, blobs.planar_blobs)[source](rng)
    n_rows, words = len(classes), []
    for _ in range(log_integer(rng, 1, 5)):
        levels = _draw_levels(rng, np.zeros((n_rows, _levels(rng))))
        match rng.choice(5, p=[0.12, 0.25, 0.2, 0.25, 0.18]):
            case 0:  # the name of the group
                words.append(classes.clip(0).astype(float))
            case 1:  # where it was found
                words.append(
                    _draw_levels(rng, 3 * rng.normal(size=(classes.max() + 1, _levels(rng)))[classes])
                )
            case 2:  # a sex or a size, which shifts every group a little
                inside = values[classes == classes.max()].std(axis=0)
                values = values + np.outer(levels % 2, inside * rng.uniform(0.3, 1.8, len(inside)))
                words.append(levels % 2)
            case 3:
                words.append(levels)
            case _:  # a town and its region
                words += [2 * levels + rng.integers(2, size=n_rows), levels]
    values = np.column_stack([*words, values])
    values = common.with_gaps(rng, values) if rng.random() < 0.15 else values
    return Labelled(values, classes, tuple(range(len(words))))


def continuum(rng: Generator) -> Labelled:
    """One group, whose rows differ by degree in a few hidden quantities that many columns follow."""
    n_rows = log_integer(rng, 150, 3000)
    hidden = rng.normal(size=(n_rows, log_integer(rng, 1, 6)))
    if rng.random() < 0.3:
        hidden += rng.uniform(0, 0.25) * hidden[:, ::-1] ** 2
    columns, kinds = _observe(rng, hidden, log_integer(rng, 3, 40), log_uniform(rng, 0.7, 2.5))
    return _table(rng, columns, kinds, np.zeros(n_rows, np.int64))


def customers(rng: Generator) -> Labelled:
    """One group, of people who are more or less active: counts, amounts that follow them, and many zeros."""
    n_rows = log_integer(rng, 300, 3000)
    hidden = rng.normal(size=(n_rows, log_integer(rng, 1, 4)))
    usual, columns = rng.normal(0.3, 1.5), []
    for _ in range(log_integer(rng, 2, 25)):
        taste = hidden[:, 0] + hidden @ rng.normal(size=hidden.shape[1]) * 0.6
        activity = common.standardised(taste + rng.normal(size=n_rows) * rng.uniform(0.3, 1.5))
        counts = rng.poisson(np.exp(activity * rng.uniform(0.6, 1.8) + rng.normal(usual))) + (
            rng.random() < 0.2
        )
        columns.append(counts.astype(float))
        if rng.random() < 0.35:  # what they spent
            columns.append(np.round(counts * rng.lognormal(3, rng.uniform(0.2, 1), n_rows), 2))
        if rng.random() < 0.2:  # days since they last came
            columns.append(np.round(365 * rng.beta(1, np.maximum(counts, 1))))
        if rng.random() < 0.1:  # a total
            columns.append(np.sum(columns, axis=0))
    return _table(rng, columns, np.full(len(columns), _NUMBER), np.zeros(n_rows, np.int64))


def unrelated_columns(rng: Generator) -> Labelled:
    """One group, in which no column says anything of another."""
    n_rows, kinds = log_integer(rng, 40, 3000), _kinds(rng, log_integer(rng, 2, 25))
    columns = [_record(rng, rng.normal(size=n_rows), kind) for kind in kinds]
    return _table(rng, columns, kinds, np.zeros(n_rows, np.int64))
