"""`motif_em`, this project's own method: a gene model that trains itself on unlabelled windows."""

from dataclasses import replace
from typing import Any

import numpy as np

from fewsplice.dna import DINUCLEOTIDE, SITE_COLUMN, SITE_KINDS, Codes, encode
from fewsplice.errors import InputError
from fewsplice.learners.logodds import probability
from fewsplice.learners.motif.model import GeneModel
from fewsplice.learners.motif.priors import prior_model
from fewsplice.learners.motif.scoring import score_windows
from fewsplice.learners.motif.training import SAMPLE, sample, train
from fewsplice.methods.base import UNLABELLED, SiteClassifier
from fewsplice.methods.settings import require_choice, require_count, require_positive
from fewsplice.seeding import rng_for


class MotifEM(SiteClassifier):
    accepts_unknown_bases = True

    def __init__(
        self,
        site: str | None = None,
        prior: float | str | None = None,
        max_rounds: int = 24,
        random_state: int = 0,
    ) -> None:
        self.site = site
        self.prior = prior
        self.max_rounds = max_rounds
        self.random_state = random_state

    def check_settings(self) -> None:
        require_choice("site", self.site, (None, *SITE_KINDS))
        if self.prior not in (None, "estimate"):
            require_positive("prior", self.prior, 0.99)
        require_count("max_rounds", self.max_rounds)
        require_count("random_state", self.random_state)

    def _fit(self, windows: Codes, y: np.ndarray, source: Any) -> None:
        self.site_ = site = self.site or _site_of(windows[y != UNLABELLED])
        rng = rng_for(self.random_state, "motif_em")
        decoys, rest = np.flatnonzero(y == 0), np.flatnonzero(y != 1)
        prior = prior_model(windows[sample(decoys, SAMPLE, rng)])
        model = train(
            source if isinstance(source, GeneModel) else prior,
            prior,
            windows,
            y,
            decoys,
            site,
            6,
            rng,
        )
        model = train(model, prior, windows, y, rest, site, self.max_rounds, rng)
        self.rounds_, self.stop_reason_ = self.max_rounds, "max_rounds"
        scores = score_windows(
            model,
            windows[
                sample(rest if self.prior == "estimate" else np.arange(len(y)), 5 * SAMPLE, rng)
            ],
            site,
        )
        if self.prior == "estimate":
            self.prior_ = float(probability(scores).mean())
        else:
            self.prior_ = float(self.prior or y[y != UNLABELLED].mean())
        shift = 0.0
        for _ in range(20):
            shift += np.log(self.prior_ / probability(scores + shift).mean())
        self.model_ = replace(model, shift=shift)

    def _decision_function(self, windows: Codes) -> np.ndarray:
        return score_windows(self.model_, windows, self.site_)


def _site_of(windows: Codes) -> str:
    for site, column in SITE_COLUMN.items():
        if (windows[:, column : column + 2] == encode(DINUCLEOTIDE[site].encode())).all():
            return site
    raise InputError("the windows have neither AG at offset 60 nor GT at offset 80")
