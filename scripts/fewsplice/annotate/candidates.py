"""Score every AG and GT of a genome, on both strands, piece by piece on several threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from fewsplice.annotate.calibration import Scores
from fewsplice.annotate.model import SpliceModel
from fewsplice.dna import SITE_KINDS, Codes
from fewsplice.genemodel.scoring import score_positions
from fewsplice.genome.blocks import STRANDS, Block, Positions, find_candidates

PIECE_LENGTH = 1 << 20

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Piece:
    """The dinucleotides that start in `block.codes[start:end]`; `strands` has both its strands."""

    block: Block
    strands: dict[int, Codes]
    start: int
    end: int


@dataclass(frozen=True)
class Candidates:
    """Sorted by their place in the block's forward strand. `kinds` index SITE_KINDS."""

    block: Block
    positions: Positions
    on_minus: NDArray[np.bool_]
    kinds: NDArray[np.int8]
    probabilities: Scores


def pieces_of(block: Block, strands: dict[int, Codes] | None = None) -> Iterator[Piece]:
    strands = strands or {strand: block.strand_codes(strand) for strand in STRANDS}
    last = len(block.codes) - 1
    for start in range(0, last, PIECE_LENGTH):
        yield Piece(block, strands, start, min(start + PIECE_LENGTH, last))


def score_piece(model: SpliceModel, piece: Piece) -> Candidates:
    # A dinucleotide is at most one kind of site on one strand, so an array by place sorts them.
    classes = np.full(piece.end - piece.start, -1, dtype=np.int8)
    for on_minus, strand in enumerate(STRANDS):
        bounds = piece.block.forward(np.array([piece.start, piece.end - 1]), strand)
        codes = piece.strands[strand][bounds.min() : bounds.max() + 2]
        for kind, name in enumerate(SITE_KINDS):
            classes[::strand][find_candidates(codes, name)] = 2 * kind + on_minus
    found = np.flatnonzero(classes >= 0)
    positions, kinds, minus = found + piece.start, classes[found] >> 1, classes[found] & 1 == 1

    scores = np.empty(len(positions))
    for strand in STRANDS:
        rows = np.flatnonzero(minus == (strand < 0))[::strand]
        own_positions = piece.block.forward(positions[rows], strand)
        scores[rows] = score_positions(model.genes, piece.strands[strand], own_positions)
    for kind, name in enumerate(SITE_KINDS):
        rows = np.flatnonzero(kinds == kind)
        scores[rows] = model.calibrations[name].probabilities(scores[rows])
    return Candidates(piece.block, positions, minus, kinds, scores)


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
