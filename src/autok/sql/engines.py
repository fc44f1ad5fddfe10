"""The databases that SQL is written for, and what sqlglot does not smooth over between them."""

from dataclasses import dataclass

from sqlglot import exp

from autok.errors import InputError
from autok.sql.expressions import Sql, any_of, as_double, case, integer, like, string
from autok.tables.table import quoted

_NUMERAL = "^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$"
_EXPECTED_ROWS = 10**6  # so many that the label adds nothing to their average cost


@dataclass(frozen=True)
class Engine:
    dialect: str  # as sqlglot names it
    most_columns: int = 10_000  # in one SELECT, less a few for a step's own
    correlated: bool = False  # whether it runs a subquery once for each row, as it is written
    type_function: str | None = "TYPEOF"  # gives the name of a value's type
    spells_exponents: bool = False  # whether the text of an ordinary float may be like 1.0E0

    def text(self, cell: Sql) -> Sql:
        return exp.Cast(this=cell, to=exp.DataType(this=exp.DataType.Type.TEXT))

    def is_text(self, cell: Sql) -> Sql:
        """Whether the cell is stored as text. False where the engine cannot say."""
        if not self.type_function:
            return exp.false()
        kind = exp.Lower(this=self.text(exp.Anonymous(this=self.type_function, expressions=[cell])))
        return any_of(like(kind, pattern) for pattern in ("%char%", "text", "string"))

    def tidied(self, cell: Sql, numeral: Sql) -> Sql:
        """What `to_number` takes: `numeral`, which was made from the cell's text."""
        return numeral

    def to_number(self, numeral: Sql) -> Sql:
        """NULL for any other text."""
        return exp.TryCast(this=numeral, to=exp.DataType(this=exp.DataType.Type.DOUBLE), requires_string=True)

    def has_digits(self, text: Sql) -> Sql:
        """Any but 0, which `#DIV/0!` has. The pattern suits engines that match a whole text or a part."""
        return exp.RegexpLike(this=text, expression=string(".*[1-9].*"))

    def fence(self, step: exp.Select) -> exp.Select:
        """Keep the optimiser from copying a step's expressions into every place that uses them."""
        return step

    def per_row(self, label: Sql) -> Sql:
        """The outermost expression, where subqueries are `correlated`."""
        return label


class _Postgres(Engine):
    def per_row(self, label: Sql) -> Sql:
        """PostgreSQL compiles a plan that it thinks costly, which for these expressions can take minutes.

        Behind many cheap rows that it expects, and that never come, it thinks the label cheap too.
        """
        series = exp.Anonymous(this="GENERATE_SERIES", expressions=[integer(1), integer(_EXPECTED_ROWS)])
        expected = exp.select(series).where(exp.select(exp.false()).subquery())
        rows = exp.union(expected, exp.Select(expressions=[label]), distinct=False, copy=False)
        return rows.limit(1, copy=False).subquery(copy=False)

    def to_number(self, numeral: Sql) -> Sql:
        return case((exp.RegexpLike(this=numeral, expression=string(_NUMERAL)), as_double(numeral)))

    def fence(self, step: exp.Select) -> exp.Select:
        return step.offset(0, copy=False)


class _Sqlite(Engine):
    def tidied(self, cell: Sql, numeral: Sql) -> Sql:
        """A stored number is kept, since its text has only 15 digits."""
        return case((exp.Typeof(this=cell).eq(string("text")), numeral), otherwise=cell)

    def to_number(self, numeral: Sql) -> Sql:
        """A cast reads any text, but a comparison converts only a well-formed number."""
        return case((as_double(numeral).eq(numeral), as_double(numeral)))

    def has_digits(self, text: Sql) -> Sql:
        return exp.Glob(this=text, expression=string("*[1-9]*"))

    def fence(self, step: exp.Select) -> exp.Select:
        return step.limit(-1, copy=False).offset(0, copy=False)


ENGINES = {
    "athena": Engine("athena", spells_exponents=True),
    "bigquery": Engine("bigquery"),
    "databricks": Engine("databricks", spells_exponents=True),
    "duckdb": Engine("duckdb"),
    "postgres": _Postgres("postgres", most_columns=1660, correlated=True, type_function="PG_TYPEOF"),
    "redshift": Engine("redshift", most_columns=1596, type_function=None),
    "snowflake": Engine("snowflake", type_function="SYSTEM$TYPEOF"),
    "spark": Engine("spark", spells_exponents=True),
    "sqlite": _Sqlite("sqlite", most_columns=1996, correlated=True),
    "trino": Engine("trino", spells_exponents=True),
}


def engine_for(dialect: str) -> Engine:
    name = dialect.lower()
    if engine := ENGINES.get("postgres" if name == "postgresql" else name):
        return engine
    message = f"dialect: there is no SQL for {quoted(dialect)}. The dialects are {', '.join(ENGINES)}"
    raise InputError(message, field="dialect")
