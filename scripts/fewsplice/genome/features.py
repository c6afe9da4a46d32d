"""The rows of GFF3, GTF, BED and STAR junction files, in one form and one coordinate system."""

import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from urllib.parse import unquote

from fewsplice.errors import InputError
from fewsplice.genome.reading import FilePath, excerpt, numbered_lines, refuse_web_page

EXON, CDS, UTR, INTRON, TRANSCRIPT = range(5)
MAX_COORDINATE = 2**40

# contig, strand (+1, -1, or 0 if unusable), transcript, part (EXON and so on), 0-based start, end,
# line number, a checksum of a CDS row's ID (else 0)
Feature = tuple[str, int, str | int, int, int, int, int, int]
Row = tuple[int, list[str]]

_STRANDS = {"+": 1, "-": -1}
_STAR_STRANDS = {"1": 1, "2": -1}
# Matched against column 3's letters and digits. SNAP calls only a gene's inner exons "Exon".
_GFF_TYPES = {
    EXON: "exon|so0000147|einit|eterm|esngl",
    CDS: "cds|so0000316|codingexon",
    UTR: "(five|three|5|3)?(prime)?utr[53]?|stopcodon",
    TRANSCRIPT: "mrna|transcript",
}
# R writes round coordinates as 1e+05. A spreadsheet's 1.23E+07 is rounded, so it is refused.
_NUMBER = re.compile(r"\s*(?:\d{1,20}|\d(?:\.\d{1,12})?e\+\d\d)\s*")
_JUNCTION_NAME = re.compile(r"junc(tion)?[_-]?\d+", re.IGNORECASE)
_JUNCTION_TRACK = re.compile(r'(?:name|graphType)=(?:"[^"]*|\S*)junction', re.IGNORECASE)
_BLOCK_LIST = re.compile(r'[\d, "]+')
_TRANS_SPLICED = re.compile(r"(?:^|;)\s*exception[ =][^;]*trans-splicing")
_PARENT = re.compile(r"(?:^|;)\s*[Pp]arent=([^;]+)")
_ID = re.compile(r"(?:^|;)\s*ID=([^;]+)")
# Without a Parent, in order of preference: GTF and its GFF2 relatives; a GFF3 CDS in several
# rows under one ID; GTF with genes only; a bare name.
_TRANSCRIPT_NAMES = [
    re.compile(rf'(?:^|;)\s*(?:{keys})(?:\s+|=)(?:"([^"]+)"|([^;"\s][^;"]*))')
    for keys in ("transcript_id", "Transcript|mRNA|transcriptId", "ID|CDS", "gene_id|name")
] + [re.compile(r"^\s*([^\s;=.][^\s;=]*);?\s*$")]


