"""Algorithm 4 against the plain oracle, round by round."""

from functools import partial

import numpy as np
import pytest

from fewsplice.methods import DANB, EMLRBoth, EMLRHard, EMLRSoft
from oracles.adaptation import LogisticMixture, NaiveBayesMixture, algorithm_4

# Weak enough for posteriors to pass 0.5 on so few windows, so that the loop has work to do.
PENALTY = 30
LOGISTIC = {"penalty": PENALTY, "tolerance": 1e-10}
VARIANTS = {
    "soft": (partial(EMLRSoft, **LOGISTIC), partial(LogisticMixture, penalty=PENALTY), False, True),
    "hard": (partial(EMLRHard, **LOGISTIC), partial(LogisticMixture, penalty=PENALTY), True, False),
    "both": (partial(EMLRBoth, **LOGISTIC), partial(LogisticMixture, penalty=PENALTY), True, True),
    "naive Bayes": (DANB, NaiveBayesMixture, True, True),
}


@pytest.fixture
def task(task):
    """With some source windows as unlabelled too: those pass 0.5 even where 3-mers overfit."""
    extra = task.source[0][::4]
    return task._replace(X=np.vstack([task.X, extra]), y=np.append(task.y, [-1] * len(extra)))


@pytest.mark.parametrize("features", ["1mer", "1mer+3mer"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_each_round_matches_the_oracle(task, variant, features):
    make, make_mixture, hard, soft = VARIANTS[variant]
    mixture = make_mixture(task.source, task.labelled, task.unlabelled, features, 0.6)
    point = {"alpha": 0.2, "beta": 0.4}
    rounds, settled = algorithm_4(mixture, **point, hard=hard, soft=soft, decoys=10, max_rounds=5)
    assert len(rounds) > 1

    first_row = len(task.labelled[1])
    for count, expected in enumerate(rounds, 1):
        method = make(features, **point, kept=0.6, max_rounds=count)
        method.fit(task.X, task.y, source=task.source)
        assert method.rounds_ == count
        scores = method.decision_function(task.unlabelled)
        assert np.allclose(scores, expected.log_odds, rtol=1e-3, atol=5e-3)
        picks = [(rows - first_row).tolist() for rows in method.picks_[-1]] if hard else [[], []]
        assert picks == [expected.true_sites, expected.decoys]
    assert method.stop_reason_ == ("labels settled" if settled else "max_rounds")


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_point_ends_the_same_alone_and_in_a_grid(task, variant):
    make = VARIANTS[variant][0]
    together = make(alpha=[0.2, 0.6, 0.8], beta=[0.2, 0.4, 0.8], kept=[0.4, 1], max_rounds=6)
    scores = together.fit_grid(task.X, task.y, source=task.source).grid_scores(task.X_test)
    for index in (0, 3, 10, 17):
        alone = make(**together.points_[index], max_rounds=6).fit(
            task.X, task.y, source=task.source
        )
        run = together.runs_[index]
        assert (alone.rounds_, alone.stop_reason_) == (run.rounds, run.stop_reason)
        assert np.allclose(alone.decision_function(task.X_test), scores[index], atol=2e-3)


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("unlabelled", [0, 1, 5, 25])
def test_running_out_of_unlabelled_windows_ends_the_loop(task, variant, unlabelled):
    rows = slice(len(task.labelled[1]) + unlabelled)
    method = VARIANTS[variant][0](alpha=0.2, beta=0.4, kept=1)
    method.fit(task.X[rows], task.y[rows], source=task.source)
    assert np.isfinite(method.decision_function(task.X_test)).all()
    assert method.stop_reason_ == ("labels settled" if unlabelled else "no unlabelled windows")
    picked = [row for picks in method.picks_ for rows in picks for row in rows]
    assert len(set(picked)) == len(picked) <= unlabelled
