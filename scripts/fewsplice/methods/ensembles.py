"""The nine ensembles of Table 1: a supervised baseline, and one algorithm with three switches.

Stanescu and Caragea (2015), An empirical study of ensemble-based semi-supervised learning
approaches for imbalanced splice site datasets, BMC Systems Biology.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from fewsplice.dna import Codes
from fewsplice.learners.logodds import mean_posterior
from fewsplice.learners.naive_bayes import NaiveBayesMembers
from fewsplice.learners.picking import pick
from fewsplice.methods.base import UNLABELLED, SiteClassifier
from fewsplice.methods.settings import require_choice, require_count

# Windows scored at once, so that their sums stay in the CPU's cache.
_BATCH = 3000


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
    augment = "positives"

    def check_settings(self) -> None:
        require_choice("variant", self.variant, VARIANTS)
        require_choice("partner", self.partner, ("unsure", "agrees"))
        require_choice("augment", self.augment, ("positives", "both"))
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

        spare = [_others_shares(len(decoys), member, count) for member in range(count)]
        unlabelled = np.flatnonzero(y == UNLABELLED)
        self.rounds_, self.picks_ = min(self.rounds, len(unlabelled)), []
        for first in range(self.rounds_):
            rows = unlabelled[first :: self.rounds]
            sample = windows.take(rows, axis=0)
            picks = self._pick(sample)
            as_true = self._learn(sample, picks[0], 1)
            as_decoy = self._learn(sample, picks[1], 0) if len(picks) > 1 else as_true[:0]
            if self.augment == "both":
                self._learn(decoys, _one_for_each(picks[0], spare), 0)
            self.picks_.append((rows[as_true], rows[as_decoy]))
            self.stop_reason_ = "unlabelled windows used up"

    def _pick(self, sample: Codes) -> np.ndarray:
        switches = VARIANTS[self.variant]
        return pick(
            self.members_.log_odds(sample),
            decoys=switches.picks_decoys,
            unsure_partner=switches.co_training and self.partner == "unsure",
            in_turn=switches.distributed,
        )

    def _learn(self, windows: Codes, picks: np.ndarray, label: int) -> np.ndarray:
        """Learn from `2 x members` picks. Returns the rows that any member picked."""
        places = np.flatnonzero(picks >= 0)
        rows, owners = picks.take(places), places % picks.shape[1]
        union = np.flatnonzero(np.bincount(rows))
        if VARIANTS[self.variant].distributed:
            self.members_.learn(windows.take(rows, axis=0), label, owners)
        else:
            self.members_.learn(windows.take(union, axis=0), label)
        return union

    def _decision_function(self, windows: Codes) -> np.ndarray:
        batches = np.array_split(windows, len(windows) // _BATCH + 1)
        return np.concatenate([self._combine(self._member_scores(batch)) for batch in batches])

    def _member_scores(self, windows: Codes) -> np.ndarray:
        """`classifiers x windows` log-odds; in co-training each view is a classifier."""
        scores = self.members_.log_odds(windows)
        learners, members, _ = scores.shape
        return scores.reshape(learners * members, len(windows))

    def _combine(self, member_scores: np.ndarray) -> np.ndarray:
        return mean_posterior(member_scores)


def _others_shares(decoys: int, member: int, members: int) -> Iterator[int]:
    """The next member's labelled decoys, then the next's: members stay apart, and all are used."""
    for other in range(member + 1, member + members):
        yield from range(other % members, decoys, members)


def _one_for_each(picks: np.ndarray, spare: list[Iterator[int]]) -> np.ndarray:
    """For each pick, the member's next spare decoy while they last, in the form of `picks`."""
    decoys = np.full_like(picks, -1)
    for turn, member in np.argwhere(picks >= 0):
        decoys[turn, member] = next(spare[member], -1)
    return decoys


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


class CTEPD(Ensemble):
    """Co-training; picks true sites only; a member learns from its own picks.

    Step 9 of the paper's Algorithm 4 adds decoys too, where its prose does not. With
    `augment="both"` a member learns one more labelled decoy for each true site that it picks.
    """

    variant = "CTEPD"

    def __init__(
        self, rounds: int = 50, partner: str = "unsure", augment: str = "positives"
    ) -> None:
        self.rounds = rounds
        self.partner = partner
        self.augment = augment


class STEPD(Ensemble):
    """Self-training; otherwise as CTEPD."""

    variant = "STEPD"

    def __init__(self, rounds: int = 50, augment: str = "positives") -> None:
        self.rounds = rounds
        self.augment = augment
