"""The model before training: the data's own composition, tilted by textbook biology."""

import numpy as np

from fewsplice.dna import BASES, UNKNOWN, Codes, encode, reverse_complement
from fewsplice.learners.encoding import kmer_codes
from fewsplice.learners.motif import layout
from fewsplice.learners.motif.model import GeneModel
from fewsplice.learners.motif.smoothing import conditional, refine
from fewsplice.learners.motif.trellis import CHAIN_WORDS, MOTIF_WORDS, STATES

# Tilts multiply the odds of A, C, G and T.
GC_RICH = np.array([1, 1.15, 1.15, 1])
T_RICH = np.array([1, 0.87, 0.87, 1.15])
PYRIMIDINE_RICH = np.array([0.8, 1, 0.7, 1.4])
# Codons tend to read purine, not G, pyrimidine.
CODON = np.array([[1.1, 0.9, 1.3, 0.8], [1.15, 1.1, 0.8, 1], [0.9, 1.1, 1, 1]])
STOP_CODONS = (b"TAA", b"TAG", b"TGA")
STOP_IN_FRAME = 1e-3
# The spliceosome takes the first AG after the branch point.
SKIPPED_AG = 0.1
# How much each letter of a signal's pattern is favoured; ANCHOR means that it must match.
ANCHOR = 1e6
CONSENSUS = {
    "donor": [1.5, 3, 6, ANCHOR, ANCHOR, 5, 4, 8, 3],
    "acceptor": [2] * 10 + [1, 20, ANCHOR, ANCHOR, 2, 1, 1],
    "branch": [1, 3, ANCHOR, 1, ANCHOR, 3, 1],
}
BACKGROUND_CAUTION = (3, 5, 8, 12, 20)


def prior_model(windows: Codes) -> GeneModel:
    words = kmer_codes(windows, 5)[kmer_codes(windows // UNKNOWN, 5) == 0]
    counts = np.bincount(words, minlength=CHAIN_WORDS)[None]
    short_counts = counts.reshape(1, -1, MOTIF_WORDS).sum(axis=1)
    return GeneModel(
        layout.prior_start()[None],
        layout.prior_moves(),
        layout.prior_landings(),
        conditional(_background(counts, BACKGROUND_CAUTION) * _chain_tilts()),
        conditional(_background(short_counts, BACKGROUND_CAUTION[:3]) * _motif_tilts()),
    )


def _background(counts: np.ndarray, caution: tuple[int, ...]) -> np.ndarray:
    return refine(np.full(counts.shape, 0.25), counts, caution)


def _ending_with(codes: Codes) -> slice:
    """The columns of all the words that end with these bases."""
    return slice(int(kmer_codes(codes[None], len(codes))[0, 0]), None, 4 ** len(codes))


def _chain_tilts() -> np.ndarray:
    by_base = np.ones((STATES, 4))
    by_base[list(layout.CODING[0])] = CODON * GC_RICH
    by_base[list(layout.CODING[1])] = CODON * GC_RICH**2
    by_base[list(layout.ANTISENSE)] = CODON[::-1, ::-1] * GC_RICH
    by_base[[layout.HEAD, layout.BODY[0], layout.TAIL]] = T_RICH
    by_base[layout.BODY[1]] = GC_RICH**-3
    by_base[list(layout.SPACER)] = PYRIMIDINE_RICH
    tilts = np.tile(by_base, CHAIN_WORDS // 4)
    for stop in map(encode, STOP_CODONS):
        tilts[[codon[2] for codon in layout.CODING], _ending_with(stop)] *= STOP_IN_FRAME
        tilts[layout.ANTISENSE[2], _ending_with(reverse_complement(stop))] *= STOP_IN_FRAME
    tilts[layout.SPACER, _ending_with(encode(b"AG"))] *= SKIPPED_AG
    return tilts


def _motif_tilts() -> np.ndarray:
    by_base = [
        [favour if base in layout.MATCHES[letter] else 1 for base in BASES]
        for name, pattern in layout.SIGNALS.items()
        for letter, favour in zip(filter(str.isalpha, pattern), CONSENSUS[name], strict=True)
    ]
    tilts = np.tile(np.array(by_base, float), MOTIF_WORDS // 4)
    anchor = layout.GEOMETRY.row[layout.ACCEPTOR]
    tract = slice(anchor + layout.GEOMETRY.first[layout.ACCEPTOR], anchor - 1)
    tilts[tract, _ending_with(encode(b"AG"))] *= SKIPPED_AG
    return tilts
