"""Split delimited text into records."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import groupby, islice

from autok.errors import InputError
from autok.limits import Limits
from autok.read_options import MOST_LINES_ABOVE
from autok.tables.infer.prose import is_prose
from autok.tables.lazy import clevercsv
from autok.tables.read.header import HEAD_ROWS
from autok.tables.table import TrainingLayout

SEPARATORS = {",": ",", ";": ";", "|": "|", "tab": "\t", "space": " "}

_HEAD_BYTES = 2**20  # holds the first rows of all but the widest tables
_HEAD_CELLS, _FEWEST_HEAD_ROWS = 20_000, 8  # finding the header matches patterns against every cell
_SNIFFED_LINES, _SNIFFED_CHARACTERS = 4, 2**12  # the sniffer parses its sample once for each dialect
_EVEN_LINES = 8  # fewer lines may have as many spaces by chance
_LONGEST_CELL = 2**24  # the csv module's own limit, 128 KiB, is less than some documents
_SPACED_DECIMALS = re.compile(r"^([^ ,;\t]+ )*-?\d+(,\d+)?( -?\d+(,\d+)?)+$")
_SPACED_NUMBER = re.compile(r"\d | [-+.]?\d")
_DISTRACTIONS = re.compile(r"[\0'~\\]|^ +|(?<= ) +")
_PROSE = re.compile(r'[^\d,;|\t"]{40,}')
_LONG_WORD = re.compile(r'[^\s,;|"]{24,}')
_DIGITS = re.compile(r"\d+")
_PUNCTUATION = re.compile(r"[,;]")
_TABULAR = re.compile(r"[,;]\S|\||\S  +\S+  ")  # a separator with no space after it, or aligned cells
_QUOTED = re.compile(r'"[^"]*"')
_NUMERAL = re.compile(r"(?<!\S)[-+.]?\d\S*")
_SENTENCE_SHARE = 0.6  # of the lines; the rest may be a word or two, or carelessly typed
_NUMBER_THEN_LABEL = re.compile(r"\d+(?:(?: [-\u2013\u2014=:]|[.):]) [^\W\d]| (?:-|\u2013|to) \d+\D*$)")
_COMMENTS = re.compile(rb"(?:(?:# .*)?\n){1,%d}" % MOST_LINES_ABOVE)
_WIDE_GAP = re.compile(rb"[ \t]{2,}|\t")
_MARGINS = re.compile(rb"(?m)^[ \t]+|(?<![ \t])[ \t]+(?=\r?$)")

csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))


def sniff(text: bytes, training: TrainingLayout) -> str:
    """The delimiter's name. The training file's holds for a lone line that has it, or its one heading."""
    usual = training.origin.options.delimiter
    lines = [line for line in _first_lines(text) if line.strip() and not line.startswith(("```", "# "))]
    if (usual == "tab" and lines[:1] == training.names) or _is_one_text_a_line(lines):
        return "tab"  # which none of them has
    inner = _marks_inside_cells([line[:_SNIFFED_CHARACTERS] for line in lines])
    if " " not in inner and _is_evenly_spaced(lines):
        return "space"
    lines = list(map(_simplify, lines[:_SNIFFED_LINES] + lines[_SNIFFED_LINES:][-2 * _SNIFFED_LINES :]))
    if usual and len(lines) == 1 and SEPARATORS[usual] in lines[0]:
        return usual
    names, candidates = {separator: name for name, separator in SEPARATORS.items()}, _candidates(lines, inner)
    counts = {line.count(mark) for line in lines for mark in candidates}
    if len(candidates) == len(counts) == 1 and min(counts) > 1:  # the sniffer takes 0.2 s to load
        return names[candidates[0]]
    # Titles mislead, so the sniffer sees the later lines.
    count = min(_SNIFFED_LINES, _SNIFFED_CHARACTERS // max([1, *map(len, lines)]))
    sample = "\n".join(lines[-count:])
    dialect = clevercsv.Detector().detect(sample, delimiters=candidates, method="consistency")
    if dialect is None:
        raise InputError("it is not clear what separates the columns; set delimiter", field="delimiter")
    return names.get(dialect.delimiter or "", ",")  # a single column has none


def _is_one_text_a_line(lines: list[str]) -> bool:
    """Whether sentences stand under one heading. People type such a list without quoting its commas."""
    heading, *below = [line[:_SNIFFED_CHARACTERS] for line in lines] or [""]
    if _PUNCTUATION.search(heading) or any("\t" in line for line in lines):
        return False
    marks = {len(_PUNCTUATION.findall(line)) for line in below[len(below) // 4 :]}
    if len(below) > 1 and len(marks) == 1 and marks != {0}:  # a table under a title
        return False
    sentences = [line for line in below if not _TABULAR.search(line) and is_prose([_NUMERAL.sub("", line)])]
    may_be_spaced = " " in heading.strip() and marks == {0}  # a table that spaces separate
    return not may_be_spaced and len(sentences) > _SENTENCE_SHARE * len(below)


def _is_evenly_spaced(lines: list[str]) -> bool:
    """Whether a header of plain words and every row below it have as many cells, whatever marks they hold."""
    if len(lines) < _EVEN_LINES or re.search(r"[,;|\t]", _QUOTED.sub("", lines[0])):
        return False
    has_cells = any('"' in line or _SPACED_NUMBER.search(line) for line in lines)
    return has_cells and lines[0].strip().count(" ") > 1 and len(_longest_run(lines, " ")) == len(lines)


def _marks_inside_cells(lines: list[str]) -> set[str]:
    """The marks that the header lacks, such as pipes between tags or the spaces of `3 - Fine`."""
    inner = {" "} if _are_labels(lines) else set()
    runs = {mark: _longest_run(lines, mark) for mark in ",;\t|"}
    for mark, run in runs.items():
        for other in runs.values():
            covers = len(other) > len(run) and other.start < run.start and other.stop >= run.stop
            if covers and mark not in lines[other.start] and not _NUMERAL.match(lines[other.start]):
                inner.add(mark)
    # Lists of tags differ in length, while the cells that hold them are as many in every line.
    is_regular = any(len(_longest_run(lines, mark)) == len(lines) for mark in ",;\t ")
    if is_regular and len(runs["|"]) < len(lines) - 1:
        inner.add("|")
    return inner


def _longest_run(lines: list[str], mark: str) -> range:
    """The most lines in a row that `mark` splits into equally many cells."""
    longest, start = range(0), 0
    for count, group in groupby(_QUOTED.sub("", line).count(mark) for line in lines):
        run = range(start, start := start + len(list(group)))
        longest = max(longest, run, key=len) if count else longest
    return longest


def _are_labels(lines: list[str]) -> bool:
    """Whether lines with spaces are single cells: no heading has as many words, and they hold few numbers."""
    below = lines[max(1, len(lines) // 4) :]
    if 2 * sum(bool(_NUMBER_THEN_LABEL.match(line)) for line in below) > len(below):
        return True
    if any('"' in line for line in lines) or any(
        "  " in line.strip() or len(_NUMERAL.findall(line)) > 1 for line in below
    ):
        return False
    lengths = {len(line.split()) for line in below}
    headings = [lines[0], *(line for line in lines if not _NUMERAL.search(line))] if below else []
    return bool(below) and not any({len(heading.split())} == lengths for heading in headings)


def _simplify(line: str) -> str:
    """A line less what slows or distracts the sniffer: prose, long words, digits, padding, other quotes."""
    line = _PROSE.sub("text", _DISTRACTIONS.sub("", line[: 16 * _SNIFFED_CHARACTERS]))
    return _LONG_WORD.sub("word", _DIGITS.sub("1", line))[:_SNIFFED_CHARACTERS].rstrip(" ")


def _candidates(lines: list[str], inner: set[str]) -> list[str]:
    """Commas and spaces are common inside cells, so each must be in more lines than any rarer mark."""
    candidates: list[str] = []
    most = 0
    for separator in "\t;|,":
        if separator not in inner and (count := sum(separator in line for line in lines)) > most:
            candidates, most = [*candidates, separator], count
    if " " in inner:
        return candidates
    starts = [" ".join(line.split(" ", 8)[:8]) for line in lines]
    if candidates == [","] and sum(bool(_SPACED_DECIMALS.search(start)) for start in starts) >= most:
        return [" "]
    spaced_numbers = sum(bool(_SPACED_NUMBER.search(line)) for line in lines)
    return [*candidates, " "] if 2 * spaced_numbers >= len(lines) >= 2 * most else candidates


def unalign(text: bytes) -> tuple[bytes, str]:
    """Space-aligned text, and its separator: a tab if the gaps are wide, so that cells may hold spaces."""
    lines = [line.encode() for line in _first_lines(text) if line.strip()]
    if any(_MARGINS.search(line) for line in lines):
        text = _MARGINS.sub(b"", text)
    lines = [line.strip() for line in lines[len(lines) // 4 :]]
    gaps = {len(_WIDE_GAP.findall(line)) for line in lines}
    if len(gaps) == 1 and gaps != {0} and not any(re.search(rb"\d [-\d]", line) for line in lines):
        return _WIDE_GAP.sub(b"\t", text), "\t"
    return text.replace(b"\t", b" "), " "


def records(text: bytes, separator: str, limits: Limits) -> Iterator[tuple[int, list[str]]]:
    """Each record's last line, from 1, and its cells."""
    last_line = 0

    def lines() -> Iterator[str]:
        for line in io.TextIOWrapper(io.BytesIO(text), "utf-8", newline=""):
            if len(line) > _HEAD_BYTES and line.count(separator) > _HEAD_BYTES:  # too many to make a list of
                limits.check_shape(0, line.count(separator))
            yield line
        if reader.line_num > last_line:
            raise csv.Error

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            last_line = reader.line_num
            yield last_line, cells
    except csv.Error:
        message = f"line {last_line + 1} has a cell that does not end; is a quote left open?"
        raise InputError(message) from None


def head_records(text: bytes, separator: str, limits: Limits) -> list[tuple[int, list[str]]]:
    """The first records: fewer of them, the wider they are."""
    head, cells_read, most = [], 0, HEAD_ROWS + _leading_comments(text)
    for line, cells in records(text, separator, limits):
        head.append((line, cells))
        cells_read += len(cells)
        if len(head) == most or (cells_read > _HEAD_CELLS and len(head) >= _FEWEST_HEAD_ROWS):
            break
    return head


def _leading_comments(text: bytes) -> int:
    """How many comments and blank lines start the file."""
    found = _COMMENTS.match(text, 0, _HEAD_BYTES)
    return found[0].count(b"\n") if found else 0


def _first_lines(text: bytes) -> list[str]:
    stream = io.TextIOWrapper(io.BytesIO(text[:_HEAD_BYTES]), "utf-8", "ignore")
    lines = [line.rstrip("\n") for line in islice(stream, HEAD_ROWS + _leading_comments(text))]
    return lines[:-1] if len(lines) > 1 and len(text) > _HEAD_BYTES else lines
