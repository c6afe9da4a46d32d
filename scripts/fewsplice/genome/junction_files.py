"""The features of the formats in which each row stands alone: BED, STAR's and HISAT2's."""

import re
from collections.abc import Iterator

from fewsplice.genome.features import CDS, EXON, INTRON, NO_LABEL, STRAND_OF_SIGN, Feature
from fewsplice.genome.rows import Rows, contig_of

_STAR_STRANDS = {"1": 1, "2": -1}
_JUNCTION_NAME = re.compile(r"junc(tion)?[_-]?\d+", re.IGNORECASE)
# gffread may append attributes to the last list.
_BLOCK_LIST = re.compile(r'[ "]*\d[\d,. "]*(?:;.*)?')


def star_features(rows: Rows) -> Iterator[Feature]:
    """SJ.out.tab gives an intron's first and last base, from 1."""
    return _junctions(rows, 9, -1, _STAR_STRANDS)


def hisat2_features(rows: Rows) -> Iterator[Feature]:
    """A splice-site list gives the base on either side of an intron, from 0."""
    return _junctions(rows, 4, 1, STRAND_OF_SIGN)


def _junctions(rows: Rows, columns: int, shift: int, strands: dict[str, int]) -> Iterator[Feature]:
    for number, cells in rows:
        if len(cells) < columns:
            raise rows.cut_short(cells, columns, number)
        start, end = rows.integer(cells[1], number) + shift, rows.integer(cells[2], number)
        strand = strands.get(cells[3].strip(), 0)
        yield contig_of(cells), strand, NO_LABEL, INTRON, start, end, number, 0


def bed_features(rows: Rows) -> Iterator[Feature]:
    """With blocks, a row is a transcript or an anchored junction; without, a bare intron."""
    columns = 3
    for number, cells in rows:
        if len(cells) < columns:
            raise rows.cut_short(cells, columns, number)
        if len(cells) >= 12 and (columns == 12 or all(map(_BLOCK_LIST.fullmatch, cells[9:12]))):
            columns = 12
        else:
            columns = min(len(cells), 6)
        contig = contig_of(cells)
        strand = STRAND_OF_SIGN.get(cells[5].strip(), 0) if columns >= 6 else 0
        start, end = rows.integer(cells[1], number), rows.integer(cells[2], number)
        if columns < 12:
            yield contig, strand, NO_LABEL, INTRON, start, end, number, 0
            continue
        blocks = _blocks(rows, cells, start, end, number)
        thick = [rows.integer(cell, number) if cell[:1].isdecimal() else 0 for cell in cells[6:8]]
        if len(blocks) == 2 and _is_junction(rows, cells[3], thick, [blocks[0][1], blocks[1][0]]):
            yield contig, strand, NO_LABEL, INTRON, blocks[0][1], blocks[1][0], number, 0
            continue
        # Names may repeat, so each row counts as a gene of its own.
        label = cells[3].strip(), f"line {number}", f"line {number}"
        for first, last in blocks:
            yield contig, strand, label, EXON, first, last, number, 0
            if (first := max(first, thick[0])) < (last := min(last, thick[1])):
                yield contig, strand, label, CDS, first, last, number, 0


def _is_junction(rows: Rows, name: str, thick: list[int], gap: list[int]) -> bool:
    """Portcullis draws the intron thick, which no transcript's CDS can be."""
    return rows.junction_track or thick == gap or bool(_JUNCTION_NAME.fullmatch(name))


def _blocks(
    rows: Rows, cells: list[str], start: int, end: int, number: int
) -> list[tuple[int, int]]:
    """Blocks that do not fit their row come as one backward range, which is skipped and counted."""

    def integers(cell: str) -> list[int]:
        return [rows.integer(text, number) for text in cell.split(";")[0].strip(' ,"').split(",")]

    count, sizes, offsets = rows.integer(cells[9], number), integers(cells[10]), integers(cells[11])
    blocks = [(start + at, start + at + size) for at, size in zip(offsets, sizes, strict=False)]
    fits = count == len(sizes) == len(offsets) and max(last for _, last in blocks) <= end
    return sorted(blocks) if fits else [(1, 0)]
