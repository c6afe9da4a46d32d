"""Read FASTA as base codes, and refuse what is not DNA.

The text is read in pieces and never held whole, so a contig costs one byte a base.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import TextIO

import numpy as np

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

_CHUNK = 1 << 18
_HEADER = re.compile(r">(.*)")
_COMMENT = re.compile(r"^[ \t]*[#;].*", re.MULTILINE)
_SPACES = b" \t\n"
_DNA_LETTERS = b"ACGTUNRYKMSWBDHVXacgtunrykmswbdhvx-."
_FOREIGN = 255
_CODE_OF_BYTE = bytes(
    encode(bytes([byte]).upper().replace(b"U", b"T"))[0] if byte in _DNA_LETTERS else _FOREIGN
    for byte in range(256)
)


def read_contigs(path: FilePath) -> Iterator[tuple[str, Codes]]:
    """Yield each contig's name (the header's first word) and base codes, in the file's order."""
    for name, _, pieces in stream_contigs(path):
        codes = bytearray()
        for piece in pieces:
            codes += piece
        yield name, np.frombuffer(codes, np.uint8)


def stream_contigs(path: FilePath) -> Iterator[tuple[str, str, Iterator[bytes]]]:
    """Yield each contig's name, its whole header, and its codes in pieces, which may be skipped."""
    seen: set[str] = set()
    for header, texts in _stream_records(path):
        if not header:
            raise InputError(f"{path}: record {len(seen) + 1} has no name after its '>'")
        name = header.split(maxsplit=1)[0]
        if name in seen:
            raise InputError(f"{path}: the contig name {excerpt(name)} occurs twice")
        seen.add(name)
        yield name, header, _encode_contig(texts, f"{path}, contig {excerpt(name)}")


def read_records(path: FilePath) -> Iterator[tuple[str, str]]:
    """Yield each header and the text under it, line ends included."""
    for header, texts in _stream_records(path):
        yield header, "".join(texts)


def encode_dna(sequence: str, where: str) -> bytes:
    """Base codes of `sequence`; `where` opens the message if it is not DNA."""
    codes = sequence.encode().translate(_CODE_OF_BYTE, _SPACES)
    if _FOREIGN in codes:
        if sequence.count("\t") >= 7:
            raise InputError(f"{where}: annotation rows follow it; give the FASTA records alone")
        letter = sequence.lstrip((_DNA_LETTERS + _SPACES).decode())[0]
        cause = "; is it a protein sequence?" if letter.isascii() and letter.isalpha() else ""
        raise InputError(f"{where}: {letter!r} is not a DNA letter{cause}")
    return codes


def _encode_contig(texts: Iterator[str], where: str) -> Iterator[bytes]:
    length = 0
    for text in texts:
        codes = encode_dna(text, where)
        length += len(codes)
        if length > MAX_CONTIG_LENGTH:
            raise InputError(f"{where}: is over the limit of {MAX_CONTIG_LENGTH:,} bases")
        yield codes


def _stream_records(path: FilePath) -> Iterator[tuple[str, Iterator[str]]]:
    """Each header and its text in pieces, from a FASTA file or a GFF3 file's ##FASTA tail."""
    for (_, header), pieces in groupby(_pieces(path), itemgetter(0)):
        yield header, map(itemgetter(1), pieces)


def _pieces(path: FilePath) -> Iterator[tuple[tuple[int, str], str]]:
    """Pieces of sequence text, each with its record's number and header."""
    number, header = 0, ""
    with open_text(path) as text:
        chunk = _first_header(path, text)
        while chunk:
            if "\0" in chunk:
                raise not_text(path)
            if "#" in chunk or ";" in chunk:
                chunk = _COMMENT.sub("", chunk)
            continued, *records = _HEADER.split(chunk) if ">" in chunk else [chunk]
            if continued:
                yield (number, header), continued
            for line, sequence in zip(records[::2], records[1::2], strict=True):
                number, header = number + 1, line.strip()
                if len(line) >= MAX_LINE_LENGTH:
                    raise line_too_long(f"{path}, header {number}")
                yield (number, header), sequence
            # A line of bases may be cut in two, but not a header or a comment.
            chunk = text.read(_CHUNK)
            last_line = chunk.rpartition("\n")[2]
            if any(mark in last_line for mark in ">#;"):
                chunk += text.readline(MAX_LINE_LENGTH)


def _first_header(path: FilePath, text: TextIO) -> str:
    in_gff = False
    for number, line in enumerate(iter(partial(text.readline, MAX_LINE_LENGTH + 1), ""), 1):
        if line.lstrip(" ").startswith(">"):
            return line.lstrip(" ")
        if "\0" in line:
            raise not_text(path)
        if len(line) > MAX_LINE_LENGTH:
            raise line_too_long(f"{path}, line {number}")
        in_gff = in_gff or line.count("\t") >= 5
        if not (in_gff or line.isspace() or line.startswith(("#", ";", "track", "browser"))):
            refuse_web_page(path, line)
            raise InputError(f"{path}: is not FASTA; line {number} reads {excerpt(line.strip())}")
    if in_gff:
        raise InputError(f"{path}: is an annotation, not FASTA; are the two files swapped?")
    raise InputError(f"{path}: holds no FASTA record")
