"""How each clustered column is read on its own, for whatever restates a model in the table's terms."""

from autok.tables.encode.category import CategoryEncoding
from autok.tables.encode.encoder import Encoder
from autok.tables.encode.number import NumberEncoding
from autok.tables.encode.ordered import OrderedEncoding
from autok.tables.encode.place import PlaceEncoding

Reading = NumberEncoding | CategoryEncoding | OrderedEncoding


def column_readings(encoder: Encoder) -> list[Reading]:
    """Degrees, and answers that are plain numbers, are read as numbers. An embedding has no readings."""
    readings: list[Reading] = []
    for position, encoding in encoder.encodings.items():
        if isinstance(encoding, PlaceEncoding):
            readings.append(encoding.degrees[encoding.positions.index(position)])
        elif isinstance(encoding, OrderedEncoding):
            readings.append(encoding.number or encoding)
        elif isinstance(encoding, NumberEncoding | CategoryEncoding):
            readings.append(encoding)
    return readings
