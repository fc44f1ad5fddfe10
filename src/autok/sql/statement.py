"""The whole SELECT: the table's columns, and the cluster that the chain of steps gives each row."""

import re
from collections.abc import Callable, Sequence

from sqlglot import Dialect, ErrorLevel, exp

from autok.core.assigners import Assigner
from autok.core.numbering import numbered
from autok.errors import InputError
from autok.preprocess.scaling import Space
from autok.sql.assignment import Assignment
from autok.sql.engines import Engine, engine_for
from autok.sql.expressions import Sql, chain, coalesce, string
from autok.sql.steps import KEY, LABEL, RowSteps, Statement, Steps, TableSteps, named, with_ctes
from autok.sql.values import cell_text, label_by_values
from autok.tables import Encoder
from autok.tables.encode.embeddings.sparse import SparseEncoding
from autok.tables.readings import Reading, column_readings
from autok.tables.table import quoted

_CLUSTER, _SOURCE, _LABELS = "cluster", "t", "l"
_PART = r'[\w$-]+|"(?:[^"]|"")+"'
_QUALIFIED = re.compile(rf"(?:(?:({_PART})\.)?({_PART})\.)?({_PART})")

_Label = Callable[[Steps, Sequence[Sql]], Sql]


def labelling_select(
    encoder: Encoder, space: Space, assigner: Assigner, numbers: Sequence[int], table: str, dialect: str
) -> str:
    """The SQL that gives the rows of `table` their clusters' `numbers`."""
    engine, source, readings = engine_for(dialect), _table(table), _readings(encoder)
    assigner = assigner.model_copy(update={"clusters": numbered(assigner.clusters, numbers)})
    prefix = "autok_"
    while any(name.lower().startswith(prefix) for name in [source.name, *encoder.names]):
        prefix += "_"
    statement = Statement(engine, prefix)
    assignment = Assignment(encoder.layout, space, assigner, has_gaps=not encoder.fills)
    cells = [_cell(encoder.names[position]) for position in encoder.positions]
    texts = [cell_text(cell, reading, engine) for cell, reading in zip(cells, readings, strict=True)]

    def label(steps: Steps, texts: Sequence[Sql]) -> Sql:
        return label_by_values(steps, encoder, readings, texts, assignment.label)

    select = exp.Select(expressions=_own_columns(encoder.names, engine)).from_(source, copy=False)
    if engine.correlated:
        steps = RowSteps(statement, [])
        cluster = engine.per_row(steps.subquery(label(steps, texts)))
    else:
        cluster = _join_labels(select, source, statement, _row_key(cells, engine), texts, label)
    select.append("expressions", named(exp.cast(cluster, "int", copy=False), _CLUSTER, quoted=True))
    return with_ctes(select, statement.ctes).sql(engine.dialect, unsupported_level=ErrorLevel.RAISE)


def _readings(encoder: Encoder) -> list[Reading]:
    if len(readings := column_readings(encoder)) == len(encoder.positions):
        return readings
    if isinstance(encoder.embedding, SparseEncoding):
        raise InputError(
            "the model is of a sparse matrix, which SQL cannot label; use predict", field="format"
        )
    name = encoder.names[encoder.positions[0]]
    message = f"the model is of the text in {quoted(name)}, which SQL cannot label; use predict"
    raise InputError(message, field="format", column=name)


def _row_key(cells: Sequence[Sql], engine: Engine) -> Sql:
    """A table need have no key, so rows find their labels by their cells. Copies share one."""
    texts = [engine.text(cell) for cell in cells]
    # With each text's length before it, no two rows spell the same key.
    parts = [chain(exp.DPipe, [engine.text(exp.Length(this=text)), string(":"), text]) for text in texts]
    return chain(exp.DPipe, [coalesce(part, string("-")) for part in parts])


def _join_labels(
    select: exp.Select, source: exp.Table, statement: Statement, key: Sql, texts: Sequence[Sql], label: _Label
) -> Sql:
    engine, steps = statement.engine, TableSteps(statement, statement.ctes)
    labels = steps.labels(label(steps, steps.start(source, key, texts))).subquery(_LABELS, copy=False)
    select.append("joins", exp.Join(this=labels, side="LEFT", on=exp.column(KEY, _LABELS).eq(key)))
    if engine.dialect == "duckdb":  # its users expect a table's rows in their order, which a join loses
        position = statement.name("position")
        in_order = exp.select("*", named(exp.Window(this=exp.RowNumber()), position)).from_(source.copy())
        select.from_(in_order.subquery(_SOURCE), copy=False).order_by(
            exp.column(position, _SOURCE), copy=False
        )
        if star := select.expressions[0].find(exp.Star):
            star.set("except_", [exp.column(position)])
    return exp.column(LABEL, _LABELS)


def _own_columns(names: list[str], engine: Engine) -> list[Sql]:
    """All of them, unless training had a `cluster`: only a list of names lets that one make way."""
    dialect = Dialect.get_or_raise(engine.dialect)
    known = [dialect.normalize_identifier(exp.to_identifier(name, quoted=True)).name for name in names]
    if _CLUSTER not in known:
        return [exp.Column(this=exp.Star(), table=exp.to_identifier(_SOURCE))]
    renamed = _CLUSTER
    while renamed in known:
        renamed += "_original"
    pairs = zip(names, known, strict=True)
    return [named(_cell(name), renamed if seen == _CLUSTER else name, quoted=True) for name, seen in pairs]


def _table(name: str) -> exp.Table:
    """`schema.table` and the like are split at their points. Anything else is one name."""
    if not name.strip():
        raise InputError("table: give the name of the table to label", field="table")
    parts: list[str | None] = [None, None, name]
    if found := _QUALIFIED.fullmatch(name):
        parts = [
            part[1:-1].replace('""', '"') if part and part[0] == '"' else part for part in found.groups()
        ]
    catalog, schema, table = (part and _identifier(part) for part in parts)
    return exp.Table(
        this=table, db=schema, catalog=catalog, alias=exp.TableAlias(this=exp.to_identifier(_SOURCE))
    )


def _cell(name: str) -> Sql:
    """With its table, or SQLite would take the name of a missing column for a string."""
    return exp.Column(this=_identifier(name), table=exp.to_identifier(_SOURCE))


def _identifier(name: str) -> exp.Identifier:
    if "\0" in name:
        raise InputError(f"{quoted(name)} cannot be a name in SQL, since it holds a NUL character")
    return exp.Identifier(this=name, quoted=True)
