"""Array types, and how arrays are written as plain data."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
Mask = NDArray[np.bool_]


def _array_of(dtype: type) -> PlainValidator:
    def convert(stored: Any) -> NDArray[Any]:
        try:
            return np.array(stored, dtype, order="C")
        except (TypeError, ValueError, OverflowError) as error:  # pydantic reports only a ValueError
            raise ValueError("it must be a regular array of numbers") from error

    return PlainValidator(convert)


_AS_LIST = PlainSerializer(np.ndarray.tolist)
FloatField = Annotated[Floats, _array_of(np.float64), _AS_LIST]
IntField = Annotated[Ints, _array_of(np.int32), _AS_LIST]
