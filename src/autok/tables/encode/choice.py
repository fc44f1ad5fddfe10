"""Choose the columns that form the clusters."""

from dataclasses import replace

from autok.errors import InputError
from autok.tables.encode.explanation import nothing_to_cluster
from autok.tables.infer.column import CATEGORICAL, Column
from autok.tables.infer.names import PERSON, words_of
from autok.tables.infer.vectors import find_vectors
from autok.tables.table import Table, quoted

Columns = dict[int, Column]  # by position


def choose_texts(table: Table, columns: Columns, *, named: bool) -> Columns:
    """The columns whose text forms the clusters, if any does. It then does so alone."""
    stated = {p: c for p, c in columns.items() if c.is_stated and c.role == "text"}
    prose = {p: c for p, c in columns.items() if c.is_prose and not c.is_stated}
    free = {p: c for p, c in columns.items() if c.role == "text" and not c.is_stated}
    others = {p: c for p, c in columns.items() if c.role in ("number", *CATEGORICAL)}
    if named:
        sentences = {p: c for p, c in prose.items() if p in free}
        if stated or sentences or not others:
            return {p: c for p, c in columns.items() if p in stated or p in free}
        return prose if len(columns) == 1 else {}
    if stated:
        return stated
    # One category alone would only give its own values back as the clusters.
    if len(others) > 1 or any(column.role == "number" for column in others.values()):
        return {}
    if prose or others:
        return {p: c for p, c in prose.items() if p in free} or prose
    return _impersonal(table, free)


def describing_texts(table: Table, columns: list[Column]) -> list[int]:
    """The columns whose words would name the clusters of an embedding: sentences if there are any."""
    free = {p: c for p, c in enumerate(columns) if c.role == "text"}
    prose = [p for p, c in enumerate(columns) if c.is_prose and c.role in ("text", "category")]
    return [p for p in prose if p in free] or prose or list(_impersonal(table, free))


def _impersonal(table: Table, columns: Columns) -> Columns:
    return {p: c for p, c in columns.items() if not PERSON.fullmatch(words_of(table.names[p]))}


def choose_columns(table: Table, columns: Columns, with_categories: bool) -> Columns:
    if embedding := _embedding(table, columns):
        return embedding
    # Constants come last, so that a table of identical rows is one cluster rather than an error.
    first = ("number", *CATEGORICAL) if with_categories else ("number",)
    for roles in (first, ("sparse",), CATEGORICAL, ("constant",)):
        if chosen := {
            p: c for p, c in columns.items() if c.role in roles and (c.role != "constant" or c.numbers)
        }:
            return chosen
    raise nothing_to_cluster(table, columns)


def check_named(table: Table, columns: Columns) -> None:
    for position, column in columns.items():
        is_left_out = column.is_stated and column.role not in ("number", "text", *CATEGORICAL)
        if is_left_out or (column.role == "date" and not column.numbers):
            message = f"columns: {quoted(table.names[position])} cannot be clustered, because {column.reason}"
            raise InputError(message, field="columns", column=table.names[position])
    if all(column.role == "empty" for column in columns.values()):
        raise nothing_to_cluster(table, columns)


def with_reasons(columns: Columns, chosen: Columns, *, by_text: bool) -> Columns:
    """`columns`, where those that gave way to a text or an embedding say so."""
    reason = f"the {'text' if by_text else 'embedding'} alone forms the clusters"
    roles = ("number", *CATEGORICAL) if by_text else ("number",)
    return {
        p: replace(c, reason=reason) if p not in chosen and c.role in roles else c for p, c in columns.items()
    }


def _embedding(table: Table, columns: Columns) -> Columns:
    """The columns of an embedding, if the table has one. A few others beside it would spoil its angles."""
    if table.origin.matrix:
        return {}
    numbers = {p: c.numbers for p, c in columns.items() if c.role in ("number", "constant") and c.numbers}
    vectors = find_vectors({p: table.names[p] for p in numbers}, lambda p: numbers[p].values)
    return {position: columns[position] for position in vectors}
