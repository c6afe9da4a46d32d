"""The nine ensembles of Table 1: a supervised baseline, and one algorithm with three switches.

Stanescu and Caragea (2015), An empirical study of ensemble-based semi-supervised learning
approaches for imbalanced splice site datasets, BMC Systems Biology.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fewsplice.dna import Codes
from fewsplice.learners.logodds import mean_posterior
from fewsplice.learners.naive_bayes import NaiveBayesMembers
from fewsplice.learners.picking import confidences, pick_in_turn, pick_independently
from fewsplice.methods.base import UNLABELLED, SiteClassifier
from fewsplice.methods.settings import require_choice, require_count

# Windows scored at once, which bounds the memory of `decision_function`.
_BATCH = 8192


class Switches(NamedTuple):
    co_training: bool
    picks_decoys: bool
    distributed: bool


VARIANTS = {
    f"{learner}{classes}{suffix}": Switches(learner == "CT", classes == "EO", suffix == "D")
    for suffix in ("", "D")
    for classes in ("EO", "EP")
    for learner in ("CT", "ST")
}


class Ensemble(SiteClassifier):
    """Members that each start from all the labelled true sites and their own share of the decoys.

    Subsets and samples are dealt from the rows in the order given, like cards, so nothing is
    drawn at random and rows that are sorted by class do no harm.
    """

    variant: str
    rounds: int
    partner = "unsure"

    def check_settings(self) -> None:
        require_choice("variant", self.variant, VARIANTS)
        require_choice("partner", self.partner, ("unsure", "agrees"))
        require_count("rounds", self.rounds)

    def _new_members(self, count: int, learners: Sequence[Sequence[str]]) -> Any:
        return NaiveBayesMembers(count, learners)

    def _fit(self, windows: Codes, y: np.ndarray, source: Any) -> None:
        true_sites, decoys = windows[y == 1], windows[y == 0]
        count = max(round(len(decoys) / len(true_sites)), 1)
        co_training = VARIANTS[self.variant].co_training
        learners = [["1mer"], ["3mer"]] if co_training else [["1mer", "3mer"]]
        self.members_ = self._new_members(count, learners)
        self.members_.learn(true_sites, 1)
        self.members_.learn(decoys, 0, np.arange(len(decoys)) % count)

        unlabelled = np.flatnonzero(y == UNLABELLED)
        self.rounds_, self.picks_ = min(self.rounds, len(unlabelled)), []
        for first in range(self.rounds_):
            sample = unlabelled[first :: self.rounds]
            as_true, as_decoy = self._run_round(windows.take(sample, axis=0))
            self.picks_.append((sample[as_true], sample[as_decoy]))
            self.stop_reason_ = "unlabelled windows used up"

    def _run_round(self, sample: Codes) -> list[np.ndarray]:
        """Pick from the sample and learn. Returns the rows taken as true sites and as decoys."""
        switches = VARIANTS[self.variant]
        labels = (1, 0) if switches.picks_decoys else (1,)
        unsure_partner = switches.co_training and self.partner == "unsure"
        confidence = confidences(self.members_.log_odds(sample), labels, unsure_partner)
        picks = (pick_in_turn if switches.distributed else pick_independently)(confidence)
        taken = [np.empty(0, np.intp)] * 2
        for label, of_label in zip(labels, picks, strict=True):
            rows, owners = of_label[of_label >= 0], np.nonzero(of_label >= 0)[1]
            union = taken[1 - label] = np.flatnonzero(np.bincount(rows))
            if switches.distributed:
                self.members_.learn(sample[rows], label, owners)
            else:
                self.members_.learn(sample[union], label)
        return taken

    def _decision_function(self, windows: Codes) -> np.ndarray:
        batches = np.array_split(windows, len(windows) // _BATCH + 1)
        return np.concatenate([self._combine(self._member_scores(batch)) for batch in batches])

    def _member_scores(self, windows: Codes) -> np.ndarray:
        """`windows x classifiers` log-odds; in co-training each view is a classifier."""
        return np.concatenate(self.members_.log_odds(windows)).T

    def _combine(self, member_scores: np.ndarray) -> np.ndarray:
        return mean_posterior(member_scores)


class LBE(Ensemble):
    """The lower bound: the labelled windows alone, both views as one."""

    variant = "STEO"
    rounds = 0


class _SelfTraining(Ensemble):
    def __init__(self, rounds: int = 50) -> None:
        self.rounds = rounds


class _CoTraining(Ensemble):
    def __init__(self, rounds: int = 50, partner: str = "unsure") -> None:
        self.rounds = rounds
        self.partner = partner


class CTEO(_CoTraining):
    """Co-training; picks both classes; every member learns from every pick."""

    variant = "CTEO"


class STEO(_SelfTraining):
    """Self-training; picks both classes; every member learns from every pick."""

    variant = "STEO"


class CTEP(_CoTraining):
    """Co-training; picks true sites only; every member learns from every pick."""

    variant = "CTEP"


class STEP(_SelfTraining):
    """Self-training; picks true sites only; every member learns from every pick."""

    variant = "STEP"


class CTEOD(_CoTraining):
    """Co-training; picks both classes; a member learns from its own picks."""

    variant = "CTEOD"


class STEOD(_SelfTraining):
    """Self-training; picks both classes; a member learns from its own picks."""

    variant = "STEOD"


class CTEPD(_CoTraining):
    """Co-training; picks true sites only; a member learns from its own picks."""

    variant = "CTEPD"


class STEPD(_SelfTraining):
    """Self-training; picks true sites only; a member learns from its own picks."""

    variant = "STEPD"
