"""The features of GFF3, GTF and their older relatives."""

import logging
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache
from urllib.parse import unquote

from fewsplice.errors import InputError
from fewsplice.genome.features import (
    CDS,
    EXON,
    INTRON,
    NO_LABEL,
    STRAND_OF_SIGN,
    TRANSCRIPT,
    UTR,
    Feature,
    Label,
)
from fewsplice.genome.reading import excerpt
from fewsplice.genome.rows import Rows, contig_of

log = logging.getLogger(__name__)

_GENE = -1
# Matched against column 3's letters and digits. SNAP calls only a gene's inner exons "Exon".
_TYPES = {
    EXON: "exon|so0000147|einit|eterm|esngl",
    CDS: "cds|so0000316|codingexon",
    UTR: "(five|three|5|3)?(prime)?utr[53]?|stopcodon",
    INTRON: "intron",
    TRANSCRIPT: ".*(rna|transcript)",
    _GENE: "gene",
}
# What each attribute names. TCS_ID is MetaEuk's, transcriptId JGI's; the capitals are GFF2's.
_ID, _PARENT, _TRANSCRIPT_ID, _GENE_ID, _NAME = range(5)
_ROLES = {
    **dict.fromkeys(["Parent", "parent"], _PARENT),
    **dict.fromkeys(["ID", "TCS_ID", "CDS"], _ID),
    **dict.fromkeys(["transcript_id", "Transcript", "mRNA", "transcriptId"], _TRANSCRIPT_ID),
    **dict.fromkeys(["gene_id", "locus_tag"], _GENE_ID),
    "name": _NAME,
}
# In GTF, a Parent is a converter's leftover, and may name just one of an exon's transcripts.
_ATTRIBUTE = re.compile(
    rf'; *({"|".join(_ROLES)})(?<!arent(?= "))[ =]+("[^"]*"(?:,"[^"]*")*|[^;]*)'
)
_BARE_NAME = re.compile(r"\s*([^\s;=.][^\s;=]*);?\s*")
_TRANS_SPLICED = re.compile(r"(?:^|;)\s*exception[ =][^;]*trans-splicing")


