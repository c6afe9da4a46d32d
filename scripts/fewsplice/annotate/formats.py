"""Scored candidates as the text that each next tool reads."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fewsplice.annotate.calibration import Scores
from fewsplice.annotate.candidates import Candidates
from fewsplice.dna import SITE_KINDS, UNKNOWN, Codes, encode
from fewsplice.genome.blocks import Positions
from fewsplice.genome.tabular import Column, digits, integers, join_rows, located_batches, words

Mask = NDArray[np.bool_]
# Text in batches, and how many rows it has.
Rows = tuple[list[bytes], int]

_DECIMALS = 6
_A, _C, _G, _T = encode(b"ACGT")


class Format(NamedTuple):
    """`threshold` is the least probability written by default; None if it takes no threshold."""

    summary: str
    threshold: float | None
    rows: Callable[[Candidates, float], Rows]


def _bed(found: Candidates, threshold: float) -> Rows:
    kept = np.flatnonzero(found.probabilities >= threshold)
    text = []
    for rows, names, starts in _batches(found, kept):
        rounded = found.probabilities[rows].round(_DECIMALS)
        text.append(
            join_rows(
                names,
                integers(starts),
                integers(starts + 2),
                words(SITE_KINDS, found.kinds[rows]),
                integers(np.rint(rounded * 1000).astype(np.int32)),
                _strands(found, rows),
                _decimals(rounded),
            )
        )
    return text, len(kept)


def _bedgraph(found: Candidates, threshold: float) -> Rows:
    """Bars may not overlap, so each stands on its dinucleotide's left base alone."""
    kept = np.flatnonzero(found.probabilities >= threshold)
    # A GC reads the same on both strands, and only the likelier donor can have the bar.
    twins = np.flatnonzero(np.diff(found.positions[kept]) == 0)
    first_wins = found.probabilities[kept[twins]] >= found.probabilities[kept[twins + 1]]
    kept = np.delete(kept, twins + first_wins)
    text = []
    for rows, names, starts in _batches(found, kept):
        signs = words(["", "-"], found.on_minus[rows])
        heights = np.hstack([signs, _decimals(found.probabilities[rows])])
        text.append(join_rows(names, integers(starts), integers(starts + 1), heights))
    return text, len(kept)


def _hints(found: Candidates, threshold: float) -> Rows:
    """A hint marks the intron's outermost base, from 1.

    Source P is the one whose `ass` and `dss` earn a bonus under the settings that both AUGUSTUS
    and BRAKER ship. The lowest priority lets real evidence overrule them.
    """
    kept = np.flatnonzero(found.probabilities >= threshold)
    text = []
    for rows, names, starts in _batches(found, kept):
        bases = integers(starts + 1 + _ends_intron(found, rows))
        same = np.zeros_like(rows)
        text.append(
            join_rows(
                names,
                words(["fewsplice"], same),
                words(["ass", "dss"], found.kinds[rows]),
                bases,
                bases,
                _decimals(found.probabilities[rows]),
                _strands(found, rows),
                words([".\tsrc=P;pri=1"], same),
            )
        )
    return text, len(kept)


@dataclass(frozen=True)
class AlignerScale:
    """Turns a site's odds into the score that an aligner adds to its own splice penalty.

    That penalty already punishes a weak flank and a GC. The model has seen both, so a part of
    each is refunded. The constants were settled on training blocks, by `benchmarks.aligner`.
    """

    slope: float
    offset: float
    least: int
    most: int
    weak_flank_refund: float
    gc_refund: float

    def scores(self, found: Candidates, base_rates: Scores) -> NDArray[np.int64]:
        evidence = np.log(found.probabilities / base_rates[found.kinds] + 1e-30)
        scores = np.minimum(self.slope * evidence + self.offset, self.most)
        is_donor = found.kinds == SITE_KINDS.index("donor")
        after, before = _base_at(found, 2), _base_at(found, -1)
        strong = np.where(is_donor, np.isin(after, (_A, _G)), np.isin(before, (_C, _T)))
        scores += np.where(found.is_gc, self.gc_refund, self.weak_flank_refund * ~strong)
        return np.rint(scores).astype(np.int64)

    def rows(self, found: Candidates, threshold: float) -> Rows:
        base_rates = np.array([found.model.calibrations[kind].base_rate for kind in SITE_KINDS])
        scores = self.scores(found, base_rates)
        kept = np.flatnonzero(scores >= self.least)
        labels = [str(score) for score in range(self.least, scores.max(initial=0) + 1)]
        text = [
            join_rows(
                names,
                integers(starts + 2 * _ends_intron(found, rows)),
                _strands(found, rows),
                words("AD", found.kinds[rows]),
                words(labels, scores[rows] - self.least),
            )
            for rows, names, starts in _batches(found, kept)
        ]
        return text, len(kept)


MINIMAP2 = AlignerScale(1.0, -1.4, -6, 9, 4, 3)
MINIPROT = AlignerScale(2.9, 0, -6, 14, 0, 0)

FORMATS = {
    "bed": Format("each site with its probability", 0.01, _bed),
    "bedgraph": Format("a track for IGV or JBrowse", 0.01, _bedgraph),
    "spsc": Format("for minimap2 --spsc, and safe for miniprot", None, MINIMAP2.rows),
    "miniprot": Format("steeper scores, for miniprot --spsc only", None, MINIPROT.rows),
    "hints": Format("for AUGUSTUS and BRAKER", 0.5, _hints),
}


def _batches(found: Candidates, kept: Positions) -> Iterator[tuple[Positions, Column, Positions]]:
    """The kept rows in batches, with their contigs' names and their dinucleotides' starts."""
    for batch, names, starts in located_batches(found.block, found.positions[kept]):
        yield kept[batch], names, starts


def _base_at(found: Candidates, distance: int) -> Codes:
    """The base this far along its own strand from each dinucleotide's first."""
    places = found.positions + np.where(found.on_minus, 1 - distance, distance)
    bases = found.block.codes[places]
    return np.where(found.on_minus & (bases != UNKNOWN), _T - bases, bases)


def _ends_intron(found: Candidates, rows: Positions) -> Mask:
    """Whether the intron lies to the left of the site, as for +acceptor and -donor."""
    return np.asarray((found.kinds[rows] == SITE_KINDS.index("acceptor")) != found.on_minus[rows])


def _strands(found: Candidates, rows: Positions) -> Column:
    return words("+-", found.on_minus[rows])


def _decimals(probabilities: Scores) -> Column:
    # Two more digits than decimals: the first becomes the units, the second the point.
    column = digits(np.rint(probabilities * 10**_DECIMALS).astype(np.int32), _DECIMALS + 2)
    column[:, 0], column[:, 1] = column[:, 1], ord(".")
    return column
