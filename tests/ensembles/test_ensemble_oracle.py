import numpy as np
import pytest
from sklearn.naive_bayes import MultinomialNB

from fewsplice.learners.picking import pick
from fewsplice.methods import make_method
from fewsplice.methods.ensembles import VARIANTS
from oracles.ensembles import pick as plain_pick
from oracles.ensembles import run_ensemble

READINGS = [("LBE", {})] + [(name, {"rounds": 4}) for name in VARIANTS]
READINGS += [(name, {"rounds": 4, "partner": "agrees"}) for name in VARIANTS if "CT" in name]
# Seven rounds use up the twelve decoys of the other members.
READINGS += [
    ("CTEPD", {"rounds": 4, "augment": "both"}),
    ("STEPD", {"rounds": 7, "augment": "both"}),
]


@pytest.fixture(scope="module", params=["distinct", "tied"])
def problem(request, small_sets):
    """Four true sites and sixteen decoys labelled, 400 windows unlabelled, and test windows."""
    data = small_sets["near"]
    others = np.random.default_rng(0).permutation(np.r_[4:150, 166:900])
    unlabelled = others[:400] if request.param == "distinct" else np.tile(others[:100], 4)
    X = data.windows[np.r_[0:4, 150:166, unlabelled]]
    return X, np.r_[[1] * 4, [0] * 16, [-1] * 400], data.windows[others[400:]]


@pytest.mark.parametrize(("name", "settings"), READINGS, ids=str)
def test_makes_the_oracles_picks_and_gives_its_scores(problem, name, settings):
    X, y, X_test = problem
    scores, picks = run_ensemble(name, X, y, X_test, **settings)
    method = make_method(name, **settings).fit(X, y)
    assert [[rows.tolist() for rows in one_round] for one_round in method.picks_] == picks
    assert name == "LBE" or any(as_true for as_true, _ in picks)
    np.testing.assert_allclose(method.decision_function(X_test), scores, atol=1e-9)


def test_another_base_learner_runs_the_same_algorithm(problem):
    # With equal class counts, multinomial naive Bayes on one-hot columns is the categorical one.
    X, y, X_test = problem
    ours = make_method("LBE").fit(X, y)
    theirs = make_method("svm_ensemble", estimator=MultinomialNB(), rounds=0).fit(X, y)
    expected = ours.decision_function(X_test)
    unsaturated = np.abs(expected) < 10
    found = theirs.decision_function(X_test)
    np.testing.assert_allclose(found[unsaturated], expected[unsaturated], atol=1e-3)


def test_near_ties_go_to_the_earliest_window():
    log_odds = np.array([[[0, 5, 5.0005, 4], [0, 5, 5.0005, 4]]])
    options = {"decoys": False, "unsure_partner": False}
    assert pick(log_odds, in_turn=True, **options).tolist() == [[[1, 3], [2, -1]]]
    assert pick(log_odds, in_turn=False, **options).tolist() == [[[1, 1], [2, 2]]]


@pytest.mark.parametrize("partner", ["unsure", "agrees"])
def test_picks_among_many_near_ties_are_the_oracles(partner):
    rng = np.random.default_rng(0)
    for windows in rng.integers(1, 150, 60):
        # Steps of 0.0007 give ties within the tolerance and just beyond it, but none on it.
        log_odds = 0.0007 * rng.integers(-12, 13, (2, 5, windows))
        found = pick(log_odds, decoys=True, unsure_partner=partner == "unsure", in_turn=True)
        taken = []
        for member in range(5):
            for rows, sign in zip(found[:, :, member], (1, -1), strict=True):
                expected = plain_pick(sign * log_odds[:, member], taken, partner)
                assert rows[rows >= 0].tolist() == expected
                taken += expected


def test_a_member_may_learn_more_windows_than_a_byte_counts(small_sets):
    X = small_sets["near"].windows
    y = np.r_[[1] * 300, [0] * 600]
    scores, _ = run_ensemble("LBE", X[:900], y, X[900:950])
    found = make_method("LBE").fit(X[:900], y).decision_function(X[900:950])
    np.testing.assert_allclose(found, scores, atol=1e-9)


def test_fewer_unlabelled_windows_than_rounds(problem):
    X, y, X_test = problem
    method = make_method("CTEOD").fit(X[:23], y[:23])
    assert method.rounds_ == 3
    assert np.isfinite(method.decision_function(X_test)).all()