class GffReader:
    """Iterates over the gene models' rows of the chosen `sources`, and notes what it passes."""

    def __init__(self, rows: Rows, sources: Collection[str] | None) -> None:
        self.rows = rows
        self.sources = sources
        self.rows_by_source: dict[str, int] = defaultdict(int)
        self.ignored_types: Counter[str] = Counter()
        self.circular_contigs: set[str] = set()
        self.trans_spliced: set[str] = set()
        self._hints: list[tuple[int, str]] = []
        # The latest gene or transcript row: its contig, start, end and label.
        self._heading = ("", 0, 0, NO_LABEL)
        # The latest exon's ID and labels.
        self._exon: tuple[str, list[Label]] = ("", [])

    def __iter__(self) -> Iterator[Feature]:
        integer = self.rows.integer
        for number, cells in self.rows:
            if len(cells) < 8:
                raise self.rows.cut_short(cells, 8, number)
            attributes = cells[8] if len(cells) > 8 else ""
            part = _part_of(cells[2])
            if part is None:
                self._pass_over(cells, attributes, number)
                continue
            if part == INTRON:
                self._hints.append((number, "\t".join(cells[:7])))
                continue
            source = cells[1].strip()
            if part in (EXON, CDS):
                self.rows_by_source[source] += 1
            if self.sources and source not in self.sources:
                continue
            contig, strand = contig_of(cells), STRAND_OF_SIGN.get(cells[6].strip(), 0)
            start, end = integer(cells[3], number) - 1, integer(cells[4], number)
            labels, product = self._labels(attributes, part, (contig, start, end), number)
            if part == _GENE:
                continue
            if "trans-splicing" in attributes and _TRANS_SPLICED.search(attributes):
                self.trans_spliced.update(label[0] or label[2] for label in labels)
            for label in labels or [NO_LABEL]:
                yield contig, strand, label, part, start, end, number, product

    def hints(self) -> Iterator[Feature]:
        """The `intron` rows passed, of the chosen sources if any is of those."""
        rows = [(number, text.split("\t")) for number, text in self._hints]
        chosen = [row for row in rows if row[1][1].strip() in (self.sources or ())]
        if not chosen and self.sources and self.rows_by_source:
            return
        for number, cells in chosen or rows:
            first, last = (self.rows.integer(cell, number) for cell in cells[3:5])
            strand = STRAND_OF_SIGN.get(cells[6].strip(), 0)
            yield contig_of(cells), strand, NO_LABEL, INTRON, first - 1, last, number, 0

    def report_sources(self) -> None:
        """`sources` lists those that may be used, so any one of them is enough."""
        found = self.rows_by_source
        used = [name for name in found if not self.sources or name in self.sources]

        def listed(names: Collection[str]) -> str:
            commonest = sorted(names, key=found.__getitem__, reverse=True)[:8]
            return ", ".join(f"{excerpt(name)} ({found[name]:,} rows)" for name in commonest)

        if found and not used:
            asked = " or ".join(map(excerpt, self.sources or ()))
            raise InputError(
                f"{self.rows.path}: no exon or CDS row has the source {asked}; "
                f"it has {listed(found)}"
            )
        if len(found) > 1:
            others = listed([name for name in found if name not in used])
            left_out = f", and not of {others}" if others else ""
            log.info("%s: using the gene models of %s%s", self.rows.path, listed(used), left_out)

    def _pass_over(self, cells: list[str], attributes: str, number: int) -> None:
        if cells[2].isdecimal():
            raise InputError(
                f"{self.rows.path}, line {number}: is not a GFF3 or GTF row, as the others are; "
                "give files of different formats one by one, not joined"
            )
        self.ignored_types[cells[2][:40]] += 1
        if "Is_circular=true" in attributes:
            self.circular_contigs.add(contig_of(cells))

    def _labels(
        self, attributes: str, part: int, place: tuple[str, int, int], number: int
    ) -> tuple[list[Label], int]:
        """A label for each transcript that the row belongs to, and its product's checksum."""
        own, parents, transcript, gene, name = _names_in(attributes)
        # `name` may be the exon's own, so it tells no transcripts apart.
        loose_gene = gene or name
        labels: list[Label]
        if part in (TRANSCRIPT, _GENE):
            label = (own or transcript or f"line {number}", "" if own else gene, loose_gene)
            self._heading = (*place, label)
            return [label], 0
        if parents and parents == self._exon[0] and part != EXON:
            labels = self._exon[1]
        elif parents:
            labels = _parent_labels(parents, transcript, loose_gene)
        elif transcript or loose_gene:
            labels = [(transcript, gene if transcript else "", loose_gene)]
        elif self._under_heading(*place):
            labels = [self._heading[3]]
        else:
            labels = [(own, "", "")] if own else []
        if part == EXON:
            self._exon = own, labels
        shares_id = own and (part == CDS or not (parents or transcript))
        return labels, zlib.crc32(own.encode()) if shares_id else 0

    def _under_heading(self, contig: str, start: int, end: int) -> bool:
        heading_contig, first, last, _ = self._heading
        return contig == heading_contig and first <= start and end <= last


@lru_cache
def _part_of(row_type: str) -> int | None:
    name = re.sub(r"[\W_]", "", row_type.lower())
    return next((part for part, names in _TYPES.items() if re.fullmatch(names, name)), None)


# A transcript's rows mostly come together, and repeat its names.
@lru_cache
def _names_in(attributes: str) -> list[str]:
    """The first value in each role, or "". A bare word, as in GFF1, is a transcript's name."""
    names = [""] * 5
    for key, value in _ATTRIBUTE.findall(";" + attributes):
        role = _ROLES[key]
        names[role] = names[role] or value.strip(' "')
    if "%" in names[_ID]:
        names[_ID] = unquote(names[_ID])
    if not any(names) and (bare := _BARE_NAME.fullmatch(attributes)):
        names[_TRANSCRIPT_ID] = bare[1]
    return names


@lru_cache
def _parent_labels(parents: str, transcript: str, gene: str) -> list[Label]:
    """A row of several parents has the transcript_id of one at most."""
    names = [unquote(parent.strip(' "')) for parent in parents.split(",")]
    return [(name, transcript if len(names) == 1 else "", gene) for name in names]
