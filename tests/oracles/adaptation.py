"""The methods of Table 5.4 written plainly on scikit-learn, one fit at a time."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import mutual_info_score
from sklearn.naive_bayes import CategoricalNB
from sklearn.preprocessing import OneHotEncoder, StandardScaler

PENALTY = 1000.0


def categorical(windows, features):
    """One column a feature, and the number of values of each."""
    bases = windows.astype(np.int16)
    if features == "1mer":
        return bases, [4] * 141
    trimers = 16 * bases[:, :-2] + 4 * bases[:, 1:-1] + bases[:, 2:]
    return np.hstack([bases, trimers]), [4] * 141 + [64] * 139


def one_hot(windows, features):
    table, sizes = categorical(windows, features)
    return OneHotEncoder(categories=[np.arange(size) for size in sizes]).fit_transform(table)


def scale_of(X):
    """1 / standard deviation, and 0 for a constant column. A free intercept does the centring."""
    variance = StandardScaler(with_mean=False).fit(X).var_
    return np.divide(1, np.sqrt(variance), out=np.zeros_like(variance), where=variance > 1e-12)


def objective(X, targets, weights, scale, penalty=PENALTY, centre=0):
    """Of `weights` on the raw one-hot columns, with the intercept last."""
    margins = X @ weights[:-1] + weights[-1]
    losses = targets * np.logaddexp(0, -margins) + (1 - targets) * np.logaddexp(0, margins)
    beta = (weights - centre)[:-1][scale > 0] / scale[scale > 0]
    return losses.sum() + penalty * beta @ beta


def fit_lr(X, targets, columns=1, penalty=PENALTY, solver="newton-cg", tol=1e-10):
    """Raw weights. A fractional target is the window twice; `columns` masks the features."""
    scale = scale_of(X) * columns
    scaled = X @ sparse.diags(scale)
    true_rows, decoy_rows = np.flatnonzero(targets > 0), np.flatnonzero(targets < 1)
    model = LogisticRegression(C=1 / (2 * penalty), solver=solver, tol=tol, max_iter=10_000).fit(
        scaled[np.concatenate([true_rows, decoy_rows])],
        np.repeat([1, 0], [len(true_rows), len(decoy_rows)]),
        sample_weight=np.concatenate([targets[true_rows], 1 - targets[decoy_rows]]),
    )
    return np.append(model.coef_[0] * scale, model.intercept_)


def posterior(X, weights):
    return expit(X @ weights[:-1] + weights[-1])


def kept_features(source, target, features, kept):
    """Equation 5.16, as a mask over the categorical features."""
    of_source, of_target = (
        np.array([mutual_info_score(y, column) for column in categorical(windows, features)[0].T])
        for windows, y in (source, target)
    )
    with np.errstate(over="ignore"):
        merit = of_source * of_target / (np.abs(of_source - of_target) + 4.9e-324)
    mask = np.zeros(len(merit), bool)
    mask[np.argsort(-merit, kind="stable")[: round(kept * len(merit))]] = True
    return mask


class LogisticMixture:
    """Equations 5.17 and 5.18 on posteriors. `solving` goes to `fit_lr`."""

    def __init__(self, source, labelled, unlabelled, features, kept, **solving):
        self.solving = solving
        sizes = categorical(unlabelled[:1], features)[1]
        columns = np.repeat(kept_features(source, labelled, features, kept), sizes)
        self.X = one_hot(unlabelled, features)
        self.target, self.source = (
            posterior(self.X, fit_lr(one_hot(windows, features), y, mask, **solving))
            for (windows, y), mask in ((labelled, 1), (source, columns))
        )
        self.unlabelled = 0

    def learn(self, rows, targets):
        self.unlabelled = posterior(self.X, fit_lr(self.X[rows], targets, **self.solving))

    def log_odds(self, alpha, gamma):
        rest = gamma * self.unlabelled + (1 - gamma) * self.source
        return logit(alpha * self.target + (1 - alpha) * rest)


class NaiveBayesMixture:
    """Equations 5.17 and 5.18 on the priors and on each feature's likelihoods."""

    def __init__(self, source, labelled, unlabelled, features, kept):
        self.table, self.sizes = categorical(unlabelled, features)
        self.target = self._fit(categorical(labelled[0], features)[0], labelled[1])
        table = categorical(source[0], features)[0]
        self.source = self._fit(table, source[1])
        for feature in np.flatnonzero(~kept_features(source, labelled, features, kept)):
            counts = np.bincount(table[:, feature], minlength=self.sizes[feature]) + 1
            self.source[feature][:] = counts / counts.sum()
        self.unlabelled = self.source

    def _fit(self, table, y, weights=None):
        model = CategoricalNB(min_categories=self.sizes).fit(table, y, sample_weight=weights)
        prior = (model.class_count_ + 1) / (model.class_count_.sum() + 2)
        return [*map(np.exp, model.feature_log_prob_), prior]

    def learn(self, rows, targets):
        twice, y = np.vstack([self.table[rows]] * 2), np.repeat([1, 0], len(targets))
        self.unlabelled = self._fit(twice, y, np.concatenate([targets, 1 - targets]))

    def log_odds(self, alpha, gamma):
        *likelihoods, prior = (
            alpha * target + (1 - alpha) * (gamma * unlabelled + (1 - gamma) * source)
            for target, unlabelled, source in zip(
                self.target, self.unlabelled, self.source, strict=True
            )
        )
        ratios = (np.log(p[1] / p[0])[x] for p, x in zip(likelihoods, self.table.T, strict=True))
        return np.log(prior[1] / prior[0]) + sum(ratios)


