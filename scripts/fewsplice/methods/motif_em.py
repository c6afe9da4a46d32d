"""`motif_em`, this project's own method: a gene model that trains itself on unlabelled windows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fewsplice.dna import DINUCLEOTIDE, SITE_COLUMN, SITE_KINDS, Codes
from fewsplice.errors import InputError
from fewsplice.genemodel.genetic_code import amino_acids
from fewsplice.genemodel.repeats import repeated_windows
from fewsplice.genemodel.settings import SITE_PARTS, Settings
from fewsplice.genemodel.sites.model import SiteModel
from fewsplice.genemodel.sites.scoring import has_dinucleotide, score_windows
from fewsplice.genemodel.sites.training import Background, fit_site_model, sample
from fewsplice.learners.logodds import probability
from fewsplice.methods.base import UNLABELLED, SiteClassifier
from fewsplice.methods.settings import require_choice, require_count, require_positive
from fewsplice.seeding import rng_for

CALIBRATION_SAMPLE = 10_000


class MotifEM(SiteClassifier):
    """A hidden Markov model of exons, introns and their signals; see docs/motif-em.md.

    site: "acceptor" or "donor"; None reads it from the windows.
    prior: the share of true sites that probabilities assume. None takes it from the labels, and
        "estimate" from the model's own count among the unlabelled windows.
    max_rounds: rounds of EM on all windows, after a first step on the labelled ones alone.
    flank_weight: how far the flanks are trusted, where the signals have the weight 1.
    without: parts of the model to leave out.
    genetic_code: the number of NCBI's table.

    `source` may be `(X, y)`, a fitted MotifEM or its `model_`.
    """

    accepts_unknown_bases = True

    def __init__(
        self,
        site: str | None = None,
        prior: float | str | None = None,
        max_rounds: int = Settings.rounds,
        flank_weight: float = Settings.flank_weight,
        without: Sequence[str] = (),
        random_state: int = 0,
        genetic_code: int = Settings.genetic_code,
    ) -> None:
        self.site = site
        self.prior = prior
        self.max_rounds = max_rounds
        self.flank_weight = flank_weight
        self.without = without
        self.random_state = random_state
        self.genetic_code = genetic_code

    def check_settings(self) -> None:
        require_choice("site", self.site, (None, *SITE_KINDS))
        if self.prior not in (None, "estimate"):
            require_positive("prior, unless it is 'estimate',", self.prior, 0.99)
        require_count("max_rounds", self.max_rounds)
        require_positive("flank_weight", self.flank_weight, 1)
        if not isinstance(self.without, list | tuple):
            raise InputError(f"without must be a list of parts, not {self.without!r}")
        for part in self.without:
            require_choice("each part in without", part, SITE_PARTS)
        require_count("random_state", self.random_state)
        require_count("genetic_code", self.genetic_code)
        amino_acids(self.genetic_code)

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
        source: SiteModel | None,
        rng: np.random.Generator,
    ) -> SiteModel:
        settings = Settings(
            genetic_code=self.genetic_code,
            without=self.without,
            rounds=self.max_rounds,
            flank_weight=self.flank_weight,
        )
        rows = np.flatnonzero(y != 1 if self.max_rounds else y == 0)
        rows = rows[sample(len(rows), settings.largest_pool, rng)]
        others = windows[rows]
        background = Background(others, repeated_windows(others, site), y[rows] == 0, site)
        return fit_site_model({site: windows[y == 1]}, background, settings, rng, source)

    def _source_model(self, source: Any) -> SiteModel | None:
        if isinstance(source, tuple):
            windows, y = source
            rng = rng_for(self.random_state, "motif_em source")
            return self._train(windows, y, _site_of(windows, None), None, rng)
        model = getattr(source, "model_", source)
        if model is not None and not isinstance(model, SiteModel):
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
