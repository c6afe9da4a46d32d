import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.metrics import average_precision_score

from fewsplice.learners.encoding import kmer_codes
from fewsplice.learners.kernel import score_windows
from fewsplice.learners.logodds import mean_posterior
from fewsplice.learners.metrics import auprc, precision_at_recall


@pytest.mark.parametrize(("windows", "models"), [(0, 2), (1, 1), (700, 99)])
def test_the_kernel_sums_each_positions_row(windows, models):
    rng = np.random.default_rng(windows)
    X = rng.integers(0, 4, (windows, 141), dtype=np.uint8)
    bases, trimers = rng.normal(size=(141, 4, models)), rng.normal(size=(139, 64, models))
    of_bases = bases[np.arange(141), X].sum(axis=1)
    of_trimers = trimers[np.arange(139), kmer_codes(X, 3)].sum(axis=1)
    np.testing.assert_allclose(score_windows(X, bases), of_bases)
    np.testing.assert_allclose(score_windows(X, trimers), of_trimers)
    np.testing.assert_allclose(score_windows(X, bases, trimers), of_bases + of_trimers)


@pytest.mark.parametrize("seed", range(20))
def test_auprc_is_scikit_learns_average_precision(seed):
    rng = np.random.default_rng(seed)
    labels = np.r_[1, rng.random(200) < 0.1].astype(int)
    scores = (rng.normal(size=201) + labels).round(seed % 3)
    assert auprc(labels, scores) == pytest.approx(average_precision_score(labels, scores))


def test_tied_scores_earn_the_base_rate():
    assert auprc(np.r_[1, [0] * 99], np.zeros(100)) == pytest.approx(0.01)


def test_precision_on_the_recall_grid():
    precision = precision_at_recall(np.array([1, 0, 0, 1]), np.array([4.0, 3, 2, 1]))
    assert precision.tolist() == [1.0] * 25 + [0.5] * 25


def test_the_mean_posterior_is_not_the_mean_log_odds_and_does_not_saturate():
    log_odds = np.array([[-3.0, 1, 4], [900, 1000, 1100], [901, 1000, 1100]])
    combined = mean_posterior(log_odds)
    assert combined[0] == pytest.approx(logit(expit(log_odds[0]).mean()))
    assert combined[2] - combined[1] == pytest.approx(1)
