"""A whole gene model, and the scores that it gives to the candidates of both strands."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from fewsplice.dna import SITE_TYPES
from fewsplice.genemodel.candidates import Sites, find_sites
from fewsplice.genemodel.genes.links import site_posteriors
from fewsplice.genemodel.genes.model import GeneStructure
from fewsplice.genemodel.genes.paths import gene_pass
from fewsplice.genemodel.network.weights import Network
from fewsplice.genemodel.repeats import outside_tandems
from fewsplice.genemodel.sites.model import SiteModel
from fewsplice.genemodel.sites.scoring import score_positions
from fewsplice.genemodel.storage import part_of, with_prefix
from fewsplice.genemodel.stretches import Stretches


class Scored(NamedTuple):
    """`Sites`, and how far whole genes bear each out, from 0 to 1."""

    positions: np.ndarray
    types: np.ndarray
    log_odds: np.ndarray
    support: np.ndarray


@dataclass(frozen=True)
class GeneModel:
    sites: SiteModel
    genes: GeneStructure | None = None
    network: Network | None = None

    def sites_of(
        self, stretches: Stretches, types: Collection[str] = SITE_TYPES.keys()
    ) -> list[Sites]:
        """The candidates of each strand, with their log-odds before the gene pass."""
        found = []
        for strand in stretches.strands:
            positions, numbers = find_sites(strand, types)
            sites = Sites(positions, numbers, score_positions(self.sites, strand, positions))
            if self.network:
                from fewsplice.genemodel.network.scoring import corrected  # imports JAX

                sites = sites._replace(log_odds=corrected(self.network, strand, sites))
            found.append(sites)
        return found

    def with_support(self, stretches: Stretches, sites: Sequence[Sites]) -> list[Scored]:
        if self.genes is None:
            return [Scored(*own, np.zeros(len(own.positions))) for own in sites]
        sites = list(map(outside_tandems, stretches.strands, sites))
        links, paths = gene_pass(self.genes, stretches, sites)
        scored = []
        for own, found, posteriors in zip(sites, links, paths.posteriors, strict=True):
            shares = np.where(found.frame >= 0, 1, self.genes.evidence.untranslated_support)
            support = site_posteriors(found, posteriors * shares, len(own.positions))
            scored.append(Scored(*own, support))
        return scored

    def score(
        self, stretches: Stretches, types: Collection[str] = SITE_TYPES.keys()
    ) -> list[Scored]:
        return self.with_support(stretches, self.sites_of(stretches, types))

    def to_arrays(self) -> dict[str, np.ndarray]:
        arrays = with_prefix("sites", self.sites.to_arrays())
        arrays |= with_prefix("genes", self.genes.to_arrays() if self.genes else {})
        return arrays | with_prefix("network", self.network.to_arrays() if self.network else {})

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        genes, network = part_of(arrays, "genes"), part_of(arrays, "network")
        return cls(
            SiteModel.from_arrays(part_of(arrays, "sites")),
            GeneStructure.from_arrays(genes) if genes else None,
            Network.from_arrays(network) if network else None,
        )
