"""Read FASTA records as base codes, and refuse what is not DNA."""

import io
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any, TextIO

from dnaio import FastaReader

from fewsplice.dna import Codes, encode
from fewsplice.errors import InputError
from fewsplice.genome.reading import (
    MAX_LINE_LENGTH,
    FilePath,
    excerpt,
    line_too_long,
    not_text,
    open_text,
    refuse_web_page,
)

MAX_CONTIG_LENGTH = 2**31 - 1

_CHUNK = 1 << 20
_DNA_LETTERS = b"ACGTNRYKMSWBDHVXacgtnrykmswbdhvx-."
_RNA_AS_DNA = bytes.maketrans(b"Uu", b"Tt")


def read_contigs(path: FilePath) -> Iterator[tuple[str, Codes]]:
    """Yield each contig's name (the header's first word) and base codes, in the file's order."""
    seen: set[str] = set()
    for header, sequence in read_records(path):
        if not header:
            raise InputError(f"{path}: record {len(seen) + 1} has no name after its '>'")
        name = header.split(maxsplit=1)[0]
        if name in seen:
            raise InputError(f"{path}: the contig name {excerpt(name)} occurs twice")
        seen.add(name)
        yield name, encode_dna(sequence, f"{path}, contig {excerpt(name)}")


def read_records(path: FilePath) -> Iterator[tuple[str, str]]:
    """Yield each header and sequence of a FASTA file, or of a GFF3 file's ##FASTA tail."""
    try:
        for record in FastaReader(io.BufferedReader(_ChunkStream(_chunks(path)), _CHUNK)):
            yield record.name.encode().decode("unicode_escape").strip(), record.sequence
    except MemoryError:
        raise InputError(f"{path}: has a record too long for the memory at hand") from None


def encode_dna(sequence: str, where: str) -> Codes:
    """Base codes of `sequence`; `where` opens the message if it is not DNA."""
    letters = sequence.encode().translate(_RNA_AS_DNA, b" \t")
    if foreign := letters.translate(None, _DNA_LETTERS):
        if sequence.count("\t") >= 7:
            raise InputError(f"{where}: annotation rows follow it; give the FASTA records alone")
        cause = "; is it a protein sequence?" if foreign[:1].isalpha() else ""
        raise InputError(f"{where}: {chr(foreign[0])!r} is not a DNA letter{cause}")
    return encode(letters)


def _skip_to_first_header(path: FilePath, text: TextIO) -> tuple[int, str]:
    """The first header's line number and text."""
    in_gff = False
    for number, line in enumerate(iter(partial(text.readline, MAX_LINE_LENGTH + 1), ""), 1):
        if line.startswith(">"):
            return number, line
        if "\0" in line:
            raise not_text(path)
        if len(line) > MAX_LINE_LENGTH:
            raise line_too_long(path, number)
        in_gff = in_gff or line.count("\t") >= 5
        if not (in_gff or line.isspace() or line.startswith(("#", ";", "track", "browser"))):
            refuse_web_page(path, line)
            raise InputError(f"{path}: is not FASTA; line {number} reads {excerpt(line.strip())}")
    if in_gff:
        raise InputError(f"{path}: is an annotation, not FASTA; are the two files swapped?")
    raise InputError(f"{path}: holds no FASTA record")


def _chunks(path: FilePath) -> Iterator[bytes]:
    with open_text(path) as text:
        yield from _checked_chunks(path, text)


def _checked_chunks(path: FilePath, text: TextIO) -> Iterator[bytes]:
    """The records' text, within the limits, and escaped to the ASCII that dnaio needs."""
    number, first_header = _skip_to_first_header(path, text)
    line_length = record_length = 0
    in_header = False
    for chunk in chain([first_header], iter(partial(text.read, _CHUNK), "")):
        if "\0" in chunk:
            raise not_text(path)
        if line_length == 0:
            in_header = chunk.startswith(">")
        if in_header and line_length + len(chunk.partition("\n")[0]) > MAX_LINE_LENGTH:
            raise line_too_long(path, number)
        line_ends = chunk.count("\n")
        last_line = chunk.rpartition("\n")[2]
        if line_ends:
            number += line_ends
            line_length, in_header = 0, last_line.startswith(">")
        line_length += len(last_line)
        record_length = 0 if ">" in chunk else record_length + len(chunk) - line_ends
        if record_length > MAX_CONTIG_LENGTH:
            raise InputError(f"{path}: a contig is over the limit of {MAX_CONTIG_LENGTH:,} bases")
        yield _unwrapped(chunk).replace("\\", "\\\\").encode("ascii", "backslashreplace")


def _unwrapped(chunk: str) -> str:
    """Whole lines of bare sequence as one line, since dnaio takes a Python step for each."""
    start, end = chunk.find("\n") + 1, chunk.rfind("\n")
    if start > end or ">" in chunk or "#" in chunk:
        return chunk
    return chunk[:start] + chunk[start:end].replace("\n", "") + chunk[end:]


class _ChunkStream(io.RawIOBase):
    """A readable stream over an iterator of chunks."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size
