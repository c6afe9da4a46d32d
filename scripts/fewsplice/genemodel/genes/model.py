"""The parameters of the gene pass."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from fewsplice.errors import InputError
from fewsplice.genemodel.genes import grammar
from fewsplice.genemodel.genes.grammar import CONTENT_WORDS, GAPS, MOTIFS, NEAR, TAIL_SCALES
from fewsplice.genemodel.genetic_code import amino_acids, can_stop, is_stop
from fewsplice.genemodel.settings import Evidence
from fewsplice.genemodel.sites.layout import MOTIF_WORDS
from fewsplice.genemodel.smoothing import conditional, with_shorter_words
from fewsplice.genemodel.storage import checked_tables

SHAPES = {
    "background": (1, CONTENT_WORDS),
    "coding": (3, CONTENT_WORDS),
    "motifs": (sum(map(len, MOTIFS.values())), MOTIF_WORDS),
    "links": (len(GAPS), len(GAPS)),
    "gap_lengths": (len(grammar.GAP_LENGTHS), NEAR + len(TAIL_SCALES)),
    "exon_lengths": (len(grammar.EXON_LENGTHS), grammar.LONGEST_EXON),
    "site_rate": (),
    "genetic_code": (),
    "evidence": (len(Evidence._fields),),
}
IMPOSSIBLE = 1e-30


class LogTables(NamedTuple):
    """Log weights. Those of bases are ratios to the background, by word as in the site model."""

    content: np.ndarray  # word x position in a codon
    motifs: dict[str, np.ndarray]  # position x word
    links: np.ndarray
    gap_lengths: np.ndarray  # gap x length, and then tail
    exon_lengths: np.ndarray


@dataclass(frozen=True, eq=False)
class GeneStructure:
    background: np.ndarray  # a Markov chain of all the DNA
    coding: np.ndarray  # one for each position in a codon
    motifs: np.ndarray  # a Markov table for each position of each of MOTIFS
    links: np.ndarray  # from each gap to each next gap
    gap_lengths: np.ndarray
    exon_lengths: np.ndarray
    site_rate: float  # sites of a kind for each base, which the sites' log-odds already hold
    genetic_code: int
    evidence: Evidence

    @cached_property
    def logs(self) -> LogTables:
        ratios = with_shorter_words(self.coding) / with_shorter_words(self.background)
        content = self.evidence.coding * np.log(ratios)
        # An exon that reaches a stop codon ends there, so the codon is a signal and no flaw.
        content[2, CONTENT_WORDS:][np.tile(is_stop(self.genetic_code), 64)] = 0
        short_background = conditional(self.background.reshape(1, -1, MOTIF_WORDS).mean(axis=1))
        motifs = np.log(with_shorter_words(self.motifs) / with_shorter_words(short_background))
        ends = np.cumsum([len(span) for span in MOTIFS.values()])
        gap_lengths = self.gap_lengths[grammar.LENGTHS_OF_GAP]
        gap_lengths[:, NEAR:] /= TAIL_SCALES
        return LogTables(
            np.ascontiguousarray(content.T, np.float32),
            dict(zip(MOTIFS, np.split(motifs, ends[:-1]), strict=True)),
            np.log(self.links + IMPOSSIBLE),
            np.log(gap_lengths + IMPOSSIBLE),
            # The gaps around an exon settle its length modulo 3.
            np.log(3 * self.exon_lengths + IMPOSSIBLE),
        )

    @cached_property
    def stops(self) -> np.ndarray:
        """For each codon: 1 if it may end a gene, and 2 if it must."""
        return can_stop(self.genetic_code).astype(np.uint8) + is_stop(self.genetic_code)

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {field.name: np.array(getattr(self, field.name), float) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        tables = checked_tables(arrays, SHAPES)
        evidence = Evidence(*tables.pop("evidence").tolist())
        if min(table.min() for table in tables.values()) < 0:
            raise InputError("the model's genes hold a negative chance")
        for name in ("background", "coding", "motifs", "site_rate"):  # their logs are taken
            if not 0 < tables[name].min() <= tables[name].max() <= 1:
                raise InputError(f"the model's table {name!r} does not hold probabilities")
        rate, code = float(tables.pop("site_rate")), int(tables.pop("genetic_code"))
        amino_acids(code)  # refuses an unknown one
        return cls(**tables, site_rate=rate, genetic_code=code, evidence=evidence)
