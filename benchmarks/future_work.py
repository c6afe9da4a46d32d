"""The three methods that Stanescu and Caragea left as future work, beside their starting points."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.cells import FULL_SIZE_ORGANISMS, trial_of
from benchmarks.measure import benchmark_parser, print_table
from fewsplice.methods import make_method

TRIED = {
    "LBE": ("LBE", {}),
    "STEOD": ("STEOD", {}),
    "svm_ensemble, no rounds": ("svm_ensemble", {"rounds": 0}),
    "svm_ensemble": ("svm_ensemble", {}),
    "stacked": ("stacked", {}),
    "tsvm": ("tsvm", {}),
}


def rows(data: Path, folds_by_ratio: dict[int, int]) -> Iterator[list[str]]:
    for label, (name, settings) in TRIED.items():
        row = [label]
        for ratio, folds in folds_by_ratio.items():
            results = []
            for organism, fold in product(FULL_SIZE_ORGANISMS, range(folds)):
                trial, method = trial_of(data, organism, ratio, fold), make_method(name, **settings)
                results.append(trial.judge(method.fit(trial.X, trial.y))["auprc"])
            row.append(f"{np.mean(results):.3f}")
        yield row


def main() -> None:
    args = benchmark_parser(__doc__).parse_args()
    folds_by_ratio = {5: 1} if args.quick else {5: 5, 20: 3, 99: 1}
    header = [f"1:{ratio}, {folds} of 10 folds" for ratio, folds in folds_by_ratio.items()]
    print_table(["auPRC", *header], rows(args.data, folds_by_ratio))


if __name__ == "__main__":
    main()
