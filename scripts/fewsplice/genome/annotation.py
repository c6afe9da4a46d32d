"""An annotation reduced to what splice sites need: its introns and its transcripts' spans."""

import logging
from array import array
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fewsplice.errors import InputError
from fewsplice.genome.features import CDS, EXON, INTRON, TRANSCRIPT, UTR, FeatureReader
from fewsplice.genome.reading import FilePath, excerpt

log = logging.getLogger(__name__)

MIN_INTRON_LENGTH = 10

# 0-based and half-open; `contig` indexes Annotation.contigs, `line` is the row in the file.
_COLUMNS = ("contig", "strand", "start", "end", "line")
INTERVAL = np.dtype([(name, np.int64) for name in _COLUMNS])
_PIECE = np.dtype([(name, np.int64) for name in (*_COLUMNS, "transcript", "part", "cds")])
Intervals = NDArray[np.void]


@dataclass(frozen=True)
class Annotation:
    """Distinct introns, and the spans in which any other AG or GT is a decoy."""

    path: FilePath
    contigs: list[str]
    circular_contigs: set[str]
    introns: Intervals
    spans: Intervals
    counts: dict[str, int]
    junctions_only: bool


def read_annotation(path: FilePath, sources: Collection[str] | None = None) -> Annotation:
    """Read GFF3, GTF, BED or STAR junctions; `sources` keeps only those GFF or GTF sources."""
    reader = FeatureReader(path, sources)
    contigs, pieces = _read_pieces(reader)
    _check_sources(reader)
    pieces = _separate_copies(pieces)
    stranded = pieces["strand"] != 0
    unstranded_transcripts = len(np.unique(pieces["transcript"][~stranded]))
    pieces = _separate_products(_without_redundant_pieces(pieces[stranded]))
    _warn_of_overlaps(path, pieces)
    spans, gaps = _spans_and_gaps(pieces)
    gaps = _distinct(np.concatenate([gaps, _intervals(pieces[pieces["part"] == INTRON])]))
    gaps = gaps[gaps["end"] > gaps["start"]]
    introns = gaps[gaps["end"] - gaps["start"] >= MIN_INTRON_LENGTH]
    counts = {
        "transcripts": len(spans),
        "introns": len(introns),
        "unstranded_transcripts_skipped": unstranded_transcripts,
        "trans_spliced_transcripts_skipped": len(reader.trans_spliced),
        "short_gaps_skipped": len(gaps) - len(introns),
        "rows_without_transcript_skipped": reader.rows_without_transcript,
    }
    if not len(introns):
        found = describe_counts(counts)
        if ignored := [excerpt(name) for name, _ in reader.ignored_types.most_common(6)]:
            found += f"; only exon and CDS rows are read, and not {', '.join(ignored)}"
        raise InputError(f"{path}: found 0 introns, and at least 1 is needed ({found})")
    only_junctions = bool(np.all(pieces["part"] == INTRON))
    return Annotation(
        path, contigs, reader.circular_contigs, introns, spans, counts, only_junctions
    )


def describe_counts(counts: dict[str, int]) -> str:
    """Counts as text; those of skipped, merged or dropped things only if there are any."""
    return "; ".join(
        f"{name.replace('gt_ag', 'GT..AG').replace('_', ' ')}: {count:,}"
        for name, count in counts.items()
        if count or not name.endswith(("skipped", "merged", "dropped"))
    )


def _read_pieces(reader: FeatureReader) -> tuple[list[str], Intervals]:
    contigs: dict[str, int] = {}
    # Some tools number their transcripts afresh on each contig.
    transcripts: dict[tuple[int, int, str | int], int] = {}
    values = array("q")
    for name, strand, label, part, start, end, line, cds in reader:
        contig = contigs.setdefault(name, len(contigs))
        transcript = transcripts.setdefault((contig, strand, label), len(transcripts))
        values.extend((contig, strand, start, end, line, transcript, part, cds))
    pieces = np.frombuffer(values, dtype=_PIECE)
    # Not every row of a trans-spliced transcript need say that it is one.
    if skipped := [i for key, i in transcripts.items() if key[2] in reader.trans_spliced]:
        pieces = pieces[~np.isin(pieces["transcript"], skipped)]
    return list(contigs), pieces


def _check_sources(reader: FeatureReader) -> None:
    found = +reader.rows_by_source
    listed = ", ".join(f"{excerpt(name)} ({rows:,} rows)" for name, rows in found.most_common(8))
    if not reader.sources:
        if len(found) > 1:
            log.info("%s: using the gene models of every source: %s", reader.path, listed)
        return
    absent = ", ".join(excerpt(name) for name in reader.sources if name not in found)
    if found.keys().isdisjoint(reader.sources):
        raise InputError(
            f"{reader.path}: no exon or CDS row has the source {absent}; it has {listed or 'none'}"
        )
    if absent:
        log.warning("%s: no exon or CDS row has the source %s", reader.path, absent)


