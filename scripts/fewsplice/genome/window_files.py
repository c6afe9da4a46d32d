"""The records of a file of labelled windows: FASTA, a delimited table, or MATLAB."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from fewsplice.errors import InputError
from fewsplice.genome.fasta import read_records
from fewsplice.genome.reading import (
    FilePath,
    excerpt,
    numbered_lines,
    open_text,
    refuse_web_page,
)

# Where the record is, for messages; its sequence; its label as 1, 0 or -1.
Record = tuple[str, str, int]

_HEADER_LABEL = re.compile(r"\blabel\s*=\s*([^\s,;|]*)", re.IGNORECASE)
_LABEL = re.compile(r"([+-]?[01])(?:[.,]0+)?(?:e[+-]?0+)?")
_LABEL_COLUMNS = ("label", "labels", "class", "y", "target")
_SEQUENCE_COLUMNS = ("sequence", "sequences", "seq", "window")
_SEQUENCE = re.compile(r"[ACGTUNacgtun]{20}")
# A spreadsheet's #N/A or #REF! is a cell.
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?])")


def read_window_records(path: FilePath) -> Iterator[Record]:
    """The file's content tells its format."""
    with open_text(path) as text:
        start = text.read(4096)
    if start.startswith("MATLAB"):
        return _matlab_records(path)
    refuse_web_page(path, start)
    if re.match(r"(?:[ \t]*(?:[#;].*)?\n)*>", start):
        return _fasta_records(path)
    return _table_records(path)


def _parse_label(text: str) -> int | None:
    text = text.strip().lower().replace("−", "-")
    found = _LABEL.fullmatch(text)
    return int(found[1]) if found else {"true": 1, "false": 0}.get(text)


def _label(text: str, where: str) -> int:
    if (label := _parse_label(text)) is None:
        raise InputError(f"{where}: the label {excerpt(text)} is not 1 (true), or 0 or -1 (decoy)")
    return label


def _fasta_records(path: FilePath) -> Iterator[Record]:
    for number, (header, sequence) in enumerate(read_records(path), 1):
        where = f"{path}, record {number}"
        if not (found := _HEADER_LABEL.search(header)):
            raise InputError(f"{where}: the header {excerpt(header)} lacks label=1 or label=-1")
        yield where, sequence, _label(found[1], where)


def _table_records(path: FilePath) -> Iterator[Record]:
    lines = numbered_lines(path)
    heading: list[str] = []
    for first_number, first in lines:  # noqa: B007
        if not _COMMENT.match(first) and _SEQUENCE.search(first):
            break
        heading = [*heading[-9:], first.lstrip("# ")]
    else:
        raise InputError(f"{path}: holds no labelled windows as FASTA, TSV, CSV or MATLAB")
    # The delimiter is what stands next to the sequence; other cells may hold anything.
    beside = re.findall(r'([\t;,|])[ "]*[A-Za-z]{20}|[A-Za-z]{20}[ "]*([\t;,|])', first)
    delimiter = "".join(beside[0]) if beside else " "

    def cells(line: str) -> list[str]:
        line = line.strip() if delimiter == " " else line
        try:
            row = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
        except csv.Error as error:
            raise InputError(f"{path}: is not a table of windows ({error})") from None
        return [cell.strip() for cell in row]

    header = next((row for row in map(cells, reversed(heading)) if any(row)), [])
    rows = [
        (f"{path}, line {number}", row)
        for number, line in chain([(first_number, first)], lines)
        if not _COMMENT.match(line) and any(row := cells(line)) and row != header
    ]
    if _has_row_names(header, rows[0][1]):
        header = ["", *header]
    sequence_column = _sequence_column(path, header, rows[0][1])
    label_column = _label_column(path, header, [row for _, row in rows])
    label, sequence = ("".join(header[at : at + 1]) for at in (label_column, sequence_column))
    if _parse_label(label) is not None and not sequence.isdecimal():
        raise InputError(f"{path}: the first labelled row has {excerpt(sequence)} as its sequence")
    for where, row in rows:
        if len(row) <= max(sequence_column, label_column):
            raise InputError(f"{where}: lacks a sequence or a label")
        yield where, row[sequence_column], _label(row[label_column], where)


