"""Group a file's features into transcripts, and find each one's span and introns.

A transcript that cannot be put together for certain is skipped and counted. Half of one would
give false introns, and would make decoys of its own sites.
"""

from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fewsplice.genome.features import CDS, EXON, INTRON, NO_LABEL, TRANSCRIPT, Feature, Label
from fewsplice.genome.intervals import Intervals, make_intervals

# A frameshift's pieces overlap by less, and isoforms' exons by more.
_LEAST_CLASH = 10

_COLUMNS = ("label", "transcript", "part", "start", "end", "line", "product")
_PIECE = np.dtype([(name, np.int64) for name in _COLUMNS])
Pieces = NDArray[np.void]
Mask = NDArray[np.bool_]
# A label on its contig and strand; a transcript's contig and names.
PlacedLabel = tuple[str, int, Label]
Key = tuple[str, str, str]


@dataclass(frozen=True)
class Models:
    """`gaps` lie between a transcript's pieces, and `owners[i]` indexes the `names` of gap i.

    `skipped` gives the first line of each thing skipped, by the reason. The ends of
    `skipped_exons` may be sites, so they are no decoys in the transcripts that overlap them.
    """

    contigs: list[str]
    spans: Intervals
    gaps: Intervals
    owners: NDArray[np.int64]
    names: list[str]
    coding: Intervals
    skipped_exons: Intervals
    junctions: Intervals
    skipped: dict[str, NDArray[np.int64]]


def assemble(features: Iterable[Feature], trans_spliced: Collection[str] = ()) -> Models:
    """`trans_spliced` names transcripts to skip; it is looked at after the features are read."""
    labels, pieces = _collect(features)
    contigs = {name: i for i, name in enumerate(dict.fromkeys(label[0] for label in labels))}
    contig = np.array([contigs[label[0]] for label in labels], dtype=np.int64)
    strand = np.array([label[1] for label in labels], dtype=np.int64)

    def located(rows: Pieces) -> Intervals:
        own = rows["label"]
        return make_intervals(contig[own], strand[own], rows["start"], rows["end"], rows["line"])

    skipped = {"rows_with_a_bad_range": pieces["line"][_bad_range(pieces)]}
    junctions = pieces[(pieces["part"] == INTRON) & ~_bad_range(pieces)]
    is_named = np.array([label[2] != NO_LABEL for label in labels], dtype=bool)[pieces["label"]]
    strays = pieces[~is_named & np.isin(pieces["part"], (EXON, CDS))]
    skipped["rows_without_transcript"] = strays["line"]
    pieces = pieces[is_named]
    coding = pieces[(pieces["part"] == CDS) & ~_bad_range(pieces)]

    keys, doubtful = _transcript_keys(labels, pieces)
    numbers = {key: i for i, key in enumerate(dict.fromkeys(keys))}
    named = np.array([numbers[key] for key in keys], dtype=np.int64)
    # The same name on another strand is another transcript.
    pieces["transcript"] = (3 * named + strand + 1)[pieces["label"]]
    faults = {
        "trans_spliced": np.array([key[1] in trans_spliced for key in keys], dtype=bool),
        "unstranded": (strand == 0) | _strands_disagree(named, strand, pieces),
        "ambiguous": np.array([key in doubtful for key in keys], dtype=bool),
    }
    pieces = _separate_copies(pieces)
    in_body = _in_body(pieces)
    body, rest = _separate_products(pieces[in_body]), pieces[~in_body]

    # Assemblers give no strand to a transcript that is not spliced; its ends are no sites.
    pieces_by_name = np.bincount(named[body["label"]], minlength=len(named))
    is_unspliced = (strand == 0) & (pieces_by_name[named] < 2)
    exons = body[~is_unspliced[body["label"]]]
    for fault, by_label in faults.items():
        body, skipped[f"{fault}_transcripts"] = _without(body, by_label[body["label"]], named)
    body, skipped["transcripts_with_a_bad_range"] = _without(body, _bad_range(body), named)
    body, skipped["transcripts_with_overlapping_exons"] = _without(body, _clashes(body), named)

    spans, gaps = _spans_and_gaps(_with_spliced_ends(body, rest[~_bad_range(rest)]))
    left_out = np.concatenate([exons[~np.isin(exons["transcript"], spans["transcript"])], strays])
    names = [_display_name(key, label) for key, label in zip(keys, labels, strict=True)]
    return Models(
        list(contigs),
        located(spans),
        located(gaps),
        gaps["label"].copy(),
        names,
        located(coding),
        located(left_out[~_bad_range(left_out)]),
        located(junctions),
        skipped,
    )


