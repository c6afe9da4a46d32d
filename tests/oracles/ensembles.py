"""The ensembles written plainly on CategoricalNB: every member is refitted in every round."""

from itertools import chain

import numpy as np
from scipy.special import log_expit, logsumexp
from sklearn.naive_bayes import CategoricalNB

TOLERANCE = 1e-3


def views(windows, co_training):
    """Each learner's features and their alphabet sizes."""
    bases = windows.astype(int)
    trimers = 16 * bases[:, :-2] + 4 * bases[:, 1:-1] + bases[:, 2:]
    if co_training:
        return [(bases, 4), (trimers, 64)]
    return [(np.hstack([bases, trimers]), [4] * 141 + [64] * 139)]


def fit_member(features, member):
    rows, labels = np.array(member).T
    prior = (np.bincount(labels) + 1) / (len(labels) + 2)
    return [
        CategoricalNB(alpha=1, min_categories=sizes, class_prior=prior).fit(X[rows], labels)
        for X, sizes in features
    ]


def log_odds(models, features):
    joint = [m.predict_joint_log_proba(X) for m, (X, _) in zip(models, features, strict=True)]
    return [both[:, 1] - both[:, 0] for both in joint]


def pick(margins, taken, partner):
    """Up to two windows for the class that `margins` speak for."""
    agreeing = np.all([margin > TOLERANCE for margin in margins], axis=0)
    picked = []
    for view in (0, 1) if len(margins) == 2 else (0, 0):
        allowed = agreeing.copy()
        if len(margins) == 2 and partner == "unsure" and agreeing.any():
            other = margins[1 - view]
            allowed &= other <= np.median(other[agreeing]) + TOLERANCE
        allowed[taken + picked] = False
        if allowed.any():
            near_best = margins[view] >= margins[view][allowed].max() - TOLERANCE
            picked.append(np.flatnonzero(allowed & near_best)[0])
    return picked


def run_ensemble(name, X, y, X_test, rounds=50, partner="unsure", augment="positives"):
    """The test windows' log-odds, and each round's rows picked as true sites and as decoys."""
    co_training, distributed = name.startswith("CT"), name.endswith("D")
    features = views(X, co_training)
    true_sites, decoys, unlabelled = (np.flatnonzero(y == label) for label in (1, 0, -1))
    count = round(len(decoys) / len(true_sites))
    members = [
        [(row, 1) for row in true_sites] + [(row, 0) for row in decoys[index::count]]
        for index in range(count)
    ]
    shares = [decoys[index::count].tolist() for index in range(count)]
    spare = [list(chain(*shares[index + 1 :], *shares[:index])) for index in range(count)]
    history = []
    for first in range(0 if name == "LBE" else rounds):
        sample = unlabelled[first::rounds]
        sample_features = [(view[sample], sizes) for view, sizes in features]
        taken, union = [], set()
        for index, member in enumerate(members):
            scores = log_odds(fit_member(features, member), sample_features)
            for label in (1, 0) if "EO" in name else (1,):
                picked = pick([s if label else -s for s in scores], taken, partner)
                pairs = [(sample[place], label) for place in picked]
                union.update(pairs)
                if distributed:
                    taken += picked
                    member += pairs
                if augment == "both":
                    member += [(row, 0) for row in spare[index][: len(picked)]]
                    del spare[index][: len(picked)]
        if not distributed:
            for member in members:
                member += sorted(union)
        history.append([sorted(row for row, label in union if label == c) for c in (1, 0)])

    test_features = views(X_test, co_training)
    scores = np.vstack([log_odds(fit_member(features, m), test_features) for m in members])
    return logsumexp(log_expit(scores), axis=0) - logsumexp(log_expit(-scores), axis=0), history
