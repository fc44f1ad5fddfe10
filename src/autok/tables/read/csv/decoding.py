"""Turn a text file's bytes into UTF-8."""

import codecs
import re

from autok.errors import InputError
from autok.tables.lazy import chardet
from autok.tables.table import quoted

# What Windows, macOS and Linux programs save. A longer list makes guesses from a few accents worse.
_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_CODE_PAGES = [*(f"cp{page}" for page in range(1250, 1257)), "cp874", "cp932", "gb18030", "cp949", "cp950"]
_NOT_FOR_FILES = ("punycode", "idna", "unicode-escape", "raw-unicode-escape", "utf-7", "undefined")
_ASCII_START = re.compile(rb"[\0\t\n\r -~]{0,40}")
_FOREIGN_WORDS = re.compile(rb"(?:[^\d\n\x80-\xff]{0,16}[\x80-\xff]+)+[^\d\n\x80-\xff]{0,12}")
_BLOCK = 2**16
_SAMPLED_WORDS, _SAMPLED_BYTES = 500, 1024  # enough for the detector, whose time grows with its input


def to_utf8(data: bytes, encoding: str | None, usual: str | None) -> tuple[bytes, str]:
    """`data` as valid UTF-8 with no byte-order mark, and its encoding. `usual` is the training file's."""
    code_pages, plain = [usual] if usual in _CODE_PAGES else _CODE_PAGES, _plain_length(data)
    sample = _detection_sample(data, plain)
    name = encoding or chardet.detect(sample, include_encodings=_UNICODE + code_pages)["encoding"]
    if name is None:
        raise InputError("the file is neither text nor a workbook, Parquet, Arrow or .npy", field="file")
    try:
        codec = codecs.lookup(name).name
        if codec in _NOT_FOR_FILES:
            raise LookupError
        text = data if codec in ("ascii", "utf-8") and plain == len(data) else data.decode(codec).encode()
    except UnicodeDecodeError as failure:
        line = data.count(b"\n", 0, failure.start) + 1
        message = f"line {line} is not {name} text; set encoding to the file's, such as cp1252"
        raise InputError(message, field="encoding") from None
    except (LookupError, ValueError):
        raise InputError(f"encoding: {quoted(name)} is not a text encoding", field="encoding") from None
    return text.removeprefix(codecs.BOM_UTF8), codec


def is_code_page(encoding: str) -> bool:
    return not encoding.startswith(("utf", "ascii"))


def _plain_length(data: bytes) -> int:
    """How much of `data`, in whole blocks, is ASCII."""
    starts = range(0, len(data), _BLOCK)
    return next((at for at in starts if not data[at : at + _BLOCK].isascii()), len(data))


def _detection_sample(data: bytes, start: int) -> bytes:
    """The first words beyond ASCII, or else the file's start. Digits tell nothing of the encoding."""
    if b"\0" in data[:2]:  # UTF-16 or UTF-32, whose letters must not be cut apart
        return data[:_SAMPLED_BYTES]
    words = _FOREIGN_WORDS.findall(data, start, start + 2 * _BLOCK)[:_SAMPLED_WORDS]
    return b" ".join(words) or _ASCII_START.findall(data[:_SAMPLED_BYTES])[0]
