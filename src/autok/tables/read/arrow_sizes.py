"""Find what an Arrow file would unpack to, which pyarrow tells only by unpacking it.

The field numbers are those of the FlatBuffers tables in Arrow's File.fbs and Message.fbs.
"""

import struct
from collections.abc import Iterator
from typing import Any

from autok.tables.lazy import pa

_FOOTER_DICTIONARIES, _FOOTER_BATCHES = 2, 3
_MESSAGE_HEADER, _DICTIONARY_BATCH = 2, 1
_BATCH_BUFFERS, _BATCH_COMPRESSION = 2, 3


def unpacked_size(data: bytes, is_file: bool) -> int:
    messages = _file_messages(data) if is_file else pa.ipc.MessageReader.open_stream(pa.py_buffer(data))
    return sum(_message_size(message) for message in messages if message.type != "schema")


def _file_messages(data: bytes) -> Iterator[Any]:
    (length,) = struct.unpack_from("<i", data, len(data) - 10)
    footer, buffer = data[-10 - length : -10], pa.py_buffer(data)
    for field in (_FOOTER_DICTIONARIES, _FOOTER_BATCHES):
        for offset, _, _ in _structs(footer, _root(footer), field, "<qqq"):
            yield pa.ipc.read_message(buffer[offset:])


def _message_size(message: Any) -> int:
    about = message.metadata.to_pybytes()
    batch = _child(about, _root(about), _MESSAGE_HEADER)
    if message.type == "dictionary":
        batch = _child(about, batch, _DICTIONARY_BATCH)
    if not _child(about, batch, _BATCH_COMPRESSION):
        return int(message.body.size)
    return sum(
        max(length, struct.unpack_from("<q", message.body, offset)[0])
        for offset, length in _structs(about, batch, _BATCH_BUFFERS, "<qq")
        if length
    )


def _root(flat: bytes) -> int:
    return int.from_bytes(flat[:4], "little")


def _child(flat: bytes, table: int, field: int) -> int:
    """Where a table's field points, or 0 if it is absent."""
    fields = table - struct.unpack_from("<i", flat, table)[0]
    slot = 4 + 2 * field
    if slot >= struct.unpack_from("<H", flat, fields)[0]:
        return 0
    (offset,) = struct.unpack_from("<H", flat, fields + slot)
    return int(offset and table + offset + struct.unpack_from("<I", flat, table + offset)[0])


def _structs(flat: bytes, table: int, field: int, layout: str) -> Iterator[tuple[int, ...]]:
    start = _child(flat, table, field)
    count = start and struct.unpack_from("<I", flat, start)[0]
    return struct.iter_unpack(layout, flat[start + 4 : start + 4 + count * struct.calcsize(layout)])
