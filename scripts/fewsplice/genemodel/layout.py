"""The states and signals of the gene model, and the moves between them before any data is seen.

    exon --donor--> HEAD -> BODY -> TAIL --branch point--> SPACER --acceptor--> exon

The rates here are round guesses at any eukaryote's genes. Training replaces them.
"""

from collections.abc import Collection

import numpy as np

from fewsplice.dna import BASES, SITE_COLUMN
from fewsplice.genemodel.trellis import MOTIF_WORDS, STATES, Geometry

CODING = (0, 1, 2)  # one state for each position in a codon
ANTISENSE = (3, 4, 5)  # a gene on the other strand
NONCODING = 6  # an exon outside the reading frame
HEAD = 7
# Introns and intergenic DNA vary in composition. Given too few states, they take over the exons'.
BODY = (8, 9, 10, 11, 12)
REPEAT = BODY[-1]
TAIL = 13
SPACER = (14, 15)

# Each signal as IUPAC letters, with its anchor, the part that must match, in brackets. A donor
# matches mostly in the intron or mostly in the exon. The near acceptor has no pyrimidine tract,
# and so can follow a branch point closely, as in fungi.
SIGNALS = {
    "donor": "MAG[GT]RAGTNN",
    "exonic_donor": "MAG[GT]RAGTNN",
    "acceptor": "YYYYYYYYYYNY[AG]GNN",
    "near_acceptor": "NNNY[AG]GNN",
    "branch_point": "NY[TNA]Y",
}
DONOR, EXONIC_DONOR, ACCEPTOR, NEAR_ACCEPTOR, BRANCH_POINT = range(len(SIGNALS))
MATCHES = {**{base: base for base in BASES}, "N": BASES, "Y": "CT", "R": "AG", "M": "AC"}

# The offset of the anchor's last base in a window.
ANCHOR_COLUMN = {site: column + 1 for site, column in SITE_COLUMN.items()}


def _geometry() -> Geometry:
    anchored = np.zeros(2 * MOTIF_WORDS, np.uint8)
    first, stop = [], []
    for signal, pattern in enumerate(SIGNALS.values()):
        before, anchor, after = pattern.replace("]", "[").split("[")
        words = [1]
        for letter in anchor.rjust(3, "N"):
            words = [4 * word + BASES.index(base) for word in words for base in MATCHES[letter]]
        anchored[words] |= 1 << signal
        if len(anchor) == 2:  # also found straight after an unknown base
            anchored[16 + words[0] % 16] |= 1 << signal
        first.append(1 - len(before + anchor))
        stop.append(1 + len(after))
    return Geometry(
        anchored, np.array(first), np.array(stop), np.cumsum(np.subtract(stop, first)) - stop
    )


GEOMETRY = _geometry()


def prior_start() -> np.ndarray:
    start = np.ones((1, STATES))
    start[0, [*ANTISENSE, HEAD, TAIL, *SPACER]] = 0.3
    start[0, [*CODING, NONCODING, *BODY]] = 2
    return start / start.sum()


def prior_moves(without: Collection[str]) -> np.ndarray:
    """From each state: the chance of each next state, then of each signal. Zeros stay zero."""
    moves = np.zeros((STATES, STATES + len(SIGNALS)))
    *donors, acceptor, near_acceptor, branch_point = range(STATES, STATES + len(SIGNALS))
    rare = 1e-3
    for codon in (CODING, ANTISENSE):
        moves[codon, codon if "reading_frame" in without else np.roll(codon, -1)] = 1
        moves[codon, NONCODING] = rare
        moves[NONCODING, codon] = rare / 2
    moves[np.ix_(CODING, donors)] = 0.002
    moves[np.ix_(ANTISENSE, BODY)] = rare / len(BODY)
    moves[np.ix_(BODY, ANTISENSE)] = rare / 10
    moves[NONCODING, BODY] = rare / 2
    moves[NONCODING, [NONCODING, *donors]] = 1, rare / 2, rare / 2
    moves[HEAD, BODY] = 0.008
    moves[HEAD, [HEAD, TAIL]] = 1, 0.04
    for body in BODY:
        moves[body, BODY] = rare
        moves[body, [body, TAIL, NONCODING]] = 1, 0.003, rare
    moves[TAIL, [TAIL, SPACER[0], branch_point]] = 1, 0.02, 0.06
    moves[SPACER[0], [*SPACER, acceptor, near_acceptor]] = 1, 0.1, 0.1, 0.01
    moves[SPACER[1], [SPACER[1], acceptor]] = 1, 0.1
    moves[:, STATES:] *= [name not in without for name in SIGNALS]
    return moves / moves.sum(axis=1, keepdims=True)


def prior_landings() -> np.ndarray:
    """From each signal: the chance of each state after it."""
    land = np.zeros((len(SIGNALS), STATES))
    land[[DONOR, EXONIC_DONOR], HEAD] = land[BRANCH_POINT, SPACER[0]] = 1
    land[np.ix_([ACCEPTOR, NEAR_ACCEPTOR], [*CODING, NONCODING])] = 1, 1, 1, 0.25
    return land / land.sum(axis=1, keepdims=True)
