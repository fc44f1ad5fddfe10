"""A calculation as a chain of SELECTs, each of which works out some columns from those of the one before.

SQLite and PostgreSQL run the chain as a subquery for each row, in constant memory. The warehouses allow few
such subqueries, so there and in DuckDB it runs over all distinct rows at once, each known by a key.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Self

import numpy as np
from sqlglot import exp

from autok.errors import LimitError
from autok.numeric.arrays import Floats
from autok.sql.engines import Engine
from autok.sql.expressions import Sql, as_double, case, integer, parameter

KEY, LABEL = "row_key", "label"
_ROW, _INDEX, _COST, _PLACE, _BEST = "r", "i", "cost", "place", "best"
_MOST_PARAMETERS = 1_000_000  # about 20 MB of SQL, which is past what engines plan in reasonable time
_WIDEST_TABLE = 600  # so that a step's rows and two tables together stay within every engine's columns


@dataclass
class Statement:
    """What all chains of one statement share."""

    engine: Engine
    prefix: str  # of every name that the statement defines
    ctes: list[exp.CTE] = field(default_factory=list)
    _numbers: Iterator[int] = field(default_factory=count)
    _tables: dict[tuple[int, bytes], str] = field(default_factory=dict)

    def name(self, kind: str) -> str:
        return f"{self.prefix}{kind}{next(self._numbers)}"

    def table(self, parameters: Floats) -> str:
        """The name of a table of `parameters`, whose rows are numbered."""
        if (content := (len(parameters), parameters.tobytes())) not in self._tables:
            rows = [[integer(at), *map(parameter, row)] for at, row in enumerate(parameters.tolist())]
            rows[0][1:] = map(as_double, rows[0][1:])  # which settles the type of each column
            columns = [_INDEX, *(f"p{at}" for at in range(parameters.shape[1]))]
            values = exp.Values(expressions=[exp.Tuple(expressions=row) for row in rows])
            name = self._tables[content] = self.name("table")
            if self.engine.correlated:
                self.ctes.append(exp.CTE(this=values, alias=_alias(name, columns), materialized=True))
            else:
                values.set("alias", _alias("v", columns))
                self.ctes.append(exp.CTE(this=exp.select("*").from_(values, copy=False), alias=_alias(name)))
        return self._tables[content]


@dataclass
class Steps(ABC):
    """An expression holds until the next step, which keeps only what it is given."""

    statement: Statement
    ctes: list[exp.CTE]
    last: str | None = None
    _joins: list[tuple[str, str, Sql | None]] = field(default_factory=list)  # table, alias, condition
    _index: Sql | None = None  # of the component, from `each` until `least`
    _condition: Sql | None = None

    def derive(self, values: Sequence[Sql]) -> list[Sql]:
        """Work out each of `values` once."""
        engine = self.statement.engine
        if len(values) > engine.most_columns:
            needs = f"this model's SQL needs {len(values):,} columns at once"
            raise LimitError(f"{needs}, and {engine.dialect} allows {engine.most_columns:,}", field="dialect")
        if all(isinstance(value, exp.Column) and value.table == _ROW for value in values):
            return list(values)
        columns = {f"c{at}": value for at, value in enumerate(values)}
        self._add(engine.fence(self._select(columns | ({_INDEX: self._index} if self._index else {}))))
        self._index = self._index and _column(_INDEX)
        return [_column(name) for name in columns]

    def derive_if_narrow(self, values: Sequence[Sql]) -> list[Sql]:
        """Too many values, such as the indicators of many categories, are worked out where they are used."""
        return self.derive(values) if len(values) <= self.statement.engine.most_columns else list(values)

    def each(self, *parts: Floats) -> list[list[Sql]]:
        """Pair the row with every component. Each part has a row for each, and gives its columns."""
        matrix = np.column_stack(parts)
        if matrix.size > _MOST_PARAMETERS:
            message = f"the model has {matrix.size:,} numbers, and its SQL may have {_MOST_PARAMETERS:,}"
            raise LimitError(f"{message}; kmeans and gmm give small models")
        varies = (matrix != matrix[0]).any(axis=0)
        stored, alias = np.flatnonzero(varies)[:_WIDEST_TABLE], self.statement.name("k")
        self._joins.append((self.statement.table(matrix[:, stored]), alias, None))
        index = self._index = exp.column(_INDEX, alias)
        known: dict[int, Sql] = {int(column): exp.column(f"p{at}", alias) for at, column in enumerate(stored)}

        def written_out(column: int) -> Sql:
            if not varies[column]:
                return as_double(parameter(matrix[0, column]))
            ifs = [exp.If(this=integer(at), true=parameter(x)) for at, x in enumerate(matrix[:, column])]
            return as_double(exp.Case(this=index, ifs=ifs))

        columns = (known.get(column) or written_out(column) for column in range(matrix.shape[1]))
        return [[next(columns) for _ in range(part.size // len(part))] for part in parts]

    def least(self, cost: Sql, value: Sql) -> tuple[Sql, Sql]:
        """`cost` and `value` for the component of least cost. A tie goes to the first."""
        self._keep_least(cost, {_BEST: value})
        return _column(_COST), _column(_BEST)

    def narrow(self, cost: Sql, values: Sequence[Sql], *results: Sql) -> list[Sql]:
        """`results` for the component of least cost. Its parameters still hold, as do the row's `values`."""
        table, alias, _ = self._joins[-1]
        index = exp.column(_INDEX, alias)
        used = (column for value in values for column in value.find_all(exp.Column))
        kept = {f"result{at}": result for at, result in enumerate(results)}
        self._keep_least(cost, {column.name: column for column in used} | kept | {_BEST: index})
        self._joins.append((table, alias, index.eq(_column(_BEST))))
        return [_column(name) for name in kept]

    @abstractmethod
    def either(self, condition: Sql, then: Callable[[Self], Sql], otherwise: Callable[[Self], Sql]) -> Sql:
        """A label by one of two chains. Only rows that meet `condition` pay for the first."""

    @abstractmethod
    def _keep_least(self, cost: Sql, columns: Mapping[str, Sql]) -> None: ...

    def _select(self, columns: Mapping[str, Sql]) -> exp.Select:
        sources = [(self.last, _ROW, None), *self._joins] if self.last else self._joins
        select = exp.Select(expressions=[named(value, name) for name, value in columns.items()])
        for at, (name, alias, condition) in enumerate(sources):
            table = exp.table_(name, alias=alias)
            if at:
                select.append(
                    "joins", exp.Join(this=table, on=condition, kind=None if condition else "CROSS")
                )
            else:
                select.from_(table, copy=False)
        select.where(self._condition, copy=False)
        self._joins, self._condition = [], None
        return select

    def _add(self, step: exp.Query) -> None:
        self.last = self.statement.name("step")
        self.ctes.append(exp.CTE(this=step, alias=_alias(self.last)))


