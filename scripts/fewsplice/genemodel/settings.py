"""The constants of training, for `motif_em` and `fewsplice train` alike."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import NamedTuple

# What `without` can leave out, to measure its worth.
SITE_PARTS = (
    "branch_point",
    "consensus",
    "exonic_donor",
    "gc_donor",
    "genetic_code",
    "near_acceptor",
    "reading_frame",
    "repeats",
    "restraint",
)
GENE_PARTS = ("lengths", "untranslated", "self_labels")


class Evidence(NamedTuple):
    """What the gene pass multiplies each of its log ratios by, and what it adds.

    They overlap and overstate, so none counts in full. A model keeps its own.
    """

    site: float = 0.65  # the log-odds of a coding exon's site
    motif: float = 0.7
    site_bias: float = -2.6
    untranslated_site: float = 0.6  # the same three, outside the coding sequence
    untranslated_motif: float = 0.8
    untranslated_bias: float = -2.1
    coding: float = 0.35  # the bases
    start: float = 1.0  # the motif of the start codon
    stop_bias: float = 4.0
    untranslated_support: float = 0.6  # what such a site's posterior is worth beside a coding one's
    # Less likely sites and links are left out, for speed.
    least_site: float = -6.5
    least_untranslated: float = 3.8
    least_exon: float = 1.0


# A network's log-odds are as sure as they should be, and hold much of the motifs and codons.
NETWORK_EVIDENCE = Evidence(
    site=1.0,
    motif=0.15,
    site_bias=-1.5,
    untranslated_site=1.0,
    untranslated_motif=0.15,
    untranslated_bias=-0.8,
    coding=0.2,
    start=0.8,
)


@dataclass(frozen=True)
class Settings:
    genetic_code: int = 1  # NCBI's number
    without: Collection[str] = ()

    # The site model's schedule. Sizes are in windows; a longer row counts as those that fit in it.
    supervised_rounds: int = 6
    rounds: int = 24
    fast_rounds: int = 14  # later rounds average ever more samples, so that the model settles
    largest_pool: int = 100_000
    first_sample: int = 1500  # a rough model needs only a rough sample
    sample_growth: int = 250
    largest_sample: int = 6000
    largest_true_sample: int = 2000

    # Pseudocounts that hold it near its prior; for Markov tables, one for each length of word.
    background_caution: tuple[float, ...] = (20, 40, 40, 80, 160)
    chain_caution: tuple[float, ...] = (3, 15, 40, 80, 160)
    motif_caution: tuple[float, ...] = (5, 10, 20)
    move_caution: float = 1000
    landing_caution: float = 20

    # Between rounds these shares of the starting tables stay, or EM drifts into other patterns.
    coding_prior_share: float = 0.2
    motif_start_share: float = 0.1
    source_share: float = 0.3  # of a related organism's model, in the prior

    # Markov chains overstate what a long stretch says, and understate a signal.
    flank_weight: float = 0.6
    motif_weight: float = 1.1

    # The gene pass is fitted, its surest sites refit the site model, and it is fitted again.
    evidence: Evidence = field(default_factory=Evidence)
    refits: int = 1
    gene_rounds: int = 3
    sure_posterior: float = 0.5
    label_bonus: float = 5.0  # in log-odds; a known site need not be in a gene's main transcript

    # What `train` keeps of a genome. Repeats do not count towards the unlabelled bases.
    unlabelled_bases: int = 8_000_000
    labelled_bases: int = 24_000_000
    held_out_sites: int = 5000  # or a third of the known sites, if that is less

    # With a network, which gains from every label and has time for more.
    network_bases: int = 40_000_000
    network_held_out_sites: int = 2000
    least_to_learn: int = 2000  # known sites for a new network
    least_to_tune: int = 200  # and to go on from a source's
    steps_per_miss: float = 0.35  # for each known site that the site model fails to foresee
    least_steps: int = 100
    most_steps: int = 6000
    source_caution: float = 20  # times the pseudocounts below, to stay near a source's genes

    # The gene pass's pseudocounts.
    content_caution: tuple[float, ...] = (50, 100, 100, 100, 100, 100)
    gene_motif_caution: tuple[float, ...] = (5, 30, 60)
    rate_caution: float = 10
    length_caution: float = 20

    def for_network(self) -> "Settings":
        return replace(
            self, labelled_bases=self.network_bases, held_out_sites=self.network_held_out_sites
        )
