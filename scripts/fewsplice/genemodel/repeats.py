"""Find high-copy DNA, such as Alu elements, which self-training would take for splice sites."""

import numpy as np

from fewsplice.dna import DINUCLEOTIDE, SITE_COLUMN, UNKNOWN, WIDTH, Codes, encode

WORD_LENGTH = 12
COPIES = 4
ROWS_AT_ONCE = 8192  # keeps the working arrays small


def find_repeats(pieces: Codes, site: str | None) -> np.ndarray:
    """Which rows, of WIDTH bases each, hold a word that recurs.

    Words are taken beside each AG or GT, on the side of the exon, where true sites differ most.
    Windows around a kind of `site` may overlap, so only their central words are counted. With no
    `site` the rows must not overlap.
    """
    parts = np.array_split(pieces, 1 + len(pieces) // ROWS_AT_ONCE)
    found = [_words_in(part, site) for part in parts]
    distinct, copies = np.unique(
        np.concatenate([words[counted] for _, words, counted in found]), return_counts=True
    )
    recurs = np.zeros(4**WORD_LENGTH, bool)
    recurs[distinct[copies >= COPIES]] = True
    return np.concatenate(
        [
            np.bincount(rows[recurs[words]], minlength=len(part)) > 0
            for part, (rows, words, _) in zip(parts, found, strict=True)
        ]
    )


def _words_in(pieces: Codes, site: str | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each word of known bases: its row, its number, and whether it counts as a copy."""
    kind = site or "acceptor"
    first, second = encode(DINUCLEOTIDE[kind].encode())
    offsets = np.arange(WORD_LENGTH) + (2 if kind == "acceptor" else -WORD_LENGTH)
    start, stop = max(-offsets[0], 0), WIDTH - max(offsets[-1], 1)
    found = (pieces[:, start:stop] == first) & (pieces[:, start + 1 : stop + 1] == second)
    rows, columns = np.divmod(np.flatnonzero(found), stop - start)
    columns += start

    bases, at = pieces.ravel(), rows * WIDTH + columns
    words, known = np.zeros(len(at), np.int32), np.ones(len(at), bool)
    for offset in offsets:
        base = bases[at + offset]
        words = words << 2 | base & 3
        known &= base < UNKNOWN

    counted = columns == SITE_COLUMN[site] if site else known
    return rows[known].astype(np.int16), words[known], counted[known]
