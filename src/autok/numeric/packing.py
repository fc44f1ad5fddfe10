"""Arrays as fields of the JSON that passes between workers, with their type, shape and every bit kept."""

import io
from base64 import b64decode, b64encode
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import GetPydanticSchema
from pydantic_core import core_schema


def as_bytes(write: Callable[[Any], bytes], read: Callable[[bytes], Any]) -> GetPydanticSchema:
    """An annotation for a type that JSON holds as the base64 of `write`."""
    schema = core_schema.json_or_python_schema(
        core_schema.no_info_plain_validator_function(lambda text: read(b64decode(text))),
        core_schema.any_schema(),
        serialization=core_schema.plain_serializer_function_ser_schema(
            lambda value: b64encode(write(value)).decode()
        ),
    )
    return GetPydanticSchema(lambda *_: schema)


def _write(array: NDArray[Any]) -> bytes:
    np.save(stream := io.BytesIO(), array, allow_pickle=False)
    return stream.getvalue()


Packed = Annotated[NDArray[Any], as_bytes(_write, lambda stored: np.load(io.BytesIO(stored)))]
