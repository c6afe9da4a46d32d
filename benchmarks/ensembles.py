"""One cell of Table 1 beside scikit-learn's CategoricalNB."""

import numpy as np

from benchmarks.cells import trial_of
from benchmarks.measure import benchmark_parser, print_table, time_call
from fewsplice.methods import make_method
from fewsplice.methods.ensembles import VARIANTS
from fewsplice.protocol.trial import Trial
from oracles.ensembles import run_ensemble

ORGANISM = "a_thaliana"


def beside_the_baseline(name: str, trial: Trial) -> list[str]:
    ours, scores = time_call(
        lambda: make_method(name).fit(trial.X, trial.y).decision_function(trial.X_test), repeats=3
    )
    theirs, (expected, _) = time_call(lambda: run_ensemble(name, trial.X, trial.y, trial.X_test))
    difference = np.abs(scores - expected).max()
    return [name, f"{ours:.3f}", f"{theirs:.1f}", f"{theirs / ours:.0f}x", f"{difference:.0e}"]


def main() -> None:
    args = benchmark_parser(__doc__).parse_args()
    ratio = 5 if args.quick else 99
    trial = trial_of(args.data, ORGANISM, ratio)
    print_table(
        [f"1:{ratio}", "fewsplice (s)", "scikit-learn (s)", "speed-up", "largest log-odds gap"],
        (beside_the_baseline(name, trial) for name in VARIANTS),
    )


if __name__ == "__main__":
    main()
