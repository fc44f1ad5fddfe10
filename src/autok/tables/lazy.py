"""The libraries that read and write tables, each imported when it is first used.

Together they take longer to import than a small array takes to cluster. A module that names one of them
outside a function, as in a constant or an evaluated annotation, would load it for everyone.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = ["chardet", "clevercsv", "pa", "pc", "pl", "pq", "xlsxwriter"]


class _LazyModule:
    """Unlike `importlib.util.LazyLoader` in Python 3.11, this is safe to use first from several threads."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        setattr(self, attribute, value := getattr(import_module(self._name), attribute))
        return value


if TYPE_CHECKING:
    import chardet
    import clevercsv
    import polars as pl
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq
    import xlsxwriter
else:
    pl, pa, pc, pq = map(_LazyModule, ["polars", "pyarrow", "pyarrow.compute", "pyarrow.parquet"])
    chardet, clevercsv, xlsxwriter = map(_LazyModule, ["chardet", "clevercsv", "xlsxwriter"])
