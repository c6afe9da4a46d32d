"""The scores that minimap2 and miniprot add to their own penalties for a splice site.

Those penalties already punish a weak flank and a GC. The model has seen both, so they are refunded.
The constants were settled on training blocks of worm, fly, cress and human. For human, a network
that had learnt only another chromosome stood in for a model with no labels.
"""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fewsplice.annotate.calibration import Scores
from fewsplice.annotate.candidates import Candidates, is_near
from fewsplice.dna import SITE_KINDS, UNKNOWN, encode, reverse_complement
from fewsplice.genome.blocks import Positions

Mask = NDArray[np.bool_]

_DONOR = SITE_KINDS.index("donor")
# How an AT..AC intron begins. The model knows no such intron, and an unlisted site is penalised.
_MINOR_DONOR = encode(b"ATATCC")
_MINOR_LOG_PROBABILITY = -4.0
# minimap2 multiplies the file's scores by the first, and gives an unlisted site the second.
_MINIMAP2_SCALE, _MINIMAP2_UNLISTED = 0.7, -5
_LIKELY, _NEAR = 0.1, 16  # a probability, and bases
_ECHO_DOUBT = 3  # in nats: few junctions lie in a leftward extension
# A row depends on the candidates within this many bases.
MARGIN = _NEAR + 3


class Edges(NamedTuple):
    """Rows for an aligner. An edge lies between two bases, and has the place of the right one."""

    places: Positions
    on_minus: Mask
    kinds: NDArray[np.int8]
    scores: Scores
    log_probabilities: Scores

    def rows(self, chosen: Mask | Positions) -> "Edges":
        return Edges._make(column[chosen] for column in self)


def minimap2_edges(found: Candidates) -> Edges:
    """Gentle scores, so that a read's own bases can overrule them at a rare or weak site."""
    # A read shows that a transcript is there, so the gene pass, which doubts UTRs, may only help.
    log_p = _log(np.maximum(found.site_probabilities, found.probabilities))
    refunded = np.clip((log_p + 11) / 4, 0, 1)
    scores = (1 + log_p) / 2 + refunded * _penalties(found, weak_flank=3, gc=3.5)
    # A GC donor that the model rules out would lose to the GT inside its own motif.
    rows = np.flatnonzero(found.is_gc)
    for distance, letters in ((2, b"AG"), (4, b"G"), (5, b"T")):
        rows = rows[_reads(found, rows, distance, letters)]
    scores[rows] = np.maximum(scores[rows], 2)
    sites = _joined(_edges(found, scores, log_p), _minor_donors(found, score=5))
    # Beside a likely site an intron costs less, which saves short exons and short introns. All
    # sites there gain alike, so that none takes a read from its neighbour.
    sites = sites._replace(scores=np.rint(sites.scores + 4 * _is_near_likely(sites)))
    sites = sites.rows(sites.scores > _MINIMAP2_UNLISTED)
    # When minimap2 2.30 extends an alignment leftwards, it reads each score one base too far left.
    # Without an echo every site there counts as unlisted, and a read's first exon is often lost.
    good = sites.rows(sites.scores >= 0)
    echoes = good._replace(
        places=good.places - 1, log_probabilities=good.log_probabilities - _ECHO_DOUBT
    )
    edges = _likeliest(_joined(sites, echoes))
    # The highest that minimap2 rounds to the score: miniprot takes it as it is, and needs more.
    return edges._replace(scores=np.floor((edges.scores + 0.49) / _MINIMAP2_SCALE))


def miniprot_edges(found: Candidates) -> Edges:
    """Steeper, as miniprot's units are smaller, and with the gene pass: these sites are coding."""
    log_p = _log(found.probabilities)
    least = -9.1  # below it the model no longer tells sites apart
    refunded = np.clip((log_p - least) / 2, 0, 1)
    scores = np.minimum(16.2 + 2 * log_p, 14) + refunded * _penalties(found, weak_flank=8, gc=10)
    sites = _edges(found, scores, log_p).rows(log_p >= least)
    return _likeliest(_joined(sites, _minor_donors(found, score=14)))


def _log(probabilities: Scores) -> Scores:
    return np.log(probabilities + 1e-30)


def _edges(found: Candidates, scores: Scores, log_p: Scores) -> Edges:
    places = found.positions + 2 * found.ends_intron
    return Edges(places, found.on_minus, found.kinds, scores, log_p)


def _joined(*parts: Edges) -> Edges:
    return Edges(*map(np.concatenate, zip(*parts, strict=True)))


def _is_near_likely(edges: Edges) -> Mask:
    likely = np.sort(edges.places[edges.log_probabilities > np.log(_LIKELY)])
    return is_near(edges.places, likely, _NEAR)


def _likeliest(edges: Edges) -> Edges:
    """Sorted, with one row for each edge of a strand.

    AG|GT is an acceptor's edge and a donor's. The aligners keep only the higher score of the two,
    which after a refund may be the less likely site's.
    """
    keys = 2 * edges.places + edges.on_minus
    doubts = -edges.log_probabilities / 100  # under 1, so they only break ties
    order = np.argsort(keys + doubts, kind="stable")
    return edges.rows(order[np.diff(keys[order], prepend=-1) != 0])


def _minor_donors(found: Candidates, score: float) -> Edges:
    piece, length = found.piece, len(_MINOR_DONOR)
    first = max(piece.start - MARGIN - length, 0)
    bases = piece.block.codes[first : piece.end + MARGIN + length].tobytes()
    plus = [match.start() for match in re.finditer(_MINOR_DONOR.tobytes(), bases)]
    mirrored = reverse_complement(_MINOR_DONOR).tobytes()
    minus = [match.end() for match in re.finditer(mirrored, bases)]
    places = first + np.array(plus + minus, dtype=np.int64)
    on_minus = np.arange(len(places)) >= len(plus)
    return Edges(*np.broadcast_arrays(places, on_minus, _DONOR, score, _MINOR_LOG_PROBABILITY))


def _penalties(found: Candidates, weak_flank: float, gc: float) -> Scores:
    """The aligners expect GT and then a purine, or a pyrimidine and then AG."""
    rows = np.arange(len(found.positions))
    is_usual = np.where(
        found.kinds == _DONOR, _reads(found, rows, 2, b"AG"), _reads(found, rows, -1, b"CT")
    )
    return np.where(found.is_gc, gc, weak_flank * ~is_usual)


def _reads(found: Candidates, rows: Positions, distance: int, letters: bytes) -> Mask:
    """Whether one of the letters stands this far along its strand from a site's first base."""
    on_minus = found.on_minus[rows]
    places = found.positions[rows] + np.where(on_minus, 1 - distance, distance)
    fits = np.zeros((2, UNKNOWN + 1), dtype=bool)
    fits[0, encode(letters)] = fits[1, 3 - encode(letters)] = True
    return np.asarray(fits[on_minus.view(np.uint8), found.piece.block.codes[places]])
