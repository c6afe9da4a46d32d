"""What a gene model learnt, in the forms that people read: base frequencies and lengths."""

from typing import NamedTuple

import numpy as np
from Bio.Data.IUPACData import ambiguous_dna_values

from fewsplice.dna import BASES
from fewsplice.genemodel.genes import grammar
from fewsplice.genemodel.genes.grammar import NEAR, TAIL_SCALES
from fewsplice.genemodel.genes.model import GeneStructure
from fewsplice.genemodel.model import GeneModel
from fewsplice.genemodel.sites.layout import GEOMETRY, SIGNAL_NUMBER, SPACER, STATES
from fewsplice.genemodel.sites.model import SiteModel

_IUPAC = {frozenset(bases): letter for letter, bases in ambiguous_dna_values.items()}

# What is shown: the site model's signals for it, and how many bases of their anchor follow the cut.
_SHOWN = {
    "donor": (("donor", "exonic_donor"), 2),
    "GC donor": (("gc_donor",), 2),
    "branch point": (("branch_point",), 1),
    "acceptor": (("acceptor", "near_acceptor"), 0),
}
_MOTIF_NAMES = {"start": "start codon"}


class Motif(NamedTuple):
    frequencies: np.ndarray  # position x base
    before: int  # positions before the junction, the branch point's A or the start codon

    @property
    def consensus(self) -> str:
        """In IUPAC letters, outwards from a bar at `before` until three in a row say nothing."""
        letters = "".join(map(_consensus_letter, self.frequencies))
        left = letters[: self.before].rpartition("NNN")[2]
        right = letters[self.before :].partition("NNN")[0]
        return f"{left}|{right}".strip("N")


def motifs(model: GeneModel) -> dict[str, Motif]:
    """The gene pass's motifs where it has them, as they are wider and not tempered."""
    found = _site_motifs(model.sites)
    if model.genes:
        row = 0
        for name, span in grammar.MOTIFS.items():
            frequencies = base_frequencies(model.genes.motifs[row : row + len(span)])
            found[_MOTIF_NAMES.get(name, name)] = Motif(frequencies, -span.start)
            row += len(span)
    return found


def base_frequencies(tables: np.ndarray) -> np.ndarray:
    """Of the bases that Markov tables emit one after another, from a random context."""
    contexts = np.full(tables.shape[1] // 4, 4 / tables.shape[1])
    frequencies = []
    for table in tables:
        words = contexts.repeat(4) * table
        frequencies.append(words.reshape(-1, 4).sum(axis=0))
        contexts = words.reshape(4, -1).sum(axis=0)
    return np.array(frequencies)


def length_chances(genes: GeneStructure) -> dict[str, np.ndarray]:
    """The chance of each length from 0 up, within the coding sequence."""
    introns = genes.gap_lengths[list(grammar.GAP_LENGTHS).index("intron")]
    beyond = np.arange(10 * TAIL_SCALES.max())
    tails = np.exp(-beyond[:, None] / TAIL_SCALES) @ (introns[NEAR:] / TAIL_SCALES)
    return {
        "introns": np.append(introns[:NEAR], tails),
        "internal exons": genes.exon_lengths[list(grammar.EXON_LENGTHS).index("internal")],
    }


def length_at(chances: np.ndarray, share: float) -> int:
    """The least length that this share of all do not exceed."""
    return int(np.searchsorted(np.cumsum(chances), share * chances.sum()))


def _site_motifs(sites: SiteModel) -> dict[str, Motif]:
    """Signals of one kind are mixed by how often each is taken. One never taken is left out."""
    steps, into_signals = np.hsplit(sites.moves, [len(STATES)])
    settled = np.linalg.matrix_power(steps + into_signals @ sites.landings, 100_000)
    rates = sites.start[0] @ settled @ into_signals
    # The shorter of the two acceptors follows the spacer.
    spacer = base_frequencies(sites.chains[[SPACER[0]] * 8])[-1]
    found = {}
    for name, (signals, after_cut) in _SHOWN.items():
        numbers = [SIGNAL_NUMBER[signal] for signal in signals]
        if not rates[numbers].any():
            continue
        first = GEOMETRY.first[numbers].min()
        parts = []
        for number in numbers:
            offsets = np.arange(GEOMETRY.first[number], GEOMETRY.stop[number])
            own = base_frequencies(sites.motifs[GEOMETRY.row[number] + offsets])
            parts.append(np.vstack([np.tile(spacer, (offsets[0] - first, 1)), own]))
        mixed = np.average(parts, axis=0, weights=rates[numbers])
        found[name] = Motif(mixed, int(1 - first - after_cut))
    return found


def _consensus_letter(frequencies: np.ndarray) -> str:
    """One base if it has over half and twice the next; two if they have three quarters."""
    first, second = np.argsort(-frequencies)[:2]
    if frequencies[first] > max(0.5, 2 * frequencies[second]):
        return BASES[first]
    if frequencies[first] + frequencies[second] > 0.75:
        return _IUPAC[frozenset(BASES[first] + BASES[second])]
    return "N"
