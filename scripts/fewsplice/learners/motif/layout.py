"""The states and signals of the gene model, and the moves between them before any data is seen.

    exon --donor--> HEAD -> BODY -> TAIL --branch point--> SPACER --acceptor--> exon

The rates here are round guesses at any eukaryote's genes. Training replaces them.
"""

import numpy as np

from fewsplice.dna import BASES, SITE_COLUMN
from fewsplice.learners.motif.trellis import MOTIF_WORDS, STATES, Geometry

# A coding class has one state for each position in a codon.
CODING = ((0, 1, 2), (3, 4, 5))
ANTISENSE = (6, 7, 8)
NONCODING = 9
HEAD = 10
BODY = (11, 12)
TAIL = 13
SPACER = (14, 15)

# Each signal as IUPAC letters, with its anchor: the part that must match, in brackets.
SIGNALS = {
    "donor": "MAG[GT]RAGT",
    "acceptor": "YYYYYYYYYYNY[AG]GNN",
    "branch": "NY[TNA]YN",
}
DONOR, ACCEPTOR, BRANCH = range(len(SIGNALS))
MATCHES = {**{base: base for base in BASES}, "N": BASES, "Y": "CT", "R": "AG", "M": "AC"}

# The offset of the anchor's last base in a window.
ANCHOR_COLUMN = {site: column + 1 for site, column in SITE_COLUMN.items()}


def _geometry() -> Geometry:
    anchored = np.full(2 * MOTIF_WORDS, -1, np.int8)
    first, stop = [], []
    for signal, pattern in enumerate(SIGNALS.values()):
        before, anchor, after = pattern.replace("]", "[").split("[")
        words = [1]
        for letter in anchor.rjust(3, "N"):
            words = [4 * word + BASES.index(base) for word in words for base in MATCHES[letter]]
        anchored[words] = signal
        if len(anchor) == 2:  # also found straight after an unknown base
            anchored[16 + words[0] % 16] = signal
        first.append(1 - len(before + anchor))
        stop.append(1 + len(after))
    return Geometry(
        anchored, np.array(first), np.array(stop), np.cumsum(np.subtract(stop, first)) - stop
    )


GEOMETRY = _geometry()


def prior_start() -> np.ndarray:
    start = np.ones(STATES)
    start[[*ANTISENSE, HEAD, TAIL, *SPACER]] = 0.3
    start[[NONCODING, *BODY]] = 3
    return start / start.sum()


def prior_moves() -> np.ndarray:
    """From each state: the chance of each next state, then of each signal. Zeros stay zero."""
    moves = np.zeros((STATES, STATES + len(SIGNALS)))
    donor, acceptor, branch = STATES + DONOR, STATES + ACCEPTOR, STATES + BRANCH
    rare = 1e-3
    for codon in (*CODING, ANTISENSE):
        moves[codon, np.roll(codon, -1)] = 1
        moves[codon, NONCODING] = rare
        moves[NONCODING, codon] = rare / 2
    for codon, other in (CODING, CODING[::-1]):
        moves[codon, np.roll(other, -1)] = rare
        moves[codon, donor] = 0.004
    moves[ANTISENSE, BODY[1]] = rare
    moves[BODY[1], ANTISENSE] = rare / 3
    moves[NONCODING, [NONCODING, *BODY, donor]] = 1, rare, rare, rare
    moves[HEAD, [HEAD, *BODY, TAIL]] = 1, 0.02, 0.02, 0.04
    for body, other_body in (BODY, BODY[::-1]):
        moves[body, [body, other_body, TAIL, NONCODING]] = 1, 0.003, 0.003, rare
    moves[TAIL, [TAIL, branch, SPACER[0]]] = 1, 0.06, 0.02
    moves[SPACER[0], [*SPACER, acceptor]] = 1, 0.1, 0.1
    moves[SPACER[1], [SPACER[1], acceptor]] = 1, 0.1
    return moves / moves.sum(axis=1, keepdims=True)


def prior_landings() -> np.ndarray:
    """From each signal: the chance of each state after it."""
    land = np.zeros((len(SIGNALS), STATES))
    land[DONOR, HEAD] = land[BRANCH, SPACER[0]] = 1
    land[ACCEPTOR, np.ravel(CODING)] = 1
    land[ACCEPTOR, NONCODING] = 0.5
    return land / land.sum(axis=1, keepdims=True)