class RowSteps(Steps):
    """For one row, which the first step takes from the query around it."""

    def subquery(self, label: Sql) -> Sql:
        if not (self.last or self._joins):
            return label
        return exp.Subquery(this=with_ctes(self._select({LABEL: label}), self.ctes))

    def either(self, condition: Sql, then: Callable[[Self], Sql], otherwise: Callable[[Self], Sql]) -> Sql:
        first, second = (type(self)(self.statement, []) for _ in range(2))
        return case((condition, first.subquery(then(first))), otherwise=second.subquery(otherwise(second)))

    def _keep_least(self, cost: Sql, columns: Mapping[str, Sql]) -> None:
        assert self._index
        step = self._select({_COST: cost, _INDEX: self._index, **columns})
        self._add(step.order_by(_COST, _INDEX, dialect=self.statement.engine.dialect).limit(1, copy=False))
        self._index = None


class TableSteps(Steps):
    """For all rows at once. Every step keeps the key."""

    def start(self, table: exp.Table, key: Sql, cells: Sequence[Sql]) -> list[Sql]:
        columns = {f"c{at}": cell for at, cell in enumerate(cells)}
        self._add(super()._select({KEY: key} | columns).from_(table, copy=False).distinct(copy=False))
        return [_column(name) for name in columns]

    def labels(self, label: Sql) -> exp.Select:
        return self._select({LABEL: label})

    def either(self, condition: Sql, then: Callable[[Self], Sql], otherwise: Callable[[Self], Sql]) -> Sql:
        first, second = (type(self)(self.statement, self.ctes, self.last) for _ in range(2))
        first._condition, second._condition = condition, exp.not_(condition)
        parts = first.labels(then(first)), second.labels(otherwise(second))
        self._add(exp.union(*parts, distinct=False, copy=False))
        return _column(LABEL)

    def _keep_least(self, cost: Sql, columns: Mapping[str, Sql]) -> None:
        assert self._index
        self._add(self._select({_COST: cost, _INDEX: self._index, **columns}))
        order = exp.Order(expressions=[exp.Ordered(this=_column(name)) for name in (_COST, _INDEX)])
        place = exp.Window(this=exp.RowNumber(), partition_by=[_column(KEY)], order=order)
        self._add(self._select({name: _column(name) for name in [_COST, *columns]} | {_PLACE: place}))
        self._condition, self._index = _column(_PLACE).eq(integer(1)), None

    def _select(self, columns: Mapping[str, Sql]) -> exp.Select:
        return super()._select({KEY: _column(KEY), **columns})


def named(value: Sql, name: str, quoted: bool = False) -> Sql:
    return exp.Alias(this=value, alias=exp.to_identifier(name, quoted=quoted))


def with_ctes(select: exp.Select, ctes: list[exp.CTE]) -> exp.Select:
    select.set("with_", exp.With(expressions=ctes) if ctes else None)
    return select


def _column(name: str) -> Sql:
    return exp.column(name, _ROW)


def _alias(name: str, columns: Sequence[str] = ()) -> exp.TableAlias:
    return exp.TableAlias(this=exp.to_identifier(name), columns=[exp.to_identifier(each) for each in columns])