def _collect(features: Iterable[Feature]) -> tuple[list[PlacedLabel], Pieces]:
    labels: dict[PlacedLabel, int] = {}
    values = array("q")
    for contig, strand, label, part, start, end, line, product in features:
        number = labels.setdefault((contig, strand, label), len(labels))
        values.extend((number, 0, part, start, end, line, product))
    return list(labels), np.frombuffer(values, dtype=_PIECE)


def _transcript_keys(labels: list[PlacedLabel], pieces: Pieces) -> tuple[list[Key], set[Key]]:
    """Each label's transcript, and the transcripts that an exon may or may not belong to.

    Rows are of one transcript unless a name tells them apart. A row that lacks such a name joins
    the one transcript that fits the names it has.
    """
    headings = [labels[i] for i in np.unique(pieces["label"][pieces["part"] == TRANSCRIPT])]
    exons = set(pieces["label"][pieces["part"] == EXON].tolist())
    seconds = defaultdict(set)
    for contig, _, (main, second, _) in labels:
        if second:
            seconds[contig, main].add(second)
    # A transcript row with no second name declares that the main name is enough.
    declared = {(contig, main) for contig, _, (main, second, _) in headings if not second}
    shared = {name for name, found in seconds.items() if len(found) > 1} - declared
    # A transcript_id beside a Parent: a row that has only the first is of the same transcript.
    aliases = {
        (contig, second) for contig, _, (main, second, gene) in labels if second not in (main, gene)
    } - declared

    keys: list[Key] = []
    loose: list[int] = []
    families = defaultdict(set)
    for number, (contig, _, (main, second, gene)) in enumerate(labels):
        is_shared = (contig, main) in shared
        key = contig, main or gene, second if is_shared else ""
        keys.append(key)
        if not main or (not second and is_shared) or (contig, main) in aliases:
            loose.append(number)
        else:
            for name in (main, second, gene):
                families[contig, name].add(key)

    doubtful: set[Key] = set()
    for number in loose:
        contig, name, _ = keys[number]
        candidates = families[contig, name] if name else set()
        if len(candidates) == 1:
            [keys[number]] = candidates
        elif candidates and number in exons:
            doubtful |= {keys[number], *candidates}
    return keys, doubtful


def _display_name(key: Key, label: PlacedLabel) -> str:
    """The second name is the transcript's own, unless it is the gene's."""
    (_, main, second), (_, _, (_, _, gene)) = key, label
    return second if second and second != gene else main


def _strands_disagree(named: NDArray[np.int64], strand: NDArray[np.int64], pieces: Pieces) -> Mask:
    """For each label: its name has pieces on several strands, which are not plainly copies."""
    bits = 1 << (strand + 1)
    is_heading = pieces["part"] == TRANSCRIPT
    declared, used = np.zeros((2, len(named)), dtype=np.int64)
    for found, rows in ((declared, is_heading), (used, ~is_heading)):
        own = np.unique(pieces["label"][rows])
        np.bitwise_or.at(found, named[own], bits[own])
    allowed = np.where(declared, declared, 0b101)
    return np.asarray((np.bitwise_count(used) > 1) & (used & ~allowed != 0))[named]


def _bad_range(pieces: Pieces) -> Mask:
    return np.asarray((pieces["start"] < 0) | (pieces["start"] > pieces["end"]))


def _without(
    pieces: Pieces, faulty: Mask, named: NDArray[np.int64]
) -> tuple[Pieces, NDArray[np.int64]]:
    """Drop the transcripts with a faulty piece; return such a piece's line for each name."""
    faults = pieces[faulty]
    _, first = np.unique(named[faults["label"]], return_index=True)
    kept = pieces[~np.isin(pieces["transcript"], faults["transcript"])] if len(faults) else pieces
    return kept, faults["line"][first]


