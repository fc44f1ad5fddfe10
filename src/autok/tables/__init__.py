"""From bytes to a table, and from a table to a matrix.

Modules here import polars inside the functions that need it, or are themselves imported late:
clustering an array, and `--help`, should not pay for it.
"""

from autok.tables.encoder import Encoder
from autok.tables.export import EXPORT_MEDIA_TYPES, ExportFormat, export_rows
from autok.tables.files import read_table
from autok.tables.json_rows import parse_json
from autok.tables.memory import as_table
from autok.tables.preparation import prepare
from autok.tables.previews import ColumnPreview, Preview, category_columns, preview
from autok.tables.storage import table_from_bytes, table_to_bytes
from autok.tables.table import Table

__all__ = [
    "EXPORT_MEDIA_TYPES",
    "ColumnPreview",
    "Encoder",
    "ExportFormat",
    "Preview",
    "Table",
    "as_table",
    "category_columns",
    "export_rows",
    "parse_json",
    "prepare",
    "preview",
    "read_table",
    "table_from_bytes",
    "table_to_bytes",
]