def _has_row_names(header: list[str], row: list[str]) -> bool:
    """R writes them with no header cell above; a last column may lack its name too."""
    if len(header) != len(row) - 1 or "" in row:
        return False
    return not _SEQUENCE.search(row[_named_column(header, _SEQUENCE_COLUMNS) or 0])


def _named_column(header: list[str], names: tuple[str, ...]) -> int | None:
    header = [name.lower() for name in header]
    return next((header.index(name) for name in names if header.count(name) == 1), None)


def _sequence_column(path: FilePath, header: list[str], row: list[str]) -> int:
    lengths = [len(cell) if _SEQUENCE.search(cell) else 0 for cell in row]
    named = _named_column(header[: len(row)], _SEQUENCE_COLUMNS)
    if named is not None and lengths[named]:
        return named
    if (ties := lengths.count(max(lengths))) > 1:
        raise InputError(
            f"{path}: {ties} columns hold sequences; "
            "give the table a header row that names the right one `sequence`"
        )
    return lengths.index(max(lengths))


def _label_column(path: FilePath, header: list[str], rows: list[list[str]]) -> int:
    if (named := _named_column(header, _LABEL_COLUMNS)) is not None:
        return named
    coded, worded = [], []
    for column in set(range(len(rows[0]))) - {_named_column(header, ("strand",))}:
        values = Counter("".join(row[column : column + 1]) for row in rows)
        if 2 * sum(n for value, n in values.items() if _parse_label(value) is not None) > len(rows):
            coded.append(column)
        elif len(values) == 2 < len(rows) and all(value[:1].isalpha() for value in values):
            worded.append(" and ".join(map(excerpt, values)))
    # Beside classes in words, a column of 1 and 0 may be a strand or a fold.
    if len(coded) != 1 or worded:
        rival = f", and one holds {worded[0]}" if worded else ""
        raise InputError(
            f"{path}: {len(coded)} columns hold labels (1/0 or +1/-1){rival}; "
            "give the table a header row that names the right one `label`"
        )
    return coded[0]


def _matlab_records(path: FilePath) -> Iterator[Record]:
    from scipy.io import loadmat  # slow to import, and no other format needs it

    try:
        with Path(path).open("rb") as file:
            content = loadmat(file, variable_names=["XT", "LT"], chars_as_strings=False)
    except NotImplementedError:
        raise InputError(f"{path}: is a MATLAB 7.3 file; save it again with `save -v7`") from None
    except Exception as error:  # scipy raises a dozen types for a damaged file
        raise InputError(f"{path}: is a damaged or compressed MATLAB file ({error})") from None
    if not {"XT", "LT"} <= content.keys():
        raise InputError(f"{path}: needs the variables XT (sequences) and LT (labels)")
    sequences, labels = content["XT"], np.ravel(content["LT"])
    if sequences.dtype == object:
        sequences = sequences.ravel()
    elif sequences.shape[-1] == len(labels):
        sequences = sequences.T
    if len(sequences) != len(labels):
        raise InputError(f"{path}: XT of shape {sequences.shape} does not fit {len(labels)} labels")
    for number, (letters, label) in enumerate(zip(sequences, labels, strict=True), 1):
        where = f"{path}, sequence {number}"
        letters = np.ravel(letters)
        if letters.dtype.kind not in "Uuif":
            raise InputError(f"{where}: XT holds neither letters nor their character codes")
        points = letters.view(np.uint32) if letters.dtype.kind == "U" else letters
        yield where, points.astype(np.uint8).tobytes().decode("latin-1"), _label(str(label), where)
