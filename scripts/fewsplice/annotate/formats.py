"""Scored candidates as the text that each next tool reads."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from fewsplice.annotate.aligners import Edges, minimap2_edges, miniprot_edges
from fewsplice.annotate.calibration import Scores
from fewsplice.annotate.candidates import Candidates
from fewsplice.annotate.regions import Wanted
from fewsplice.dna import SITE_KINDS
from fewsplice.genome.blocks import Positions
from fewsplice.genome.tabular import Column, digits, integers, join_rows, located_batches, words

# Text in batches, and how many rows it has.
Rows = tuple[list[bytes], int]

_DECIMALS = 6


class Format(NamedTuple):
    """`threshold` is the least probability written by default; None if it takes no threshold."""

    summary: str
    threshold: float | None
    rows: Callable[[Candidates, Wanted, float], Rows]


def _bed(found: Candidates, wanted: Wanted, threshold: float) -> Rows:
    kept = _kept(found, wanted, threshold)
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


def _bedgraph(found: Candidates, wanted: Wanted, threshold: float) -> Rows:
    """Bars may not overlap, so each stands on its dinucleotide's left base alone."""
    kept = _kept(found, wanted, threshold)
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


def _hints(found: Candidates, wanted: Wanted, threshold: float) -> Rows:
    """A hint marks the intron's outermost base, from 1.

    Source P is the one whose `ass` and `dss` earn a bonus under the settings that both AUGUSTUS
    and BRAKER ship. The lowest priority lets real evidence overrule them.
    """
    kept = _kept(found, wanted, threshold)
    text = []
    for rows, names, starts in _batches(found, kept):
        bases = integers(starts + 1 + found.ends_intron[rows])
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


def _for_aligner(
    edges_of: Callable[[Candidates], Edges], found: Candidates, wanted: Wanted, threshold: float
) -> Rows:
    edges = edges_of(found)
    edges = edges.rows(wanted.holds(edges.places, 1))
    text = []
    for rows, names, places in located_batches(found.piece.block, edges.places):
        scores = np.rint(edges.scores[rows]).astype(int)
        text.append(
            join_rows(
                names,
                integers(places),
                words("+-", edges.on_minus[rows]),
                words("AD", edges.kinds[rows]),
                np.hstack([words(["", "-"], scores < 0), integers(abs(scores))]),
            )
        )
    return text, len(edges.places)


FORMATS = {
    "bed": Format("each site with its probability", 0.01, _bed),
    "bedgraph": Format("a track for IGV or JBrowse", 0.01, _bedgraph),
    "spsc": Format(
        "for minimap2 --spsc, and safe for miniprot", None, partial(_for_aligner, minimap2_edges)
    ),
    "miniprot": Format(
        "steeper scores, for miniprot --spsc only", None, partial(_for_aligner, miniprot_edges)
    ),
    "hints": Format("for AUGUSTUS and BRAKER", 0.5, _hints),
}


def _kept(found: Candidates, wanted: Wanted, threshold: float) -> Positions:
    likely = np.flatnonzero(found.probabilities >= threshold)
    return likely[wanted.holds(found.positions[likely], 2)]


def _batches(found: Candidates, kept: Positions) -> Iterator[tuple[Positions, Column, Positions]]:
    """The kept rows in batches, with their contigs' names and their dinucleotides' starts."""
    for batch, names, starts in located_batches(found.piece.block, found.positions[kept]):
        yield kept[batch], names, starts


def _strands(found: Candidates, rows: Positions) -> Column:
    return words("+-", found.on_minus[rows])


def _decimals(probabilities: Scores) -> Column:
    # Two more digits than decimals: the first becomes the units, the second the point.
    column = digits(np.rint(probabilities * 10**_DECIMALS).astype(np.int32), _DECIMALS + 2)
    column[:, 0], column[:, 1] = column[:, 1], ord(".")
    return column
