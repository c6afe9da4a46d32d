"""The site model's states and signals, and the moves between them before any data is seen.

    exon --donor--> HEAD -> BODY -> TAIL --branch point--> SPACER --acceptor--> exon

To add a state or a signal, give it a row in its table and a way in and out in `prior_moves`.
The rates here are round guesses at any eukaryote's genes. Training replaces them.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from fewsplice.dna import BASES, SITE_COLUMN

CHAIN_WORDS = 4**5  # a state emits a base given the four before it
MOTIF_WORDS = 4**3  # a signal, given the two before it


class State(NamedTuple):
    role: str
    share: float  # of sequences that begin in it, relative to the others
    tilt: tuple[float, ...] = (1, 1, 1, 1)  # multiplies the odds of A, C, G and T


T_RICH = (1, 0.87, 0.87, 1.15)
STATES = (
    *[State("coding", 2)] * 3,  # one for each position in a codon
    *[State("antisense", 0.3)] * 3,  # a gene on the other strand
    State("noncoding", 2),  # an exon outside the reading frame
    State("head", 0.3, T_RICH),
    # Introns and intergenic DNA vary. Given too few states, they take over the exons'.
    State("body", 2, T_RICH),
    State("body", 2, (1.5, 1, 1, 1.5)),
    State("body", 2, (1.3, 0.8, 1.2, 0.8)),
    State("body", 2, (0.8, 1.2, 0.8, 1.3)),
    State("body", 2, (1, 1.5, 1.5, 1)),
    State("tail", 0.3, T_RICH),
    *[State("spacer", 0.3, (0.8, 1, 0.7, 1.4))] * 2,
)


def _states(role: str) -> list[int]:
    return [number for number, state in enumerate(STATES) if state.role == role]


CODING, ANTISENSE, BODY, SPACER = map(_states, ("coding", "antisense", "body", "spacer"))
(NONCODING,), (HEAD,), (TAIL,) = map(_states, ("noncoding", "head", "tail"))
REPEAT = BODY[-1]


class Signal(NamedTuple):
    pattern: str  # IUPAC letters, with the anchor, the part that must match, in brackets
    favour: list[float]  # how strongly each letter is preferred


MUST = 1e6
SIGNALS = {
    # A donor matches mostly in the intron or mostly in the exon.
    "donor": Signal("MAG[GT]RAGTNN", [1, 1.5, 3, MUST, MUST, 8, 8, 20, 5, 1, 1]),
    "exonic_donor": Signal("MAG[GT]RAGTNN", [2, 6, 20, MUST, MUST, 3, 2, 2, 1.5, 1, 1]),
    "acceptor": Signal("YYYYYYYYYYNY[AG]GNN", [2] * 10 + [1, 20, MUST, MUST, 2, 1, 1]),
    # With no pyrimidine tract it can follow a branch point closely, as in fungi.
    "near_acceptor": Signal("NNNY[AG]GNN", [1, 1, 1, 20, MUST, MUST, 2, 1, 1]),
    "branch_point": Signal("NY[TNA]Y", [1, 3, MUST, 1, MUST, 3]),
    # The rest of a GC donor makes up for its mismatch.
    "gc_donor": Signal("MA[GGC]AAGTNN", [3, 30, MUST, MUST, MUST, 30, 10, 30, 6, 1, 1]),
}
SIGNAL_NUMBER = {name: number for number, name in enumerate(SIGNALS)}
DONORS = [SIGNAL_NUMBER[name] for name in ("donor", "exonic_donor", "gc_donor")]
ACCEPTORS = [SIGNAL_NUMBER[name] for name in ("acceptor", "near_acceptor")]
MATCHES = {**{base: base for base in BASES}, "N": BASES, "Y": "CT", "R": "AG", "M": "AC"}

# The offset of the anchor's last base in a window.
ANCHOR_COLUMN = {site: column + 1 for site, column in SITE_COLUMN.items()}


class Geometry(NamedTuple):
    """Where signals can be. Offsets count from the last base of the anchor."""

    anchored: np.ndarray  # for each word of up to three bases, a bit for each signal it anchors
    first: np.ndarray  # the offset of each signal's first base
    stop: np.ndarray  # the offset just past its last base
    row: np.ndarray  # the row of `motifs` at offset 0


def _geometry() -> Geometry:
    anchored = np.zeros(2 * MOTIF_WORDS, np.min_scalar_type(2 ** len(SIGNALS) - 1))
    first, stop = [], []
    for number, signal in enumerate(SIGNALS.values()):
        before, anchor, after = signal.pattern.replace("]", "[").split("[")
        words = [1]
        for letter in anchor.rjust(3, "N"):
            words = [4 * word + BASES.index(base) for word in words for base in MATCHES[letter]]
        anchored[words] |= 1 << number
        if len(anchor) == 2:  # also found straight after an unknown base
            anchored[16 + words[0] % 16] |= 1 << number
        first.append(1 - len(before + anchor))
        stop.append(1 + len(after))
    return Geometry(
        anchored, np.array(first), np.array(stop), np.cumsum(np.subtract(stop, first)) - stop
    )


GEOMETRY = _geometry()


def prior_start() -> np.ndarray:
    start = np.array([[state.share for state in STATES]])
    return start / start.sum()


def prior_moves(without: Collection[str]) -> np.ndarray:
    """From each state: the chance of each next state, then of each signal. Zeros stay zero."""
    moves = np.zeros((len(STATES), len(STATES) + len(SIGNALS)))
    into = {name: len(STATES) + number for name, number in SIGNAL_NUMBER.items()}
    donors, donor_shares = [len(STATES) + each for each in DONORS], np.array([1, 1, 0.02])
    rare = 1e-3
    for codon in (CODING, ANTISENSE):
        moves[codon, codon if "reading_frame" in without else np.roll(codon, -1)] = 1
        moves[codon, NONCODING] = rare
        moves[NONCODING, codon] = rare / 2
    moves[np.ix_(CODING, donors)] = 0.002 * donor_shares
    moves[np.ix_(ANTISENSE, BODY)] = rare / len(BODY)
    moves[np.ix_(BODY, ANTISENSE)] = rare / 10
    moves[NONCODING, NONCODING] = 1
    moves[NONCODING, BODY] = rare / 2
    moves[NONCODING, donors] = rare / 2 * donor_shares
    moves[HEAD, BODY] = 0.008
    moves[HEAD, [HEAD, TAIL]] = 1, 0.04
    for body in BODY:
        moves[body, BODY] = rare
        moves[body, [body, TAIL, NONCODING]] = 1, 0.003, rare
    moves[TAIL, [TAIL, SPACER[0], into["branch_point"]]] = 1, 0.02, 0.06
    moves[SPACER[0], [*SPACER, into["acceptor"], into["near_acceptor"]]] = 1, 0.1, 0.1, 0.01
    moves[SPACER[1], [SPACER[1], into["acceptor"]]] = 1, 0.1
    moves[:, len(STATES) :] *= [name not in without for name in SIGNALS]
    return moves / moves.sum(axis=1, keepdims=True)


def prior_landings() -> np.ndarray:
    """From each signal: the chance of each state after it."""
    land = np.zeros((len(SIGNALS), len(STATES)))
    land[DONORS, HEAD] = land[SIGNAL_NUMBER["branch_point"], SPACER[0]] = 1
    land[np.ix_(ACCEPTORS, [*CODING, NONCODING])] = 1, 1, 1, 0.25
    return land / land.sum(axis=1, keepdims=True)
