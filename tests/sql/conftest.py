"""Real databases, each of which loads a frame and labels it with a model's SQL."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import duckdb
import polars as pl
import psycopg
import pytest

from tests.support.postgres import running_postgres

TYPES = {
    pl.Float64: "DOUBLE PRECISION",
    pl.Float32: "REAL",
    pl.Int64: "BIGINT",
    pl.Boolean: "BOOLEAN",
    pl.String: "TEXT",
    pl.Decimal: "DECIMAL(18, 2)",
}


def quote(name):
    return '"' + name.replace('"', '""') + '"'


@dataclass
class Database:
    dialect: str
    connection: Any

    def load(self, frame, name="customers"):
        table = quote(name)
        columns = ", ".join(f"{quote(name)} {TYPES[kind.base_type()]}" for name, kind in frame.schema.items())
        self.connection.execute(f"DROP TABLE IF EXISTS {table}")
        self.connection.execute(f"CREATE TABLE {table} ({columns})")
        if self.dialect == "duckdb":
            self.connection.from_arrow(frame.to_arrow()).insert_into(table)
        elif self.dialect == "sqlite":
            rows = frame.cast({pl.Decimal: pl.Float64}).rows()
            self.connection.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * frame.width)})", rows)
        else:
            with self.connection.cursor().copy(f"COPY {table} FROM STDIN") as copy:
                for row in frame.rows():
                    copy.write_row(row)

    def select(self, model, table="customers"):
        """The names of the columns, and the rows."""
        sql = model.to_sql(table, self.dialect)
        cursor = self.connection.execute(sql)
        return [column[0] for column in cursor.description], cursor.fetchall()

    def labels(self, model, frame):
        self.load(frame)
        names, rows = self.select(model)
        assert names == [*frame.columns, "cluster"]
        return [row[-1] for row in rows]


@pytest.fixture(scope="session", params=["duckdb", "sqlite", "postgres"])
def database(request):
    if request.param == "postgres":
        with running_postgres() as address, psycopg.connect(address, autocommit=True) as connection:
            yield Database("postgres", connection)
    else:
        with closing({"duckdb": duckdb, "sqlite": sqlite3}[request.param].connect(":memory:")) as connection:
            yield Database(request.param, connection)
