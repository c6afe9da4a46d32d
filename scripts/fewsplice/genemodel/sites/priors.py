"""The model before training: the data's own composition, tilted by textbook biology."""

from collections.abc import Collection

import numpy as np

from fewsplice.dna import BASES, UNKNOWN, Codes
from fewsplice.genemodel.genetic_code import amino_acids
from fewsplice.genemodel.settings import Settings
from fewsplice.genemodel.sites import layout
from fewsplice.genemodel.sites.layout import CHAIN_WORDS, MOTIF_WORDS, MUST
from fewsplice.genemodel.sites.model import SiteModel
from fewsplice.genemodel.smoothing import chain_of, conditional
from fewsplice.learners.encoding import kmer_codes

WOBBLE_TILT = (1, 1.8, 1.8, 1)  # multiplies the odds of A, C, G and T at the end of a codon

# The spliceosome takes the first AG after the branch point.
ENDS_WITH_AG = slice(4 * BASES.index("A") + BASES.index("G"), None, 16)
SKIPPED_AG = 0.1

# The rough percentage of each amino acid in proteins.
AMINO_ACID_PERCENT = {
    amino_acid: percent
    for percent, letters in enumerate(["", "W", "CHM", "Y", "FNQ", "DIPR", "GKTV", "AE", "S", "L"])
    for amino_acid in letters
} | {"*": 0.003}


def count_words(sequences: Codes) -> np.ndarray:
    """How often each of the chains' words occurs."""
    known = kmer_codes(sequences // UNKNOWN, 5) == 0
    return np.bincount(kmer_codes(sequences, 5)[known], minlength=CHAIN_WORDS)


def prior_model(word_counts: np.ndarray, settings: Settings) -> SiteModel:
    without, caution = settings.without, settings.background_caution
    triplet_counts = word_counts.reshape(-1, MOTIF_WORDS).sum(axis=0)
    background = chain_of(word_counts, caution)
    chains = conditional(background * _chain_tilts())
    if "genetic_code" not in without and "reading_frame" not in without:
        codons = _codon_usage(triplet_counts + 10, settings.genetic_code)
        # What the data says about context beyond the codon counts at half strength.
        context = np.sqrt(background / _chains_by_phase(triplet_counts + 10))
        antisense = codons.reshape(4, 4, 4)[::-1, ::-1, ::-1].T
        for states, usage in ((layout.CODING, codons), (layout.ANTISENSE, antisense)):
            chains[states] = conditional(_chains_by_phase(usage) * context)
    motifs = chain_of(triplet_counts, caution[:3]) * motif_tilts(without)
    return SiteModel(
        layout.prior_start(),
        layout.prior_moves(without),
        layout.prior_landings(),
        chains,
        conditional(motifs),
    )


def _codon_usage(triplet_counts: np.ndarray, genetic_code: int) -> np.ndarray:
    """Share each amino acid among its codons, favouring those common in the data."""
    meanings = np.array(list(amino_acids(genetic_code)))
    synonymous = meanings[:, None] == meanings
    weights = np.sqrt(triplet_counts) * np.tile(WOBBLE_TILT, 16)
    percent = np.array([AMINO_ACID_PERCENT[amino_acid] for amino_acid in meanings])
    return percent * weights / (synonymous * weights).sum(axis=1)


def _chains_by_phase(codons: np.ndarray) -> np.ndarray:
    """The three chains that emit independent codons with these frequencies."""
    prefixes = (codons.reshape(1, 4**length, -1).sum(axis=2) for length in (1, 2, 3))
    return np.vstack([np.tile(conditional(row), CHAIN_WORDS // row.size) for row in prefixes])


def _chain_tilts() -> np.ndarray:
    tilts = np.tile([state.tilt for state in layout.STATES], CHAIN_WORDS // 4)
    tilts[layout.SPACER, ENDS_WITH_AG] *= SKIPPED_AG
    return tilts


def motif_tilts(without: Collection[str]) -> np.ndarray:
    by_base = [
        [favour if base in layout.MATCHES[letter] else 1 for base in BASES]
        for signal in layout.SIGNALS.values()
        for letter, favour in zip(filter(str.isalpha, signal.pattern), signal.favour, strict=True)
    ]
    tilts = np.tile(np.array(by_base, float), MOTIF_WORDS // 4)
    if "consensus" in without:
        return np.where(tilts == MUST, MUST, 1)
    acceptor = layout.SIGNAL_NUMBER["acceptor"]
    anchor = layout.GEOMETRY.row[acceptor]
    tilts[anchor + layout.GEOMETRY.first[acceptor] : anchor - 1, ENDS_WITH_AG] *= SKIPPED_AG
    return tilts
