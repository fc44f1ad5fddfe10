"""The files that a command reads and writes. No input is overwritten, and no output is left half written."""

import os
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from autok.errors import InputError

if TYPE_CHECKING:
    from autok.tables import ExportFormat

STANDARD_INPUT = Path("-")


def source_of(path: Path) -> Path | bytes:
    """A file as its path; a pipe, which can be read only once, as its content."""
    if path == STANDARD_INPUT:
        return sys.stdin.buffer.read()
    return path if path.is_file() else path.read_bytes()


def row_format(path: Path) -> "ExportFormat":
    from autok.tables import EXPORT_MEDIA_TYPES

    for name in EXPORT_MEDIA_TYPES:
        if path.suffix.lower() == f".{name}":
            return name
    raise InputError(f"--output {path}: the name must end in one of .{', .'.join(EXPORT_MEDIA_TYPES)}")


def check_files(inputs: Sequence[Path], outputs: Mapping[str, Path | None]) -> None:
    """Refuse, before any work is done, a missing input, or an output that cannot or must not be written."""
    taken: dict[object, str] = {}
    for path in inputs:
        if path != STANDARD_INPUT and (path.is_dir() or not path.exists()):
            raise InputError(f"{path}: {'this is a folder, not a file' if path.is_dir() else 'no such file'}")
        status = os.fstat(sys.stdin.fileno()) if path == STANDARD_INPUT else path.stat()
        taken[status.st_dev, status.st_ino] = "an input"
    for flag, path in ((flag, path) for flag, path in outputs.items() if path):
        if path == STANDARD_INPUT:
            raise InputError(f"{flag} takes the name of a file; --json prints the result")
        if _identity(path) in taken:
            raise InputError(f"{flag} {path} would overwrite {taken[_identity(path)]}; choose another name")
        if path.is_dir():
            raise InputError(f"{flag} {path}: this is a folder, not a file")
        if not path.parent.is_dir():
            raise InputError(f"{flag} {path}: there is no folder {path.parent}")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise InputError(f"{flag} {path}: no permission to write")
        if flag == "--output":
            row_format(path)
        taken[_identity(path)] = f"the file of {flag}"


def _identity(path: Path) -> object:
    """The same for every name of one file, links included."""
    return (path.stat().st_dev, path.stat().st_ino) if path.exists() else path.resolve()


def write(path: Path, chunks: Iterable[bytes]) -> None:
    """Replace `path` only once all of `chunks` is written."""
    if path.exists() and not path.is_file():  # a pipe or a device is written to, never replaced
        with path.open("wb") as stream:
            stream.writelines(chunks)
        return
    target = path.resolve()
    draft = target.with_name(f".autok-{os.urandom(8).hex()}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.writelines(chunks)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
