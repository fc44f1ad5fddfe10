"""From bytes to a table, and from a table to a matrix."""

from autok.tables.encode.encoder import Encoder
from autok.tables.encode.preparation import prepare
from autok.tables.previews import Preview, category_columns, preview
from autok.tables.read.files import read_table
from autok.tables.read.json_rows import parse_json
from autok.tables.read.memory import as_table
from autok.tables.storage import table_from_bytes, table_to_buffers, table_to_bytes
from autok.tables.table import Table
from autok.tables.write.export import EXPORT_MEDIA_TYPES, ExportFormat, export_rows

__all__ = [
    "EXPORT_MEDIA_TYPES",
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
    "table_to_buffers",
    "table_to_bytes",
]
