"""The compiled loops that find candidates and repeats."""

import numpy as np

from fewsplice.compiling import standalone
from fewsplice.dna import UNKNOWN, WIDTH, Codes

_SCRAMBLE = 0x2545F4914F6CDD1D


@standalone
def find_pairs(
    codes: Codes, type_of_pair: np.ndarray, positions: np.ndarray, types: np.ndarray
) -> int:
    """List the pairs of bases that have a type, and return how many there are."""
    found = 0
    for at in range(len(codes) - 1):
        # Writing first and counting afterwards leaves no branch to mispredict.
        number = type_of_pair[codes[at], codes[at + 1]]
        positions[found], types[found] = at, number
        found += number >= 0
    return found


@standalone
def mark_windows(
    windows: Codes, column: int, offset: int, length: int, recurs: np.ndarray, found: np.ndarray
) -> None:
    """Mark each window that has a recurring word at `offset` from any copy of its dinucleotide."""
    for row in range(len(windows)):
        bases = windows[row]
        for at in range(max(-offset, 0), WIDTH - max(offset + length - 1, 1)):
            if (bases[at] == bases[column]) & (bases[at + 1] == bases[column + 1]):
                word, highest = 0, 0
                for place in range(at + offset, at + offset + length):
                    word, highest = word << 2 | bases[place] & 3, max(highest, bases[place])
                found[row] |= highest < UNKNOWN and recurs[word]


@standalone
def count_repeated(
    codes: Codes, length: int, enough: int, copies: np.ndarray, tallies: np.ndarray
) -> None:
    """For each WIDTH bases, count the words, and those that `copies` has seen `enough` times."""
    word = other_strand = known = 0
    for at in range(len(codes)):
        base = codes[at]
        known = known + 1 if base < UNKNOWN else 0
        word = (word << 2 | base & 3) & (1 << 2 * length) - 1
        other_strand = other_strand >> 2 | (3 - (base & 3)) << 2 * (length - 1)
        if known >= length:
            slot = min(word, other_strand) * _SCRAMBLE >> 38 & len(copies) - 1
            tallies[0, at // WIDTH] += 1
            tallies[1, at // WIDTH] += copies[slot] >= enough
            copies[slot] = min(copies[slot] + 1, enough)


@standalone
def count_tandem_mismatches(codes: Codes, places: np.ndarray, fewest: np.ndarray) -> None:
    """How nearly the 30 bases at each place recur 13 to 24 bases on, as any short period does."""
    for i in range(len(places)):
        around, word = codes[places[i] - 24 :], 0
        for at in range(30):
            word = word << 2 | around[at] & 3
        later, least = word, 30
        for period in range(1, 25):
            later = later << 2 | around[29 + period] & 3
            if period > 12:
                least = min(least, _differing_bases(word ^ later))
        fewest[i] = least


@standalone
def _differing_bases(bits: int) -> int:
    """How many of the lowest 30 pairs of bits are not zero."""
    bits = (bits | bits >> 1) & 0x0555555555555555
    bits = (bits + (bits >> 2)) & 0x3333333333333333
    bits = (bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F
    return bits * 0x0101010101010101 >> 56
