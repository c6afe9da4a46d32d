import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.metrics import auc, average_precision_score, precision_recall_curve

from fewsplice.learners.logodds import mean_posterior
from fewsplice.learners.metrics import auprc, precision_at_recall, trapezoid_auprc


@pytest.mark.parametrize("seed", range(20))
def test_auprc_is_scikit_learns_average_precision(seed):
    rng = np.random.default_rng(seed)
    labels = np.r_[1, rng.random(200) < 0.1].astype(int)
    scores = (rng.normal(size=201) + labels).round(seed % 3)
    assert auprc(labels, scores) == pytest.approx(average_precision_score(labels, scores))


@pytest.mark.parametrize("seed", range(6))
def test_the_trapezoid_area_is_that_of_scikit_learns_curve(seed):
    rng = np.random.default_rng(seed)
    labels = np.r_[1, rng.random(200) < 0.1].astype(int)
    scores = (rng.normal(size=201) + labels).clip(0, 1).round(seed % 3)
    precision, recall, _ = precision_recall_curve(labels, scores)
    assert trapezoid_auprc(labels, scores) == pytest.approx(auc(recall, precision))


def test_tied_scores_earn_the_base_rate():
    assert auprc(np.r_[1, [0] * 99], np.zeros(100)) == pytest.approx(0.01)


def test_precision_on_the_recall_grid():
    precision = precision_at_recall(np.array([1, 0, 0, 1]), np.array([4.0, 3, 2, 1]))
    assert precision.tolist() == [1.0] * 25 + [0.5] * 25


def test_the_mean_posterior_is_not_the_mean_log_odds_and_does_not_saturate():
    log_odds = np.array([[-3.0, 1, 4], [900, 1000, 1100], [901, 1000, 1100]])
    combined = mean_posterior(log_odds.T)
    assert combined[0] == pytest.approx(logit(expit(log_odds[0]).mean()))
    assert combined[2] - combined[1] == pytest.approx(1)
    np.testing.assert_allclose(mean_posterior(-log_odds.T), -combined)
