"""The ensembles with another base learner: future work named by Stanescu and Caragea (2015)."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

from sklearn.base import clone, is_classifier

from fewsplice.errors import InputError
from fewsplice.learners.sklearn_members import SklearnMembers
from fewsplice.methods.ensembles import Ensemble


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
        learner = self.estimator
        if isinstance(learner, str):
            module, _, name = learner.rpartition(".")
            try:
                learner = getattr(
                    import_module(f"sklearn.{module.removeprefix('sklearn.')}"), name
                )()
            except (ImportError, AttributeError, TypeError):
                raise InputError(f"estimator: scikit-learn has no classifier {learner!r}") from None
        if not is_classifier(learner):
            raise InputError(f"estimator: {learner!r} is not a classifier")
        learner = clone(learner).set_params(**self.estimator_settings or {})
        if learner.get_params().get("random_state", 0) is None:
            learner.set_params(random_state=self.random_state)
        return learner

    def _new_members(self, count: int, learners: Sequence[Sequence[str]]) -> SklearnMembers:
        return SklearnMembers(self._base_learner(), count, learners)
