"""Which files of a source hold its rows, and the columns that their folders' names add."""

import re
from urllib.parse import unquote

from autok.errors import InputError
from autok.notes import Note
from autok.storage.listing import StoredFile
from autok.storage.location import Location
from autok.streaming.pieces import COMPRESSIONS, SourceFile
from autok.tables.table import listed

# Warehouses also unload files with no suffix.
_TABLE = re.compile(
    rf"(?i)(?:.*\.(?:parquet|parq|pq|csv|tsv|txt)|[^.]*)(?:{'|'.join(map(re.escape, COMPRESSIONS))})?"
)
_WHOLE_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})")
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def choose_files(source: Location, found: list[StoredFile]) -> tuple[list[SourceFile], list[Note]]:
    """A file that is named as the source is read whatever its name."""
    is_table = {file: file.location == source or bool(_TABLE.fullmatch(file.location.name)) for file in found}
    tables = [file for file in found if is_table[file]]
    if not tables:
        raise InputError(f"source: {source} holds no Parquet or CSV file", field="source")
    stated = [_partition(source, file.location) for file in tables]
    texts = {
        name
        for each in stated
        for name, value in each.items()
        if value and not _WHOLE_NUMBER.fullmatch(value)
    }
    files = [
        SourceFile(
            file, {name: value and (value if name in texts else int(value)) for name, value in each.items()}
        )
        for file, each in zip(tables, stated, strict=True)
    ]
    others = [file.location.name for file in found if not is_table[file]]
    message = f"Files that are not named as Parquet or CSV were not read: {listed(others)}."
    return files, [Note(code="files_skipped", message=message)] if others else []


def _partition(source: Location, file: Location) -> dict[str, str | None]:
    folders = file.path.removeprefix(source.path).split("/")[:-1]
    pairs = (map(unquote, folder.split("=", 1)) for folder in folders if "=" in folder[1:])
    return {name: None if value in ("", _NO_VALUE) else value for name, value in pairs}
