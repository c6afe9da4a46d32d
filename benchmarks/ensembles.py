"""One cell of Table 1: beside scikit-learn's CategoricalNB, and as a whole process."""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.cells import full_dataset, stated_splits, trial_of
from benchmarks.measure import benchmark_parser, print_table, time_call, time_command
from fewsplice import start
from fewsplice.methods import METHODS, make_method
from fewsplice.methods.ensembles import VARIANTS
from fewsplice.protocol.splits import save_splits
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


def as_processes(data: Path, folder: Path) -> Iterator[list[str]]:
    dataset = full_dataset(data, ORGANISM)
    np.save(folder / "windows.npy", dataset.windows)
    np.save(folder / "labels.npy", dataset.labels)
    for ratio in (5, 99):
        save_splits(folder / f"{ratio}.npy", *stated_splits(dataset.labels, ORGANISM, ratio))

    def command(name: str, ratio: int) -> list[str]:
        settings = {"location": METHODS[name], "settings": {}, "random_state": 0, "fold": 0}
        files = ["log", "record.json", "windows.npy", "labels.npy", f"{ratio}.npy"]
        return [
            sys.executable,
            "-P",
            start.__file__,
            "ensemble_cell",
            json.dumps(settings),
            *files,
        ]

    for name in ("LBE", *VARIANTS, "motif_em"):
        floor = time_command([sys.executable, "-c", "import numpy"], repeats=7).cpu_seconds
        small = time_command(command(name, 5), repeats=7, cwd=folder).cpu_seconds
        large = time_command(command(name, 99), repeats=2, cwd=folder)
        yield [
            name,
            f"{floor * 1000:.0f}",
            f"{small * 1000:.0f}",
            f"{small / floor:.2f}x",
            f"{large.cpu_seconds:.2f}",
            f"{large.peak_mb:.0f}",
        ]


def main() -> None:
    args = benchmark_parser(__doc__).parse_args()
    ratio = 5 if args.quick else 99
    trial = trial_of(args.data, ORGANISM, ratio)
    print_table(
        [f"1:{ratio}", "fewsplice (s)", "scikit-learn (s)", "speed-up", "largest log-odds gap"],
        (beside_the_baseline(name, trial) for name in VARIANTS),
    )
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            ["process", "import numpy (ms)", "1:5 (ms)", "ratio", "1:99 (s)", "1:99 peak (MB)"],
            as_processes(args.data, Path(folder)),
        )


if __name__ == "__main__":
    main()