class Round(NamedTuple):
    true_sites: list
    decoys: list
    log_odds: np.ndarray


def algorithm_4(mixture, *, alpha, beta, hard, soft, decoys, max_rounds=20):
    """Each round's hard labels and the log-odds after it, and whether the labels settled."""
    log_odds = mixture.log_odds(alpha, 0)
    labels = np.full(len(log_odds), np.nan)
    rounds = []
    for tau in range(1, max_rounds + 1):
        picks = [], []
        if hard:
            for picked, label, order, count in (
                (picks[0], 1, np.argsort(-log_odds, kind="stable"), 1),
                (picks[1], 0, np.argsort(log_odds, kind="stable"), decoys),
            ):
                picked += order[np.isnan(labels[order])][:count].tolist()
                labels[picked] = label
        unlabelled = np.isnan(labels)
        rows = np.flatnonzero(soft | ~unlabelled)
        mixture.learn(rows, np.where(unlabelled, expit(log_odds), labels)[rows])
        before, log_odds = log_odds, mixture.log_odds(alpha, min(tau * beta, 1))
        rounds.append(Round(*picks, log_odds))
        if ((before > 0) == (log_odds > 0))[unlabelled].all():
            return rounds, True
    return rounds, False


def coupled_svms(source, target, B, C):
    """The target's raw weights, by a general-purpose minimiser on one-hot columns."""
    data = [(one_hot(windows, "1mer"), 2.0 * y - 1) for windows, y in (source, target)]

    def value_and_gradient(flat):
        models = flat.reshape(2, -1)
        gap = models[0, :-1] - models[1, :-1]
        value, gradient = B * gap @ gap, np.zeros_like(models)
        for (X, signs), model, slope, side in zip(data, models, gradient, (1, -1), strict=True):
            short = np.maximum(1 - signs * (X @ model[:-1] + model[-1]), 0)
            value += model[:-1] @ model[:-1] / 2 + C * short @ short
            slope[:-1] = model[:-1] + 2 * B * side * gap - 2 * C * (X.T @ (signs * short))
            slope[-1] = -2 * C * signs @ short
        return value, gradient.ravel()

    options = {"ftol": 1e-15, "gtol": 1e-9, "maxiter": 20_000}
    result = minimize(
        value_and_gradient, np.zeros(2 * 565), jac=True, method="L-BFGS-B", options=options
    )
    return result.x[565:]
