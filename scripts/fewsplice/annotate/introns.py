"""Write a table that judges each intron of an annotation or a junction file."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from fewsplice.annotate.candidates import Piece, map_in_order, pieces_of, score_piece
from fewsplice.annotate.intron_ends import REACH, Ends, Mask, Sites, judge_ends
from fewsplice.annotate.model import SpliceModel
from fewsplice.genome.annotation import as_paths, read_annotation
from fewsplice.genome.blocks import Block, Positions
from fewsplice.genome.intervals import Intervals
from fewsplice.genome.pairing import AnnotatedGenome
from fewsplice.genome.reading import FilePath
from fewsplice.genome.writing import open_output

COLUMNS = (
    *("contig", "start", "end", "strand", "score", "p_donor", "p_acceptor"),
    *("transcripts", "better_start", "better_end"),
)
MISSING = "NA"

_UNSAFE = re.compile(r'[\x00-\x1f,"]|^[ =+@-]')


@dataclass(frozen=True, eq=False)
class BlockIntrons:
    """Introns at their places in a block's codes, and the names of their transcripts."""

    block: Block
    introns: Intervals
    transcripts: Sequence[Sequence[str]]


def write_introns(
    model: SpliceModel,
    genome: FilePath,
    annotation: FilePath | Sequence[FilePath],
    output: FilePath,
    *,
    sources: Collection[str] | None = None,
    min_reads: int = 1,
    threads: int = 1,
    progress: Callable[[int], object] = lambda introns: None,
    inputs: Iterable[FilePath] = (),
) -> dict[str, int]:
    """Write a row of COLUMNS for each distinct intron. Return counts of the rows.

    `progress` is told of each batch's introns. The output may be none of `inputs`, nor a file read.
    """

    def work(job: tuple[BlockIntrons, Piece, Positions]) -> tuple[BlockIntrons, Sites]:
        listed, piece, places = job
        return listed, Sites.near(score_piece(model, piece), places)

    counts: Counter[str] = Counter()
    with open_output(output, [genome, *as_paths(annotation), *inputs]) as file:
        annotated = AnnotatedGenome(genome, read_annotation(annotation, sources, min_reads))
        file.write(("\t".join(COLUMNS) + "\n").encode())
        results = map_in_order(work, _jobs(annotated), threads)
        for listed, parts in groupby(results, key=lambda result: result[0]):
            donors, acceptors, on_minus = _judge(listed.introns, Sites.join([s for _, s in parts]))
            file.write("".join(_lines(listed, donors, acceptors, on_minus)).encode())
            counts.update(
                introns=len(listed.introns),
                other_spelling=int(np.isnan(donors.probabilities + acceptors.probabilities).sum()),
                better_end=int(np.count_nonzero(donors.shifts | acceptors.shifts)),
            )
            progress(len(listed.introns))
    return dict(counts)


def _jobs(annotated: AnnotatedGenome) -> Iterator[tuple[BlockIntrons, Piece, Positions]]:
    """Only the pieces near an intron's end are scored, so a few genes take little time."""
    for block, introns, transcripts in annotated.introns():
        listed = BlockIntrons(block, introns, transcripts)
        places = np.union1d(introns["start"], introns["end"] - 2)
        for piece in pieces_of(block):
            first, last = np.searchsorted(places, [piece.start - REACH, piece.end + REACH])
            if first < last:
                yield listed, piece, places[first:last]


def _judge(introns: Intervals, sites: Sites) -> tuple[Ends, Ends, Mask]:
    """An intron with no strand is read on the one where its ends are likelier."""

    def on_strands(on_minus: Mask) -> tuple[Ends, Ends]:
        place = introns["start"], introns["end"], on_minus
        return judge_ends(sites, "donor", *place), judge_ends(sites, "acceptor", *place)

    def support(on_minus: Mask) -> np.ndarray:
        return np.nansum([ends.probabilities for ends in on_strands(on_minus)], axis=0)

    on_minus = introns["strand"] < 0
    if (unstranded := introns["strand"] == 0).any():
        on_minus |= unstranded & (support(unstranded) > support(on_minus))
    return *on_strands(on_minus), on_minus


def _lines(listed: BlockIntrons, donors: Ends, acceptors: Ends, on_minus: Mask) -> Iterator[str]:
    introns = listed.introns
    contigs, starts = listed.block.locate(introns["start"])
    ends = starts + introns["end"] - introns["start"]
    better_starts = starts + np.where(on_minus, acceptors.shifts, donors.shifts)
    better_ends = ends + np.where(on_minus, donors.shifts, acceptors.shifts)
    has_better = (donors.shifts | acceptors.shifts) != 0
    columns = (
        [listed.block.names[contig] for contig in contigs.tolist()],
        map(str, starts.tolist()),
        map(str, ends.tolist()),
        [".+-"[strand] for strand in introns["strand"].tolist()],
        map(_probability, (donors.marks * acceptors.marks).tolist()),
        map(_probability, donors.probabilities.tolist()),
        map(_probability, acceptors.probabilities.tolist()),
        map(_names, listed.transcripts),
        np.where(has_better, better_starts.astype(str), MISSING).tolist(),
        np.where(has_better, better_ends.astype(str), MISSING).tolist(),
    )
    return ("\t".join(row) + "\n" for row in zip(*columns, strict=True))


def _probability(value: float) -> str:
    return MISSING if math.isnan(value) else f"{value:.6g}"


def _names(transcripts: Sequence[str]) -> str:
    """Escaped as in GFF3, so that a name stays one name, and no spreadsheet runs it."""
    text = ",".join(
        _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", name) for name in transcripts
    )
    return text or MISSING
