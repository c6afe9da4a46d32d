"""The model before training: the data's own composition, tilted by textbook biology."""

from collections.abc import Collection

import numpy as np

from fewsplice.dna import BASES, UNKNOWN, Codes
from fewsplice.genemodel import layout
from fewsplice.genemodel.model import GeneModel
from fewsplice.genemodel.smoothing import conditional, refine
from fewsplice.genemodel.trellis import CHAIN_WORDS, MOTIF_WORDS, STATES
from fewsplice.learners.encoding import kmer_codes

# Tilts multiply the odds of A, C, G and T.
T_RICH = (1, 0.87, 0.87, 1.15)
BODY_TILTS = (
    T_RICH,
    (1.5, 1, 1, 1.5),
    (1.3, 0.8, 1.2, 0.8),
    (0.8, 1.2, 0.8, 1.3),
    (1, 1.5, 1.5, 1),
)
SPACER_TILT = (0.8, 1, 0.7, 1.4)
WOBBLE_TILT = (1, 1.8, 1.8, 1)

# The spliceosome takes the first AG after the branch point.
ENDS_WITH_AG = slice(4 * BASES.index("A") + BASES.index("G"), None, 16)
SKIPPED_AG = 0.1

# How strongly each letter of a signal's pattern is favoured.
MUST = 1e6
CONSENSUS = {
    "donor": [1, 1.5, 3, MUST, MUST, 8, 8, 20, 5, 1, 1],
    "exonic_donor": [2, 6, 20, MUST, MUST, 3, 2, 2, 1.5, 1, 1],
    "acceptor": [2] * 10 + [1, 20, MUST, MUST, 2, 1, 1],
    "near_acceptor": [1, 1, 1, 20, MUST, MUST, 2, 1, 1],
    "branch_point": [1, 3, MUST, 1, MUST, 3],
}

# The standard code from AAA to TTT, and the rough percentage of each amino acid in proteins.
GENETIC_CODE = "KNKNTTTTRSRSIIMIQHQHPPPPRRRRLLLLEDEDAAAAGGGGVVVV*Y*YSSSS*CWCLFLF"
AMINO_ACID_PERCENT = {
    amino_acid: percent
    for percent, amino_acids in enumerate(
        ["", "W", "CHM", "Y", "FNQ", "DIPR", "GKTV", "AE", "S", "L"]
    )
    for amino_acid in amino_acids
} | {"*": 0.003}

BACKGROUND_CAUTION = (20, 40, 40, 80, 160)


def count_words(sequences: Codes) -> np.ndarray:
    """How often each of the chains' words occurs."""
    known = kmer_codes(sequences // UNKNOWN, 5) == 0
    return np.bincount(kmer_codes(sequences, 5)[known], minlength=CHAIN_WORDS)


def prior_model(word_counts: np.ndarray, without: Collection[str] = ()) -> GeneModel:
    triplet_counts = word_counts.reshape(-1, MOTIF_WORDS).sum(axis=0)
    background = _chain_of(word_counts, BACKGROUND_CAUTION)
    chains = conditional(background * _chain_tilts())
    if "genetic_code" not in without and "reading_frame" not in without:
        codons = _codon_usage(triplet_counts + 10)
        # What the data says about context beyond the codon counts at half strength.
        context = np.sqrt(background / _chains_by_phase(triplet_counts + 10))
        antisense = codons.reshape(4, 4, 4)[::-1, ::-1, ::-1].T
        for states, usage in ((layout.CODING, codons), (layout.ANTISENSE, antisense)):
            chains[list(states)] = conditional(_chains_by_phase(usage) * context)
    motifs = _chain_of(triplet_counts, BACKGROUND_CAUTION[:3]) * _motif_tilts(without)
    return GeneModel(
        layout.prior_start(),
        layout.prior_moves(without),
        layout.prior_landings(),
        chains,
        conditional(motifs),
    )


def _chain_of(counts: np.ndarray, caution: tuple[int, ...]) -> np.ndarray:
    return refine(np.full((1, len(counts)), 0.25), counts[None], caution)


def _codon_usage(triplet_counts: np.ndarray) -> np.ndarray:
    """Share each amino acid among its codons, favouring those common in the data."""
    amino_acids = np.array(list(GENETIC_CODE))
    synonymous = amino_acids[:, None] == amino_acids
    weights = np.sqrt(triplet_counts) * np.tile(WOBBLE_TILT, 16)
    percent = np.array([AMINO_ACID_PERCENT[amino_acid] for amino_acid in GENETIC_CODE])
    return percent * weights / (synonymous * weights).sum(axis=1)


def _chains_by_phase(codons: np.ndarray) -> np.ndarray:
    """The three chains that emit independent codons with these frequencies."""
    prefixes = (codons.reshape(1, 4**length, -1).sum(axis=2) for length in (1, 2, 3))
    return np.vstack([np.tile(conditional(row), CHAIN_WORDS // row.size) for row in prefixes])


def _chain_tilts() -> np.ndarray:
    by_base = np.ones((STATES, 4))
    by_base[[layout.HEAD, layout.TAIL]] = T_RICH
    by_base[list(layout.BODY)] = BODY_TILTS
    by_base[list(layout.SPACER)] = SPACER_TILT
    tilts = np.tile(by_base, CHAIN_WORDS // 4)
    tilts[layout.SPACER, ENDS_WITH_AG] *= SKIPPED_AG
    return tilts


def _motif_tilts(without: Collection[str]) -> np.ndarray:
    by_base = [
        [favour if base in layout.MATCHES[letter] else 1 for base in BASES]
        for name, pattern in layout.SIGNALS.items()
        for letter, favour in zip(filter(str.isalpha, pattern), CONSENSUS[name], strict=True)
    ]
    tilts = np.tile(np.array(by_base, float), MOTIF_WORDS // 4)
    if "consensus" in without:
        return np.where(tilts == MUST, MUST, 1)
    anchor = layout.GEOMETRY.row[layout.ACCEPTOR]
    tilts[anchor + layout.GEOMETRY.first[layout.ACCEPTOR] : anchor - 1, ENDS_WITH_AG] *= SKIPPED_AG
    return tilts
