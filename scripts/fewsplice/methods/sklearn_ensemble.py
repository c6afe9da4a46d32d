"""The ensembles with another base learner: future work named by Stanescu and Caragea (2015)."""

from collections.abc import Sequence
from typing import Any

from sklearn.base import clone

from fewsplice.learners.sklearn_members import SklearnMembers
from fewsplice.methods.ensembles import Ensemble
from fewsplice.methods.one_hot import estimator_from, require_scores, seeded


class SklearnEnsemble(Ensemble):
    """Any of the eight variants on a scikit-learn classifier; `rounds=0` is its lower bound.

    `estimator` is a classifier, or the dotted name of one of scikit-learn's.
    """

    def __init__(
        self,
        estimator: Any = "sklearn.svm.LinearSVC",
        estimator_settings: dict[str, Any] | None = None,
        variant: str = "STEOD",
        rounds: int = 50,
        partner: str = "unsure",
        random_state: int = 0,
    ) -> None:
        self.estimator = estimator
        self.estimator_settings = estimator_settings
        self.variant = variant
        self.rounds = rounds
        self.partner = partner
        self.random_state = random_state

    def check_settings(self) -> None:
        super().check_settings()
        self._base_learner()

    def _base_learner(self) -> Any:
        learner = estimator_from(self.estimator)
        require_scores(learner)
        learner = clone(learner).set_params(**self.estimator_settings or {})
        return seeded(learner, self.random_state)

    def _new_members(self, count: int, learners: Sequence[Sequence[str]]) -> SklearnMembers:
        return SklearnMembers(self._base_learner(), count, learners)
