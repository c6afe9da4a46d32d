"""Choose among a genome's own fit, a source adapted to it, and what a network learns of either."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from fewsplice.annotate.assessment import assess
from fewsplice.annotate.calibration import Calibration, Calibrations, network_calibrations
from fewsplice.annotate.learning import adapted, with_network
from fewsplice.annotate.model import SpliceModel
from fewsplice.annotate.sampling import GenomeSample
from fewsplice.dna import SITE_KINDS
from fewsplice.genemodel.fitting import fit_gene_model
from fewsplice.genemodel.model import GeneModel
from fewsplice.genemodel.settings import Settings

log = logging.getLogger(__name__)

OWN, LEARNT = "the genome's own fit", "a network trained on the labels"
ADAPTED, TUNED = "the source adapted to the genome", "the source tuned to the labels"

LEAST_TO_JUDGE = 100  # held-out sites
LEAST_GAIN = 0.002  # in held-out auPRC, for a fit to replace one that is simpler


class Fit(NamedTuple):
    name: str
    gene_model: GeneModel
    calibrations: dict[str, Calibration]
    findings: dict[str, Any]

    @property
    def auprc(self) -> float | None:
        """In the held-out loci, if they are enough to judge by."""
        sites = [self.findings["sites"][kind] for kind in SITE_KINDS]
        if min(each["held_out_sites"] for each in sites) < LEAST_TO_JUDGE / len(sites):
            return None
        return round(float(np.mean([each["auprc"] for each in sites])), 4)

    def beats(self, other: "Fit") -> bool:
        if self.auprc is not None and other.auprc is not None:
            return self.auprc > other.auprc + LEAST_GAIN
        return self._evidence > other._evidence

    @property
    def _evidence(self) -> float:
        """With no labels: how much of the genome it explains by introns that keep the frame."""
        found = self.findings
        return 0 if found["failed"] else found["frame_evidence"] * found["introns_per_mb"]


@dataclass
class Contest:
    """The fits that were tried on one genome, simplest first."""

    sample: GenomeSample
    bases: int
    settings: Settings
    seed: int
    threads: int
    fits: list[Fit] = field(default_factory=list)

    @property
    def best(self) -> Fit:
        return _best(self.fits)

    def try_own_fit(self, source: SpliceModel | None) -> None:
        prior = source.gene_model.sites if source else None
        self._enter(OWN, fit_gene_model(self.sample.examples, self.settings, self.seed, prior))

    def try_source(self, source: SpliceModel) -> None:
        model = adapted(source.gene_model, self.sample.examples, self.settings)
        self._enter(ADAPTED, model, source.calibrations)
        if self._known_sites >= self.settings.least_to_tune and self.best.auprc is not None:
            self._enter(TUNED, self._taught(model), source.calibrations)

    def try_new_network(self) -> None:
        """Only where no source has done better than the genome's own fit."""
        enough = self._known_sites >= self.settings.least_to_learn and self.best.auprc is not None
        untuned = _best(fit for fit in self.fits if fit.name != TUNED)
        if enough and untuned.name == OWN:
            self._enter(LEARNT, self._taught(untuned.gene_model), network_calibrations())

    @property
    def _known_sites(self) -> int:
        return sum(map(len, self.sample.fitting.true_positions()))

    def _taught(self, model: GeneModel) -> GeneModel:
        return with_network(model, self.sample, self.settings, self.seed, self.threads)

    def _enter(self, name: str, model: GeneModel, start: Calibrations | None = None) -> None:
        assessed = assess(model, self.sample, start, self.threads)
        self.fits.append(Fit(name, model, *assessed))


def _best(fits: Iterable[Fit]) -> Fit:
    best, *others = fits
    for fit in others:
        if fit.beats(best):
            best = fit
    return best
