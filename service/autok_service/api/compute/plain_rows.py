"""The commonest small request: `{"data": [{...}]}`, with a plain number for each of the model's columns.

Taking just those numbers skips the general reader, which for a few rows costs more than labelling them.
"""

from typing import IO

import numpy as np
import orjson

from autok.numeric.arrays import Floats
from autok.tables import Encoder
from autok.tables.table import SCORED_COLUMNS
from autok_service.api.ingest.uploads import UploadContext

_MOST_BYTES = 2**11  # a few rows; for more, the general reader's fixed cost is a small part
_NUMBERS = {int, float}


def plain_columns(encoder: Encoder) -> list[str]:
    """The clustered columns if each is taken as the number that it holds, else none."""
    names = [encoder.names[position] for position in encoder.positions]
    is_plain = all(encoding.is_identity for encoding in encoder.columns)
    return names if is_plain and set(names).isdisjoint(SCORED_COLUMNS) else []


def read_plain_rows(file: IO[bytes], context: UploadContext, names: list[str]) -> Floats | None:
    """The values of `names`; or nothing, if the request is of any other form, sound or not."""
    if not names or context.query or context.spec or context.media_type != "application/json":
        return None
    file.seek(0)
    if len(content := file.read(_MOST_BYTES)) == _MOST_BYTES:
        return None
    try:
        envelope = orjson.loads(content)
        rows = envelope["data"]
        cells = [row[name] for row in rows for name in names]
    except (orjson.JSONDecodeError, KeyError, TypeError):
        return None
    if len(envelope) > 1 or not cells or not _NUMBERS.issuperset(map(type, cells)):
        return None
    context.settings.check_shape(len(rows), len(rows[0]))
    return np.array(cells, np.float64).reshape(len(rows), -1)  # JSON has no infinity
