"""`motif_em`, this project's own method: a gene model that trains itself on unlabelled windows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fewsplice.dna import DINUCLEOTIDE, SITE_COLUMN, SITE_KINDS, Codes
from fewsplice.errors import InputError
from fewsplice.genemodel.model import GeneModel
from fewsplice.genemodel.scoring import has_dinucleotide, score_windows
from fewsplice.genemodel.training import FLANK_WEIGHT, PARTS, ROUNDS, fit_gene_model, sample
from fewsplice.learners.logodds import probability
from fewsplice.methods.base import UNLABELLED, SiteClassifier
from fewsplice.methods.settings import require_choice, require_count, require_positive
from fewsplice.seeding import rng_for

SUPERVISED_ROUNDS = 6
CALIBRATION_SAMPLE = 10_000


class MotifEM(SiteClassifier):
    """A hidden Markov model of exons, introns and their signals; see docs/motif-em.md.

    site: "acceptor" or "donor"; None reads it from the windows.
    prior: the share of true sites that probabilities assume. None takes it from the labels, and
        "estimate" from the model's own count among the unlabelled windows.
    max_rounds: rounds of EM on all windows, after a first step on the labelled ones alone.
    flank_weight: how far the flanks are trusted, where the signals have the weight 1.
    without: parts of the model to leave out.

    `source` may be `(X, y)`, a fitted MotifEM or its `model_`.
    """

    accepts_unknown_bases = True

    def __init__(
        self,
        site: str | None = None,
        prior: float | str | None = None,
        max_rounds: int = ROUNDS,
        flank_weight: float = FLANK_WEIGHT,
        without: Sequence[str] = (),
        random_state: int = 0,
    ) -> None:
        self.site = site
        self.prior = prior
        self.max_rounds = max_rounds
        self.flank_weight = flank_weight
        self.without = without
        self.random_state = random_state

    def check_settings(self) -> None:
        require_choice("site", self.site, (None, *SITE_KINDS))
        if self.prior not in (None, "estimate"):
            require_positive("prior, unless it is 'estimate',", self.prior, 0.99)
        require_count("max_rounds", self.max_rounds)
        require_positive("flank_weight", self.flank_weight, 1)
        if not isinstance(self.without, list | tuple):
            raise InputError(f"without must be a list of parts, not {self.without!r}")
        for part in self.without:
            require_choice("each part in without", part, PARTS)
        require_count("random_state", self.random_state)

    def _fit(self, windows: Codes, y: np.ndarray, source: Any) -> None:
        if self.prior == "estimate" and not (y == UNLABELLED).any():
            raise InputError("prior='estimate' needs unlabelled windows")
        self.site_ = _site_of(windows, self.site)
        rng = rng_for(self.random_state, "motif_em")
        model = self._train(windows, y, self.site_, self._source_model(source), rng)
        self.rounds_ = self.max_rounds
        self.stop_reason_ = "max_rounds" if self.max_rounds else "no rounds"

        # Without rounds, not even the calibration may look at an unlabelled window.
        labelled, estimating = y != UNLABELLED, self.prior == "estimate"
        rows = np.flatnonzero(~labelled if estimating else labelled | (self.max_rounds > 0))
        rows = rows[sample(len(rows), CALIBRATION_SAMPLE, rng)]
        scores = score_windows(model, windows[rows], self.site_)
        if estimating:
            self.prior_ = float(probability(scores).mean())
        else:
            self.prior_ = float(self.prior or y[labelled].mean())
        self.model_ = replace(model, shift=_shift_to_mean(scores, self.prior_))

    def _train(
        self,
        windows: Codes,
        y: np.ndarray,
        site: str,
        source: GeneModel | None,
        rng: np.random.Generator,
    ) -> GeneModel:
        fit = partial(
            fit_gene_model,
            {site: windows[y == 1]},
            rng=rng,
            site=site,
            source=source,
            flank_weight=self.flank_weight,
            without=self.without,
        )
        decoys = windows[y == 0]
        model = fit(decoys, is_decoy=np.ones(len(decoys), bool), rounds=SUPERVISED_ROUNDS)
        if self.max_rounds:
            rest = y != 1
            model = fit(windows[rest], is_decoy=y[rest] == 0, start=model, rounds=self.max_rounds)
        return model

    def _source_model(self, source: Any) -> GeneModel | None:
        if isinstance(source, tuple):
            windows, y = source
            rng = rng_for(self.random_state, "motif_em source")
            return self._train(windows, y, _site_of(windows, None), None, rng)
        model = getattr(source, "model_", source)
        if model is not None and not isinstance(model, GeneModel):
            raise InputError("source must be (X, y), a fitted MotifEM or its model_")
        return model

    def _decision_function(self, windows: Codes) -> np.ndarray:
        return score_windows(self.model_, windows, self.site_)


def _site_of(windows: Codes, asked: str | None) -> str:
    """The kind of site whose dinucleotide the windows have."""
    kinds = [asked] if asked else SITE_KINDS
    for kind in kinds:
        if has_dinucleotide(windows, kind).all():
            return kind
    wanted = " or ".join(f"{DINUCLEOTIDE[kind]} at offset {SITE_COLUMN[kind]}" for kind in kinds)
    raise InputError(f"motif_em needs {wanted} in every window")


def _shift_to_mean(log_odds: np.ndarray, mean: float) -> float:
    """What to add to the log-odds for the probabilities to have this mean, by bisection."""
    shift = 0.0
    for step in 32 / 2.0 ** np.arange(24):
        shift += step if probability(log_odds + shift).mean() < mean else -step
    return float(shift)
