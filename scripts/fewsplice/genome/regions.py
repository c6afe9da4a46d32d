"""The bases of regions named as samtools names them: `chr1`, `chr1:1,001` or `chr1:1001-2000`."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fewsplice.dna import Codes
from fewsplice.errors import InputError
from fewsplice.genome.fasta import MAX_CONTIG_LENGTH, stream_contigs
from fewsplice.genome.fasta_index import IndexedFasta, UnusableIndex
from fewsplice.genome.intervals import merge
from fewsplice.genome.reading import FilePath, excerpt

_NUMBER = r"\d[\d,]{0,20}"
_RANGE = re.compile(rf"(?P<name>.+):(?P<first>{_NUMBER})?(?:-(?P<last>{_NUMBER})?)?")


@dataclass(frozen=True)
class Region:
    """`start` to `end` (0-based, half-open) of a contig of `length` bases.

    `codes` holds it with its flanks, as far as the contig reaches, and begins at `first`.
    """

    contig: str
    start: int
    end: int
    length: int
    first: int
    codes: Codes


@dataclass(frozen=True)
class _Reading:
    """One way to read a region's text. A contig's name may itself end in `:1-100`."""

    text: str
    contig: str
    start: int = 0
    end: int = MAX_CONTIG_LENGTH


# A contig's name and length, and a way to get its codes from a start to an end.
_Contig = tuple[str, int, Callable[[int, int], Codes]]


def fetch_regions(genome: FilePath, texts: Sequence[str], flank: int) -> list[Region]:
    """The regions in the genome's order, with overlaps merged. Uses an index if it is sound."""
    readings = [reading for text in texts for reading in _readings(text.strip())]
    names = {reading.contig for reading in readings}
    try:
        with IndexedFasta(genome) as indexed:
            return _cut(genome, indexed.contigs(names), readings, flank)
    except (UnusableIndex, _NoSuchContig):  # the index may be of an earlier genome
        return _cut(genome, _streamed(genome, names), readings, flank)


class _NoSuchContig(InputError):
    pass


def _readings(text: str) -> Iterator[_Reading]:
    yield _Reading(text, _unbraced(text))
    if found := _RANGE.fullmatch(text):
        first = int(found["first"].replace(",", "")) if found["first"] else 1
        last = int(found["last"].replace(",", "")) if found["last"] else MAX_CONTIG_LENGTH
        yield _Reading(text, _unbraced(found["name"]), max(first - 1, 0), last)


def _unbraced(name: str) -> str:
    return name[1:-1] if name.startswith("{") and name.endswith("}") else name


def _streamed(genome: FilePath, names: set[str]) -> Iterator[_Contig]:
    for name, _, pieces in stream_contigs(genome):
        if name in names:
            yield _in_memory(name, pieces)


def _in_memory(name: str, pieces: Iterable[bytes]) -> _Contig:
    codes = bytearray()
    for piece in pieces:
        codes += piece

    def fetch(start: int, end: int) -> Codes:
        return np.frombuffer(codes if end - start == len(codes) else codes[start:end], np.uint8)

    return name, len(codes), fetch


def _cut(
    genome: FilePath, contigs: Iterable[_Contig], readings: list[_Reading], flank: int
) -> list[Region]:
    regions: list[Region] = []
    understood: dict[str, _Reading] = {}
    for name, length, fetch in contigs:
        own = [reading for reading in readings if reading.contig == name]
        for reading in own:
            _check(reading, understood.setdefault(reading.text, reading), length)
        ranges = np.array([(reading.start, min(reading.end, length)) for reading in own])
        for start, end in merge(ranges).tolist():
            first = max(start - flank, 0)
            codes = fetch(first, min(end + flank, length))
            regions.append(Region(name, start, end, length, first, codes))
        del fetch  # and with it the contig, before the next is read
    for reading in reversed(readings):
        if reading.text not in understood:
            raise _NoSuchContig(
                f"region {excerpt(reading.text, 80)}: {genome} has no contig "
                f"{excerpt(reading.contig, 80)}; write NAME or NAME:FIRST-LAST, counting from 1"
            )
    return regions


def _check(reading: _Reading, earlier: _Reading, length: int) -> None:
    where = f"region {excerpt(reading.text, 80)}"
    if reading != earlier:
        short, whole = sorted([reading.contig, earlier.contig], key=len)
        raise InputError(
            f"{where}: is both a contig and a part of another; "
            f"write {{{whole}}} or {{{short}}}{whole.removeprefix(short)}"
        )
    if reading.end <= reading.start:
        raise InputError(f"{where}: ends before it starts")
    if reading.start >= max(length, 1):
        raise InputError(f"{where}: starts past the end of the contig ({length:,} bases)")
