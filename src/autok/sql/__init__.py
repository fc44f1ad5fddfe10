"""A model as one SELECT. Importing this loads sqlglot, so callers import it only when asked for SQL."""

from autok.sql.statement import labelling_select

__all__ = ["labelling_select"]
