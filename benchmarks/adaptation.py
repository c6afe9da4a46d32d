"""Table 5.4's solvers beside scikit-learn: one logistic regression, and one `em_lr_both` cell."""

import warnings
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from benchmarks.cells import full_dataset
from benchmarks.measure import benchmark_parser, print_table, time_call
from fewsplice.learners.encoding import FEATURE_SETS
from fewsplice.learners.supervised import fit_filtered, fit_plain, labelled_part
from fewsplice.methods import EMLRBoth
from fewsplice.methods.lr import PENALTY, TOLERANCE
from fewsplice.protocol.adaptation import source_rows, split_target
from fewsplice.protocol.splits import split_of
from fewsplice.protocol.trial import Trial
from fewsplice.protocol.tuning import tune_and_judge
from oracles import adaptation as oracle

TARGET = "d_melanogaster"
SAME_OBJECTIVE = 1e-6
TOLERANCES = (1e-2, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5, 3e-6, 1e-6, 3e-7, 1e-7)
# sag and saga need many passes here; liblinear penalises the intercept, so has another optimum.
SOLVERS = ("lbfgs", "newton-cg", "newton-cholesky")
# The points of the 80 that the oracle is timed on: every α and every β once.
SAMPLE = (3, 28, 53, 78)


def fastest_scikit_learn(source: Any, features: str, goal: float) -> tuple[float, str]:
    """The seconds and the set-up of the quickest fit that reaches `goal`.

    Only `fit` is timed: the matrix is encoded and scaled beforehand.
    """
    X, y = oracle.one_hot(source[0], features), source[1]
    scale = oracle.scale_of(X)
    scaled = sparse.csr_matrix(X @ sparse.diags(scale), dtype=np.float32)
    # Only a dense matrix can be centred, which helps the solvers. With 3-mers it would take 4 GB.
    forms = [("sparse", scaled, np.zeros(len(scale)))]
    if features == "1mer":
        means = np.asarray(X.mean(axis=0)).ravel() * scale
        forms.insert(0, ("dense", scaled.toarray() - means.astype(np.float32), means))
    found = []
    for form, matrix, means in forms:
        for solver in SOLVERS if form == "dense" else SOLVERS[:2]:
            for tol in TOLERANCES:
                model = LogisticRegression(
                    C=1 / (2 * PENALTY), solver=solver, tol=tol, max_iter=999
                )
                seconds, _ = time_call(partial(model.fit, matrix, y))
                beta = model.coef_[0].astype(float)
                weights = np.append(beta * scale, model.intercept_ - means @ beta)
                if oracle.objective(X, y, weights, scale) <= goal:
                    found.append((seconds, f"{solver}, {form}"))
                if found and seconds >= min(found)[0]:
                    break
    return min(found)


def one_fit(source: Any, features: str) -> tuple[Any, ...]:
    fit = partial(fit_plain, source, features=features, penalty=PENALTY, tolerance=TOLERANCE)
    seconds, (weights, scale) = time_call(fit, repeats=3)
    X = oracle.one_hot(source[0], features)
    reached, best = (
        oracle.objective(X, source[1], w, scale[:-1, 0])
        for w in (weights[:, 0], oracle.fit_lr(X, source[1], tol=1e-8))
    )
    theirs, setup = fastest_scikit_learn(source, features, best * (1 + SAME_OBJECTIVE))
    excess = f"{reached / best - 1:.0e}"
    return features, excess, f"{seconds:.2f}", f"{theirs:.2f}", setup, f"{theirs / seconds:.1f}x"


def loosest_tolerance(mixture: Any, alpha: float) -> float:
    """The loosest at which the oracle's first M-step is as near its optimum as ours must be."""
    X, scale = mixture.X, oracle.scale_of(mixture.X)
    targets = alpha * mixture.target + (1 - alpha) * mixture.source

    def objective(tol: float) -> float:
        return oracle.objective(
            X, targets, oracle.fit_lr(X, targets, solver="lbfgs", tol=tol), scale
        )

    goal = objective(TOLERANCES[-1]) * (1 + SAME_OBJECTIVE)
    return next(tol for tol in TOLERANCES if objective(tol) <= goal)


def one_cell(source: Any, trial: Trial, features: str, sample: tuple[int, ...]) -> tuple[Any, ...]:
    method, labelled = EMLRBoth(features), labelled_part(trial.X, trial.y)
    shared = fit_filtered(source, labelled, **method.shared_settings())
    cell = partial(tune_and_judge, method, trial, "validation", source=source, shared=shared)
    seconds, _ = time_call(cell)

    [kept] = {method.points_[index]["kept"] for index in sample}
    unlabelled = trial.X[trial.y < 0]
    mixture = oracle.LogisticMixture(source, labelled, unlabelled, features, kept, tol=1e-6)
    mixture.solving = {"solver": "lbfgs", "tol": loosest_tolerance(mixture, alpha=0.5)}
    sampled_seconds, sampled_rounds = 0.0, 0
    for run in (method.runs_[index] for index in sample):
        loop = partial(oracle.algorithm_4, copy(mixture), alpha=run.alpha, beta=run.beta)
        spent, (rounds, _) = time_call(
            partial(loop, hard=True, soft=True, decoys=99, max_rounds=run.rounds)
        )
        sampled_seconds, sampled_rounds = sampled_seconds + spent, sampled_rounds + len(rounds)
    all_rounds = sum(run.rounds for run in method.runs_)
    theirs = sampled_seconds / sampled_rounds * all_rounds
    timed = f"{sampled_rounds} in {sampled_seconds:.1f} s"
    return (
        features,
        all_rounds,
        f"{seconds:.1f}",
        timed,
        f"{theirs:.0f}",
        f"{theirs / seconds:.0f}x",
    )


def main() -> None:
    arguments = benchmark_parser(__doc__).parse_args()
    warnings.filterwarnings("ignore", module="sklearn|scipy")
    worm, target = (full_dataset(arguments.data, name) for name in ("c_elegans", TARGET))
    rows = source_rows(worm.labels)[:: 10 if arguments.quick else 1]
    source = worm.windows[rows], worm.labels[rows]
    if arguments.quick:
        target = replace(target, windows=target.windows[::10], labels=target.labels[::10])
    size = len(target.labels) // 4
    splits = split_target(target.labels, target=TARGET, size=size, folds=3, imbalance=99, seed=0)
    trial = Trial(target.windows, target.labels, split_of(*splits, 0))

    print(f"One logistic regression on {len(rows):,} windows\n")
    print_table(
        ("features", "excess objective", "fewsplice s", "scikit-learn s", "its solver", "speed-up"),
        (one_fit(source, features) for features in FEATURE_SETS),
    )
    print(f"One em_lr_both cell of 80 points, {size:,} of {len(trial.y):,} windows labelled\n")
    sample = SAMPLE[:1] if arguments.quick else SAMPLE
    print_table(
        ("features", "rounds", "fewsplice s", "oracle's rounds timed", "oracle s", "speed-up"),
        (one_cell(source, trial, features, sample) for features in FEATURE_SETS),
    )


if __name__ == "__main__":
    main()
