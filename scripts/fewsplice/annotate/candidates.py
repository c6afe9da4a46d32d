"""Score every candidate of a genome, on both strands, piece by piece on several threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from fewsplice.annotate.calibration import Scores, probabilities
from fewsplice.annotate.model import SpliceModel
from fewsplice.dna import SITE_KINDS, SITE_TYPES, UNKNOWN, WIDTH, Codes
from fewsplice.genemodel.candidates import KIND_OF_TYPE
from fewsplice.genemodel.stretches import Stretches
from fewsplice.genome.blocks import Block, Positions

# A contig is cut every PIECE_LENGTH bases from its start. The scores between two cuts depend only
# on its length and on its bases up to CONTEXT beyond them.
PIECE_LENGTH = 1 << 20
CONTEXT = 24_576

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Piece:
    """The dinucleotides that start in `block.codes[start:end]`."""

    block: Block
    start: int
    end: int


@dataclass(frozen=True)
class Candidates:
    """Sorted by their place in the block's forward strand. A GC is there for each strand."""

    model: SpliceModel
    piece: Piece
    positions: Positions
    on_minus: NDArray[np.bool_]
    types: NDArray[np.int8]  # numbers in SITE_TYPES
    log_odds: Scores  # before the gene pass, and not calibrated
    probabilities: Scores

    @cached_property
    def kinds(self) -> NDArray[np.int8]:
        """Numbers in SITE_KINDS."""
        return KIND_OF_TYPE[self.types]

    @cached_property
    def is_gc(self) -> NDArray[np.bool_]:
        return np.asarray(self.types == list(SITE_TYPES).index("gc_donor"))

    @cached_property
    def ends_intron(self) -> NDArray[np.bool_]:
        """Whether the intron lies to the left of the site, as for +acceptor and -donor."""
        return np.asarray((self.kinds == SITE_KINDS.index("acceptor")) != self.on_minus)

    @cached_property
    def site_probabilities(self) -> Scores:
        """What the sites and their flanks say alone, with no regard to whole genes."""
        return probabilities(self.model.calibrations, self.types, self.log_odds)


def is_near(positions: Positions, places: Positions, reach: int) -> NDArray[np.bool_]:
    """Whether each position is within `reach` bases of one of the sorted places."""
    first = np.searchsorted(places, positions - reach)
    return first < np.searchsorted(places, positions + reach, side="right")


def pieces_of(block: Block) -> Iterator[Piece]:
    cuts = [0]
    for contig in np.flatnonzero(block.lengths > PIECE_LENGTH):
        offset, length = int(block.offsets[contig]), int(block.lengths[contig])
        cuts += range(offset + PIECE_LENGTH, offset + length, PIECE_LENGTH)
    for start, end in pairwise([*cuts, len(block.codes) - 1]):
        yield Piece(block, start, end)


def score_piece(model: SpliceModel, piece: Piece, margin: int = 0) -> Candidates:
    """With a `margin`, also the candidates within so many bases of the piece."""
    first, stretches = _cut_out(piece) if model.gene_model.genes else _cut_out_unparted(piece)
    plus, minus = model.gene_model.score(stretches, model.calibrations.keys())
    last = first + len(stretches.codes) - 2
    positions = np.concatenate([first + plus.positions, last - minus.positions])
    rows = np.argsort(positions, kind="stable")
    positions = positions[rows]
    inside = slice(*np.searchsorted(positions, [piece.start - margin, piece.end + margin]))
    rows = rows[inside]
    types = np.append(plus.types, minus.types)[rows]
    log_odds = np.append(plus.log_odds, minus.log_odds)[rows]
    support = np.append(plus.support, minus.support)[rows]
    return Candidates(
        model,
        piece,
        positions[inside],
        rows >= len(plus.positions),
        types,
        log_odds,
        probabilities(model.calibrations, types, log_odds, support),
    )


def _cut_out(piece: Piece) -> tuple[int, Stretches]:
    """A stretch for each of the piece's contigs, and where their array would start in the block."""
    block = piece.block
    contigs = np.column_stack([block.offsets, block.offsets + block.lengths])
    contigs = contigs[(contigs[:, 0] < piece.end) & (contigs[:, 1] > piece.start)]
    bounds = contigs.clip(piece.start - CONTEXT, piece.end + CONTEXT)
    start, end = bounds[0, 0], bounds[-1, 1]
    first = int(start) - WIDTH
    return first, Stretches(_padded(block.codes, start, end), bounds - first, abs(contigs - bounds))


def _cut_out_unparted(piece: Piece) -> tuple[int, Stretches]:
    """Models of format 1 score a whole block as one contig, which moves their last digits."""
    start, end = piece.start - CONTEXT, piece.end + CONTEXT
    bounds = np.array([[WIDTH, WIDTH + end - start]])
    beyond = np.array([[start, len(piece.block.codes) - end]]) - WIDTH
    return start - WIDTH, Stretches(_padded(piece.block.codes, start, end), bounds, beyond)


def _padded(codes: Codes, start: int, end: int) -> Codes:
    overhangs = WIDTH + max(-start, 0), WIDTH + max(end - len(codes), 0)
    return np.pad(codes[max(start, 0) : end], overhangs, constant_values=UNKNOWN)


def map_in_order(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Like `Executor.map`, but it takes items only as results are used, which bounds memory."""
    if threads == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
