"""Find high-copy DNA, such as Alu elements or satellites, which EM would take for genes."""

import math

import numpy as np

from fewsplice.dna import SITE_COLUMN, UNKNOWN, WIDTH, Codes
from fewsplice.genemodel.candidates import KERNELS, Sites
from fewsplice.genemodel.stretches import Stretches

WINDOW_WORD = 12
WINDOW_COPIES = 4

GENOME_WORD = 20  # shorter words recur by chance in AT-rich introns
EARLIER_COPIES = 2  # two haplotypes of one gene are no repeat
REPEATED_SHARE = 0.12
_SLOTS = 1 << 26

TANDEM_MISMATCHES = 3  # in 30 bases
UNLIKELY, RULED_OUT = -8.0, -15.0  # log-odds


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
    KERNELS.mark_windows(np.ascontiguousarray(windows), column, offset, WINDOW_WORD, recurs, found)
    return found


def outside_tandems(strand: Stretches, sites: Sites) -> Sites:
    """Rule out the candidates in telomeres and microsatellites, whose many small odds add up."""
    rows = np.flatnonzero(sites.log_odds > UNLIKELY)
    mismatches = np.empty(len(rows), np.int64)
    KERNELS.count_tandem_mismatches(strand.codes, sites.positions[rows], mismatches)
    log_odds = sites.log_odds.copy()
    log_odds[rows[mismatches <= TANDEM_MISMATCHES]] = RULED_OUT
    return sites._replace(log_odds=log_odds)


class RepeatFinder:
    """Marks the DNA that it has been shown before, on either strand.

    The first copies of a repeat pass, so a family counts about as much as one gene does.
    """

    def __init__(self) -> None:
        self._copies = np.zeros(_SLOTS, np.uint8)

    def find(self, codes: Codes) -> np.ndarray:
        """Whether each WIDTH bases of `codes` are a repeat."""
        tallies = np.zeros((2, math.ceil(len(codes) / WIDTH)), np.int32)
        KERNELS.count_repeated(codes, GENOME_WORD, EARLIER_COPIES, self._copies, tallies)
        words, repeated = tallies
        return repeated > REPEATED_SHARE * words
