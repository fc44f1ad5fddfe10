"""Name the files that are not read, and say why one that should be was not."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from autok.errors import AutokError, InputError, is_failure
from autok.tables.table import quoted

OLE = b"\xd0\xcf\x11\xe0"  # the container of Office's older files, and of any with a password
_HEAD_BYTES = 2**14  # holds a signature, after any comments
_UNSUPPORTED = re.compile(r"(?i)not (?:yet )?(?:implemented|supported)|storage type|encrypt")
_XML_START = rb"(?is)(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?(?:<!--[^>]*>\s*)*+"

# The first that matches the file's start. Those that are letters go on to bytes that no header would have.
_SIGNATURES = {
    rb"\x80[\x02-\x05]": "a pickle, which is never loaded",
    rb"%PDF-": "a PDF",
    rb"%!PS": "a PostScript document",
    rb"\{\\rtf": "an RTF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|(?s:BM.{4}\0{4}|RIFF.{4}WEBP|\0.{3}ftyp(?:hei|avif|mif))"
    rb"|8BPS\0|\0\0\x01\0[^\0]\0": "a picture",
    rb"ID3[\x02-\x04]|OggS\0|fLaC\0|\x1aE\xdf\xa3|(?s:RIFF.{4}(?:WAVE|AVI )|\0.{3}ftyp)": "sound or video",
    rb"\$FL[23]@": "an SPSS file",
    rb"<stata_dta>|[\x71-\x73][\x01\x02]\x01\0": "a Stata file",
    rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}": "a SAS file",
    rb"RD[XAB][23]\n|X\n\0\0\0[\x02\x03]": "an R data file",
    rb"MATLAB \d\.\d MAT-file": "a MATLAB file",
    rb"\x89HDF": "an HDF5 file",
    rb"CDF[\x01\x02\x05]": "a NetCDF file",
    rb"Obj\x01": "an Avro file",
    rb"ORC[\0-\x08\x0b\x0c\x0e-\x1f]|ORC\n[\0-\x08\x0b-\x1f]": "an ORC file",
    rb"FEA1\0": "a Feather file of version 1",
    rb"PARE[^,;\t|\n]{0,3}\0": "an encrypted Parquet file",
    rb"(?i)(?:\s*%.*\n)*+\s*@relation\s": "an ARFF file",
    rb"SQLite format 3|(?s:.{8}DUCK.\0|\0\x01\0\0Standard )": "a database",
    rb"\x7fELF|MZ\x90\0|\xcf\xfa\xed\xfe": "a program",
    rb"BZh[1-9]1|\xfd7zXZ|\x28\xb5\x2f\xfd|\x04\x22M\x18": "compressed other than by gzip or zip",
    rb"7z\xbc\xaf|Rar!\x1a": "an archive other than zip",
    rb"\x1f\x8b|PK\x03\x04": "compressed twice",
    rb"(?s).{257}ustar": "a tar archive",
    _XML_START + rb"<(?:!doctype )?svg\b": "an SVG picture",
    _XML_START + rb"<(?:!doctype|html|table|\w+ xmlns|\w+[^<>,;\t]*>\s*<\w+[ >/])": "HTML or XML",
    rb"(?:\xef\xbb\xbf)?\s*<\?xml": "HTML or XML",
}
_ZIP_MEMBERS = {
    r"word/document\.xml": "a Word document",
    r"ppt/presentation\.xml": "a PowerPoint presentation",
    r"Index/Document\.iwa": "a Numbers, Pages or Keynote document",
    r"mimetype": "a document, and not a spreadsheet",
    r".*\.shp": "a shapefile",
}
_OLE_STREAMS = {
    "EncryptedPackage": "an Office file with a password",
    "WordDocument": "a Word document",
    "PowerPoint Document": "a PowerPoint presentation",
    "__substg1.0_": "an Outlook message",
}


def is_workbook(archive: zipfile.ZipFile) -> bool:
    names = archive.namelist()
    if "mimetype" in names:
        with archive.open("mimetype") as kind:
            return b"opendocument.spreadsheet" in kind.read(_HEAD_BYTES)
    return "xl/workbook.xml" in names or "xl/workbook.bin" in names


def refuse_other_formats(data: bytes) -> None:
    """Of the files in Office's older container, only a workbook passes."""
    kinds = [kind for signature, kind in _SIGNATURES.items() if re.match(signature, data[:_HEAD_BYTES])]
    if data.startswith(OLE):
        kinds = [kind for stream, kind in _OLE_STREAMS.items() if stream.encode("utf-16-le") in data]
    if kinds:
        raise _refusal(kinds[0])


def refuse_other_archives(names: list[str]) -> None:
    """`names` are those of a zip file's members, of which a table has one."""
    for member, kind in _ZIP_MEMBERS.items():
        if any(re.fullmatch(member, name) for name in names):
            raise _refusal(kind)
    if len(names) != 1:
        message = f"a zip file must be a workbook or hold exactly one file, and this holds {len(names):,}"
        raise InputError(message, field="file")


def _refusal(kind: str) -> InputError:
    return InputError(f"the file is {kind}; save the table as CSV, xlsx or Parquet", field="file")


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Parsers raise all manner of errors on a damaged file, and those written in Rust may panic."""
    try:
        yield
    except (AutokError, MemoryError, ImportError):
        raise
    except BaseException as failure:
        if not is_failure(failure):
            raise
        reason = "is damaged or cut short"
        if isinstance(failure, NotImplementedError) or _UNSUPPORTED.search(str(failure)):
            reason = f"uses a feature that cannot be read ({quoted(failure)}); save it in another way"
        raise InputError(f"the {kind} file {reason}", field="file") from failure