@dataclass
class FeatureReader:
    """Iterates over a file's exons, CDS pieces and junctions; its content tells the format."""

    path: FilePath
    sources: Collection[str] | None = None
    rows_by_source: Counter[str] = field(default_factory=Counter)
    ignored_types: Counter[str] = field(default_factory=Counter)
    circular_contigs: set[str] = field(default_factory=set)
    trans_spliced: set[str] = field(default_factory=set)
    rows_without_transcript: int = 0
    junction_track: bool = False

    def __iter__(self) -> Iterator[Feature]:
        rows = self._rows()
        if (first := next(rows, None)) is None:
            return
        if len(first[1]) >= 6 and not any(map(_NUMBER.fullmatch, first[1])):
            first = next(rows, first)  # that row held the columns' names
        number, fields = first
        numeric = [bool(_NUMBER.fullmatch(value)) for value in fields]
        if len(fields) >= 9 and all(numeric[1:9]):
            parse = self._star
        elif len(fields) >= 8 and all(numeric[3:5]) and not (numeric[2] or numeric[6]):
            parse = self._gff
        elif len(fields) >= 6 and all(numeric[1:3]):
            parse = self._bed
        else:
            refuse_web_page(self.path, fields[0])
            raise InputError(
                f"{self.path}: is not GFF3, GTF, stranded BED or STAR SJ.out.tab, with tabs "
                f"between the columns; line {number} reads {excerpt(' '.join(fields), 60)}"
            )
        if self.sources and parse != self._gff:
            raise InputError(f"{self.path}: has no source column; leave out `sources`")
        yield from parse(chain([first], rows))

    def _rows(self) -> Iterator[Row]:
        started = False
        for number, line in numbered_lines(self.path, skip_fasta=True):
            if line.startswith(">"):
                if started:
                    continue
                raise InputError(
                    f"{self.path}: is FASTA, not an annotation; are the two files swapped?"
                )
            if line.startswith(("#", "track ", "browser ")):
                if line.startswith("track"):
                    self.junction_track = bool(_JUNCTION_TRACK.search(line))
                continue
            fields = line.split("\t")
            if len(fields) < 6:
                if line.lstrip().startswith("#") or fields[0] in ("track", "browser"):
                    continue
                fields = line.split()
                if len(fields) > 9 and not fields[2].isdecimal():
                    fields = line.split(maxsplit=8)
            if line.startswith('"') or '\t"' in line or line.endswith('"'):
                fields = [_unquoted(cell) for cell in fields]
            started = True
            yield number, fields

    def _gff(self, rows: Iterable[Row]) -> Iterator[Feature]:
        for number, fields in rows:
            self._need_columns(fields, 8, number)
            attributes = fields[8] if len(fields) > 8 else ""
            part = _part_of(fields[2])
            if part is None:
                if fields[2].isdecimal():
                    raise InputError(
                        f"{self.path}, line {number}: is not a GFF3 or GTF row, as those before "
                        "it are; convert joined files to one format"
                    )
                self.ignored_types[fields[2][:40]] += 1
                if "Is_circular=true" in attributes:
                    self.circular_contigs.add(_contig(fields))
                continue
            source = fields[1].strip()
            self.rows_by_source[source] += part in (EXON, CDS)
            if self.sources and source not in self.sources:
                continue
            transcripts = _transcripts_of(attributes, part)
            # Their pieces lie anywhere and in any order, so the gaps are not introns.
            if "trans-splicing" in attributes and _TRANS_SPLICED.search(attributes):
                self.trans_spliced.update(transcripts)
                continue
            start, end = self._interval(fields[3], fields[4], 1, number)
            strand = _STRANDS.get(fields[6].strip(), 0)
            self.rows_without_transcript += not transcripts and part in (EXON, CDS)
            own_id = _ID.search(attributes) if part == CDS else None
            cds = zlib.crc32(own_id[1].encode()) if own_id else 0
            for transcript in transcripts:
                yield _contig(fields), strand, transcript, part, start, end, number, cds

    def _star(self, rows: Iterable[Row]) -> Iterator[Feature]:
        for number, fields in rows:
            self._need_columns(fields, 9, number)
            start, end = self._interval(fields[1], fields[2], 1, number)
            strand = _STAR_STRANDS.get(fields[3].strip(), 0)
            yield _contig(fields), strand, number, INTRON, start, end, number, 0

    def _bed(self, rows: Iterable[Row]) -> Iterator[Feature]:
        """With blocks, a row is a transcript or an anchored junction; without, a bare intron."""
        has_blocks = False
        for number, fields in rows:
            if not has_blocks:
                has_blocks = len(fields) >= 12 and all(map(_BLOCK_LIST.fullmatch, fields[9:12]))
            self._need_columns(fields, 12 if has_blocks else 6, number)
            contig, strand = _contig(fields), _STRANDS.get(fields[5].strip(), 0)
            start, end = self._interval(fields[1], fields[2], 0, number)
            if not has_blocks:
                yield contig, strand, number, INTRON, start, end, number, 0
                continue
            blocks = self._blocks(fields, start, end, number)
            if len(blocks) == 2 and self._is_junction(fields, blocks[0][1], blocks[1][0]):
                yield contig, strand, number, INTRON, blocks[0][1], blocks[1][0], number, 0
                continue
            for block_start, block_end in blocks:
                yield contig, strand, number, EXON, block_start, block_end, number, 0

    def _is_junction(self, fields: list[str], gap_start: int, gap_end: int) -> bool:
        """Portcullis draws the intron thick, which no transcript's CDS can be."""
        thick_gap = fields[6:8] == [str(gap_start), str(gap_end)]
        return self.junction_track or thick_gap or bool(_JUNCTION_NAME.fullmatch(fields[3]))

    def _blocks(
        self, fields: list[str], start: int, end: int, number: int
    ) -> list[tuple[int, int]]:
        [count], sizes, offsets = (
            [self._integer(value, number) for value in values]
            for values in ([fields[9]], *(text.strip(' ,"').split(",") for text in fields[10:12]))
        )
        blocks = [(start + at, start + at + size) for at, size in zip(offsets, sizes, strict=False)]
        if not count == len(sizes) == len(offsets) or max(stop for _, stop in blocks) > end:
            raise InputError(
                f"{self.path}, line {number}: the blocks do not fit the row's block count and end"
            )
        return sorted(blocks)

    def _interval(self, first: str, last: str, origin: int, number: int) -> tuple[int, int]:
        start, end = self._integer(first, number) - origin, self._integer(last, number)
        if not 0 <= start <= end:
            raise InputError(
                f"{self.path}, line {number}: {start + origin} to {end} is not a range; "
                f"the start counts from {origin} and must not pass the end"
            )
        return start, end

    def _integer(self, text: str, number: int) -> int:
        if len(text) < 12 and text.isdecimal():
            return int(text)
        if not _NUMBER.fullmatch(text) or (value := int(float(text))) > MAX_COORDINATE:
            raise InputError(f"{self.path}, line {number}: {excerpt(text)} is not a coordinate")
        return value

    def _need_columns(self, fields: list[str], needed: int, number: int) -> None:
        if len(fields) < needed:
            raise InputError(
                f"{self.path}, line {number}: has {len(fields)} columns where {needed} are needed; "
                "is the file cut short?"
            )


@lru_cache
def _part_of(row_type: str) -> int | None:
    name = re.sub(r"[\W_]", "", row_type.lower())
    return next((part for part, names in _GFF_TYPES.items() if re.fullmatch(names, name)), None)


def _contig(fields: list[str]) -> str:
    """A name is one word, as in FASTA. GeneMark copies the whole header."""
    return fields[0].strip().partition(" ")[0]


def _unquoted(cell: str) -> str:
    """R and spreadsheets save text in quotes."""
    return cell[1:-1].replace('""', '"') if cell[:1] == cell[-1:] == '"' else cell


def _transcripts_of(attributes: str, part: int) -> list[str]:
    if found := (_ID if part == TRANSCRIPT else _PARENT).search(attributes):
        return [unquote(name.strip(' "')) for name in found[1].split(",")]
    for pattern in _TRANSCRIPT_NAMES:
        if found := pattern.search(attributes):
            name = found[found.lastindex or 1].strip()
            # NCBI's GTF gives this placeholder to different genes.
            if not name.startswith("unknown_transcript"):
                return [name]
    return []
