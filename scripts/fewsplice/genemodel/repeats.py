"""Find high-copy DNA, such as Alu elements or satellites, which EM would take for genes."""

import numpy as np

from fewsplice.compiling import compiled
from fewsplice.dna import SITE_COLUMN, UNKNOWN, WIDTH, Codes

WINDOW_WORD = 12
WINDOW_COPIES = 4

GENOME_WORD = 20  # shorter words recur by chance in AT-rich introns
EARLIER_COPIES = 2  # two haplotypes of one gene are no repeat
REPEATED_SHARE = 0.12
_SLOT_BITS = 26
_SCRAMBLE = 0x2545F4914F6CDD1D


def repeated_windows(windows: Codes, site: str) -> np.ndarray:
    """Which windows hold a word that lies beside the site in several.

    Windows may overlap, so only that one word of each counts as a copy. It is on the exon's side,
    where true sites differ most.
    """
    column = SITE_COLUMN[site]
    offset = 2 if site == "acceptor" else -WINDOW_WORD
    beside = windows[:, column + offset :][:, :WINDOW_WORD]
    words = beside[beside.max(axis=1) < UNKNOWN] @ 4 ** np.arange(WINDOW_WORD)[::-1]
    distinct, copies = np.unique(words, return_counts=True)
    recurs = np.zeros(4**WINDOW_WORD, bool)
    recurs[distinct[copies >= WINDOW_COPIES]] = True
    found = np.zeros(len(windows), bool)
    _mark_windows(np.require(windows, np.uint8, ["C", "W", "E"]), column, offset, recurs, found)
    return found


@compiled
def _mark_windows(
    windows: Codes, column: int, offset: int, recurs: np.ndarray, found: np.ndarray
) -> None:
    for row, bases in enumerate(windows):
        for at in range(max(-offset, 0), WIDTH - max(offset + WINDOW_WORD - 1, 1)):
            if (bases[at] == bases[column]) & (bases[at + 1] == bases[column + 1]):
                word, highest = 0, 0
                for base in bases[at + offset : at + offset + WINDOW_WORD]:
                    word, highest = word << 2 | base & 3, max(highest, base)
                found[row] |= highest < UNKNOWN and recurs[word]


class RepeatFinder:
    """Marks the DNA that it has been shown before, on either strand.

    The first copies of a repeat pass, so a family counts about as much as one gene does.
    """

    def __init__(self) -> None:
        self._copies = np.zeros(1 << _SLOT_BITS, np.uint8)

    def find(self, codes: Codes) -> np.ndarray:
        """Whether each WIDTH bases of `codes` are a repeat."""
        words, repeated = np.zeros((2, -(-len(codes) // WIDTH)), np.int32)
        _count_repeated(np.require(codes, np.uint8, ["C", "W"]), self._copies, words, repeated)
        return repeated > REPEATED_SHARE * words


@compiled
def _count_repeated(
    codes: Codes, copies: np.ndarray, words: np.ndarray, repeated: np.ndarray
) -> None:
    word = other_strand = known = 0
    for at, base in enumerate(codes):
        known = known + 1 if base < UNKNOWN else 0
        word = (word << 2 | base & 3) & 4**GENOME_WORD - 1
        other_strand = other_strand >> 2 | (3 - (base & 3)) << 2 * (GENOME_WORD - 1)
        slot = min(word, other_strand) * _SCRAMBLE >> 64 - _SLOT_BITS & len(copies) - 1
        if known >= GENOME_WORD:
            words[at // WIDTH] += 1
            repeated[at // WIDTH] += copies[slot] >= EARLIER_COPIES
            copies[slot] = min(copies[slot] + 1, EARLIER_COPIES)