def _separate_copies(pieces: Pieces) -> Pieces:
    """Use up the transcript rows: where a name has several that lie apart, each is a transcript.

    Files joined end to end, and a gene aligned to two places, give such names.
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


def _in_body(pieces: Pieces) -> Mask:
    """A transcript's body is its exons or, if it has none, its CDS."""
    is_exon = pieces["part"] == EXON
    has_exons = np.isin(pieces["transcript"], pieces["transcript"][is_exon])
    return np.asarray(is_exon | ((pieces["part"] == CDS) & ~has_exons))


def _separate_products(body: Pieces) -> Pieces:
    """Where a body has several IDs, each one that is in several pieces is a transcript."""
    rows = np.flatnonzero(body["product"])
    products, product = np.unique(
        body["transcript"][rows] << 32 | body["product"][rows], return_inverse=True
    )
    starts, some_start = body["start"][rows], np.zeros(len(products), dtype=np.int64)
    some_start[product] = starts
    in_pieces = np.bincount(product, starts != some_start[product]) > 0
    has_sibling = np.bincount(products >> 32)[products >> 32] > 1
    moved = (in_pieces & has_sibling)[product]
    if not moved.any():
        return body
    # Nothing tells which product a UTR belongs to, so all take numbers that no UTR has.
    split = np.isin(body["transcript"], body["transcript"][rows[moved]])
    body["transcript"][split] += 1 << 40
    body["transcript"][rows[moved]] = (2 << 40) + product[moved]
    return body[np.argsort(body["transcript"], kind="stable")]


def _clashes(body: Pieces) -> Mask:
    """Pieces that overlap an earlier one as isoforms do; a repeated or inner piece is harmless."""
    left, right = body[_farthest(body)[:-1]], body[1:]
    inner = (left["start"] < right["start"]) & (right["end"] < left["end"])
    repeated = (left["start"] == right["start"]) & (right["end"] == left["end"])
    clashes = np.zeros(len(body), dtype=bool)
    clashes[1:] = (
        (left["transcript"] == right["transcript"])
        & (np.minimum(left["end"], right["end"]) - right["start"] >= _LEAST_CLASH)
        & ~(inner | repeated)
    )
    return clashes


def _with_spliced_ends(body: Pieces, rest: Pieces) -> Pieces:
    """Add the UTR and CDS pieces that reach beyond a body, if any of them is spliced."""
    spans, _ = _spans_and_gaps(body)
    rest = rest[np.isin(rest["transcript"], spans["transcript"])]
    span = spans[np.searchsorted(spans["transcript"], rest["transcript"])]
    ends = rest[(rest["start"] < span["start"]) | (rest["end"] > span["end"])]
    if not len(ends):
        return body
    _, gaps = _spans_and_gaps(_in_order(spans, ends))
    return _in_order(body, ends[np.isin(ends["transcript"], gaps["transcript"])])


def _in_order(*parts: Pieces) -> Pieces:
    pieces = np.concatenate(parts)
    return pieces[np.lexsort((pieces["start"], pieces["transcript"]))]


def _spans_and_gaps(pieces: Pieces) -> tuple[Pieces, Pieces]:
    """Each transcript's span, and the gaps between its pieces, which are sorted by start."""
    if not len(pieces):
        return pieces, pieces
    continues = np.diff(pieces["transcript"]) == 0
    farthest = _farthest(pieces)
    spans = pieces[farthest[np.append(~continues, True)]]
    spans["start"] = pieces["start"][np.insert(~continues, 0, True)]
    gaps = pieces[1:][continues]
    gaps["end"] = gaps["start"]
    gaps["start"] = pieces["end"][farthest[:-1][continues]]
    return spans, gaps[gaps["end"] > gaps["start"]]


def _farthest(pieces: Pieces) -> NDArray[np.int64]:
    """For each piece, the one that reaches farthest among it and its transcript's earlier ones."""
    by_end = np.lexsort((pieces["end"], pieces["transcript"]))
    rank = np.empty(len(pieces), dtype=np.int64)
    rank[by_end] = np.arange(len(pieces))
    return by_end[np.maximum.accumulate(rank)]
