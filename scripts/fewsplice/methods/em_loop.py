"""Algorithm 4 of Herndon's thesis: the one loop behind the `em_lr` methods and `da_nb`.

A grid point mixes three models: of the labelled target, of the unlabelled target, and of the
filtered source. The points run side by side, each until its own labels settle.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np

from fewsplice.dna import Codes
from fewsplice.learners.lookup.design import Design
from fewsplice.learners.mixing import posteriors
from fewsplice.learners.ranking import lowest
from fewsplice.methods.base import UNLABELLED
from fewsplice.methods.grid import GridClassifier
from fewsplice.methods.settings import require_count

WEIGHTS = (0.2, 0.4, 0.6, 0.8)
KEPT = (0.2, 0.4, 0.6, 0.8, 1.0)
MAX_ROUNDS = 20
# As many points as the compiled kernel takes at once.
BATCH = 16


@dataclass
class Run:
    """One grid point's progress."""

    alpha: float
    beta: float
    source_index: int  # which of the filtered source models
    rounds: int = 0
    unlabelled_model: Any = None
    stop_reason: str = "max_rounds"
    picks: list[tuple[np.ndarray, np.ndarray]] = field(default_factory=list)

    def shares(self) -> tuple[float, float, float]:
        """Of the target, the source and the unlabelled model: 5.18, and 5.17 before any round."""
        gamma = min(self.rounds * self.beta, 1)
        return self.alpha, (1 - self.alpha) * (1 - gamma), (1 - self.alpha) * gamma


Scorer = Callable[[Sequence[Run]], Sequence[np.ndarray]]


class EMClassifier(GridClassifier):
    """A subclass supplies the base learner, and says which kinds of label it learns from."""

    searched: ClassVar = {"alpha": 1.0, "beta": 1.0, "kept": 1.0}
    hard_labels: ClassVar[bool] = True
    soft_labels: ClassVar[bool] = True

    features: str
    max_rounds: int

    def _fit_labelled(self, windows: Codes, y: np.ndarray, source: Any, shared: Any) -> None:
        """Fit the target's model, and the source's for each share in `kept`."""
        raise NotImplementedError

    def _fit_unlabelled(
        self, design: Design, targets: np.ndarray, used: np.ndarray | None, runs: Sequence[Run]
    ) -> Sequence[np.ndarray]:
        """A model for each run, from its column of `targets` on the windows that it has `used`."""
        raise NotImplementedError

    def _scorer(self, design: Design) -> Scorer:
        """A function that gives each run's log-odds on these windows."""
        raise NotImplementedError

    def check_settings(self) -> None:
        super().check_settings()
        require_count("max_rounds", self.max_rounds)

    def choose(self, auprcs: Sequence[float]) -> Self:
        run = self.runs_[super().choose(auprcs).chosen_index_]
        self.rounds_, self.stop_reason_ = run.rounds, run.stop_reason
        self.picks_ = [(self._rows[true], self._rows[decoys]) for true, decoys in run.picks]
        return self

    def _grid_scores(self, windows: Codes, points: Sequence[int]) -> np.ndarray:
        score = self._scorer(Design(windows, self.features))
        return np.array([s for batch in _batches(points) for s in score(self._runs(batch))])

    def _runs(self, points: Sequence[int]) -> list[Run]:
        return [self.runs_[point] for point in points]

    def _fit_grid(self, windows: Codes, y: np.ndarray, source: Any, shared: Any) -> None:
        self._fit_labelled(windows, y, source, shared)
        kept = self.values_of("kept")
        self.runs_ = [Run(p["alpha"], p["beta"], kept.index(p["kept"])) for p in self.points_]
        self._rows = np.flatnonzero(y == UNLABELLED)
        if len(self._rows):
            design = Design(windows[self._rows], self.features)
            self._iterate(design, decoys_a_round=max(round((y == 0).sum() / (y == 1).sum()), 1))
        else:
            for run in self.runs_:
                run.stop_reason = "no unlabelled windows"

    def _iterate(self, design: Design, decoys_a_round: int) -> None:
        score = self._scorer(design)
        running = list(range(len(self.runs_)))
        log_odds = [s for batch in _batches(running) for s in score(self._runs(batch))]
        hard = np.full((len(running), len(design)), UNLABELLED, np.int8)
        for round_number in range(1, self.max_rounds + 1):
            # β has no part in the first labels, so points that differ only in β share a first fit.
            twins: dict[Any, list[int]] = {}
            for point in running:
                run = self.runs_[point]
                name = (run.alpha, run.source_index) if round_number == 1 else point
                twins.setdefault(name, []).append(point)
                if self.hard_labels:
                    run.picks.append(_label_surest(log_odds[point], hard[point], decoys_a_round))
            for groups in _batches(list(twins.values())):
                first = [group[0] for group in groups]
                models = self._maximise(design, [log_odds[p] for p in first], hard[first], first)
                for group, model in zip(groups, models, strict=True):
                    for run in self._runs(group):
                        run.unlabelled_model, run.rounds = model, round_number
            changing = []
            for batch in _batches(running):
                for point, scores in zip(batch, score(self._runs(batch)), strict=True):
                    changed = (scores > 0) != (log_odds[point] > 0)
                    log_odds[point] = scores
                    if (changed & (hard[point] == UNLABELLED)).any():
                        changing.append(point)
                    else:
                        self.runs_[point].stop_reason = "labels settled"
            running = changing

    def _maximise(
        self, design: Design, log_odds: list[np.ndarray], hard: np.ndarray, points: list[int]
    ) -> Sequence[np.ndarray]:
        """The M-step of a batch of points."""
        if self.soft_labels:
            soft = np.array([posteriors(scores)[1] for scores in log_odds], np.float32)
            np.copyto(soft, hard, where=hard != UNLABELLED)
            return self._fit_unlabelled(design, soft.T.copy(), None, self._runs(points))
        rows = np.flatnonzero((hard != UNLABELLED).any(axis=0))
        labels = hard.T[rows]
        targets, used = (np.array(a, np.float32, order="C") for a in (labels == 1, labels >= 0))
        return self._fit_unlabelled(design.subset(rows), targets, used, self._runs(points))


def _batches(items: Sequence[Any]) -> Iterator[Sequence[Any]]:
    return (items[first : first + BATCH] for first in range(0, len(items), BATCH))


def _label_surest(
    log_odds: np.ndarray, hard: np.ndarray, decoys: int
) -> tuple[np.ndarray, np.ndarray]:
    """Give hard labels to the best open window and the worst `decoys`, and return their rows."""
    picks = []
    for label, doubt, count in ((1, -log_odds, 1), (0, log_odds, decoys)):
        rows = np.flatnonzero(hard == UNLABELLED)
        if len(rows) > count:
            rows = rows[lowest(doubt[rows], count)]
        hard[rows] = label
        picks.append(rows)
    return picks[0], picks[1]
