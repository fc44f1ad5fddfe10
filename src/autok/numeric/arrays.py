"""Array types, and how arrays are written as plain data."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
Mask = NDArray[np.bool_]

_AS_LIST = PlainSerializer(np.ndarray.tolist)
FloatField = Annotated[Floats, PlainValidator(lambda v: np.array(v, np.float64, order="C")), _AS_LIST]
IntField = Annotated[Ints, PlainValidator(lambda v: np.array(v, np.int32, order="C")), _AS_LIST]