def _separate_copies(pieces: Intervals) -> Intervals:
    """Use up the transcript rows: where an ID has several that lie apart, each is a transcript.

    Files joined end to end, and a gene aligned to two places, give such IDs.
    """
    is_row = pieces["part"] == TRANSCRIPT
    pieces = pieces[np.lexsort((~is_row, pieces["start"], pieces["transcript"]))]
    is_row = pieces["part"] == TRANSCRIPT
    begins = np.diff(pieces["transcript"], prepend=-1) != 0
    rows = np.flatnonzero(is_row)
    earlier, later = rows[:-1], rows[1:]
    begins[later] |= (pieces["transcript"][later] == pieces["transcript"][earlier]) & (
        pieces["start"][later] >= pieces["end"][_farthest(pieces)[later - 1]]
    )
    pieces["transcript"] = np.cumsum(begins)
    return pieces[~is_row]


def _farthest(pieces: Intervals) -> NDArray[np.int64]:
    """For each piece, the one that reaches farthest among it and its transcript's earlier ones."""
    by_end = np.lexsort((pieces["end"], pieces["transcript"]))
    rank = np.empty(len(pieces), dtype=np.int64)
    rank[by_end] = np.arange(len(pieces))
    return by_end[np.maximum.accumulate(rank)]


def _without_redundant_pieces(pieces: Intervals) -> Intervals:
    """A transcript is its exons or, if it has none, its CDS, with its UTRs if those are spliced."""
    part, transcript = pieces["part"], pieces["transcript"]
    has_exons, has_cds = (np.isin(transcript, transcript[part == own]) for own in (EXON, CDS))
    pieces = pieces[~np.isin(part, (CDS, UTR)) | (has_cds & ~has_exons)]
    is_utr, transcript = pieces["part"] == UTR, pieces["transcript"]
    apart = (np.diff(transcript) == 0) & (pieces["start"][1:] > pieces["end"][:-1])
    spliced = transcript[1:][apart & (is_utr[1:] | is_utr[:-1])]
    return pieces[~is_utr | np.isin(transcript, spliced)]


def _separate_products(pieces: Intervals) -> Intervals:
    """Where CDSs with different IDs share a Parent, each one in several pieces is a transcript."""
    rows = np.flatnonzero(pieces["cds"])
    if not len(rows):
        return pieces
    products, product = np.unique(
        pieces["transcript"][rows] << 32 | pieces["cds"][rows], return_inverse=True
    )
    starts, first_start = pieces["start"][rows], np.zeros(len(products), dtype=np.int64)
    first_start[product] = starts
    in_pieces = np.bincount(product, starts != first_start[product]) > 0
    has_sibling = np.bincount(products >> 32)[products >> 32] > 1
    moved = (in_pieces & has_sibling)[product]
    # Nothing tells which product a UTR belongs to.
    unclaimed = (pieces["part"] == UTR) & np.isin(
        pieces["transcript"], pieces["transcript"][rows[moved]]
    )
    pieces["transcript"][rows[moved]] = pieces["transcript"].max() + 1 + product[moved]
    pieces = pieces[~unclaimed]
    return pieces[np.argsort(pieces["transcript"], kind="stable")]


def _warn_of_overlaps(path: FilePath, pieces: Intervals) -> None:
    """A repeated row is harmless, and a frameshift overlaps by a few bases only."""
    left, right = pieces[:-1], pieces[1:]
    clashes = right[
        (left["transcript"] == right["transcript"])
        & (np.minimum(left["end"], right["end"]) - right["start"] >= MIN_INTRON_LENGTH)
        & ((left["start"] != right["start"]) | (left["end"] != right["end"]))
    ]
    if len(clashes):
        log.warning(
            "%s, line %d: exons of one transcript overlap, and are merged (%d such transcripts); "
            "if they are isoforms, give each its own Parent or transcript_id",
            *(path, clashes["line"].min(), len(np.unique(clashes["transcript"]))),
        )


def _spans_and_gaps(pieces: Intervals) -> tuple[Intervals, Intervals]:
    """Each transcript's span, and the gaps between its pieces, which are sorted by start."""
    if not len(pieces):
        return _intervals(pieces), _intervals(pieces)
    continues = np.diff(pieces["transcript"]) == 0
    farthest = _farthest(pieces)
    spans = _intervals(pieces[farthest[np.append(~continues, True)]])
    spans["start"] = pieces["start"][np.insert(~continues, 0, True)]
    gaps = _intervals(pieces[1:][continues])
    gaps["end"] = gaps["start"]
    gaps["start"] = pieces["end"][farthest[:-1][continues]]
    return spans, gaps


def _intervals(pieces: Intervals) -> Intervals:
    return pieces[list(_COLUMNS)].astype(INTERVAL)


def _distinct(intervals: Intervals) -> Intervals:
    keys = np.stack([intervals[name] for name in ("end", "start", "strand", "contig")])
    order = np.lexsort(keys)
    return intervals[order[np.diff(keys[:, order], prepend=-1).any(axis=0)]]
