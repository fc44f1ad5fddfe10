"""Put the caller's data into a request."""

import io
import os
from pathlib import Path
from typing import Any

import numpy as np

from autok.tables import as_table

FILE_TYPES = (bytes, str, os.PathLike)


def as_form(data: Any) -> dict[str, io.BytesIO]:
    """As a stream: given bytes, httpx copies all that is left of them after each partial send."""
    return {"file": io.BytesIO(_as_file(data))}


def _as_file(data: Any) -> bytes:
    """A file as it is; an array as NPY and any other table as Arrow, which keep every value exactly."""
    if isinstance(data, FILE_TYPES):
        return data if isinstance(data, bytes) else Path(data).read_bytes()
    table, file = as_table(data), io.BytesIO()
    if table.origin.matrix:
        np.save(file, np.asarray(table.cells), allow_pickle=False)
    else:
        table.frame().write_ipc(file)
    return file.getvalue()
