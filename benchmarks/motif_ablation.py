"""What each part of the gene model is worth, and whether unlabelled data or more rounds do harm.

`train` is measured on the test blocks, with no labels. `motif_em` is measured on Table 1's first
fold, stated budget. To steady it, its auPRC is taken over all the windows whose label the budget
hides: the test fold and the unlabelled windows.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.cells import FULL_SIZE_ORGANISMS, full_dataset, genome_files, stated_splits
from benchmarks.measure import benchmark_parser, print_table, time_call
from fewsplice.annotate import study
from fewsplice.dna import SITE_KINDS
from fewsplice.genemodel.settings import GENE_PARTS, SITE_PARTS, Settings
from fewsplice.learners.metrics import auprc
from fewsplice.methods.motif_em import MotifEM
from fewsplice.protocol.splits import split_of
from fewsplice.protocol.trial import Trial

RATIOS = (5, 10, 20, 25, 30, 40, 50, 60, 70, 75, 80, 90, 99)
VARIANTS: dict[str, dict[str, Any]] = {
    "defaults": {},
    "`max_rounds: 0`": {"max_rounds": 0},
    "`flank_weight: 1`": {"flank_weight": 1},
    "`flank_weight: 0.01`": {"flank_weight": 0.01},
    **{f"without `{part}`": {"without": [part]} for part in SITE_PARTS},
    "without `consensus` and `genetic_code`": {"without": ["consensus", "genetic_code"]},
    "without `repeats` and `restraint`": {"without": ["repeats", "restraint"]},
}


def measure(
    data: Path, organism: str, site: str, ratio: int, **settings: Any
) -> tuple[float, float]:
    """The auPRC, and the CPU seconds of the fit."""
    dataset = full_dataset(data, organism, site)
    split = split_of(*stated_splits(dataset.labels, organism, ratio), 0)
    trial = Trial(dataset.windows, dataset.labels, split)
    seconds, method = time_call(lambda: MotifEM(**settings).fit(trial.X, trial.y))
    hidden = np.concatenate([split.test, split.unlabelled])
    return auprc(dataset.labels[hidden], method.decision_function(dataset.windows[hidden])), seconds


def ablation_rows(data: Path, organisms: list[str], ratio: int) -> Iterator[list[str]]:
    for label, settings in VARIANTS.items():
        results = np.array(
            [
                [measure(data, organism, site, ratio, **settings) for site in SITE_KINDS]
                for organism in organisms
            ]
        )
        cells = ["{:.3f} / {:.3f}".format(*by_site) for by_site in results[..., 0]]
        yield [label, *cells, f"{np.median(results[..., 1]):.2f}"]


def round_rows(data: Path, organisms: list[str], ratios: tuple[int, ...]) -> Iterator[list[str]]:
    for ratio in ratios:
        row = [f"1:{ratio}"]
        for organism in organisms:
            values = (
                measure(data, organism, "acceptor", ratio, max_rounds=rounds)[0]
                for rounds in (0, Settings.rounds, 10 * Settings.rounds)
            )
            row.append(" / ".join(f"{value:.3f}" for value in values))
        yield row


def train_rows(data: Path, organisms: list[str], parts: list[str]) -> Iterator[list[str]]:
    for without in ([], *([part] for part in parts)):
        row = [f"without `{without[0]}`" if without else "defaults"]
        for organism in organisms:
            files, settings = genome_files(data, organism), Settings(without=without)
            found = study.measure(*files, genes=0, settings=settings)
            row.append(" / ".join(f"{found[site]['auprc_genome']:.3f}" for site in SITE_KINDS))
        yield row


def main() -> None:
    parser = benchmark_parser(__doc__, organisms=[*FULL_SIZE_ORGANISMS, "p_pacificus"])
    parser.add_argument("--only", choices=["parts", "rounds", "train"], help="print one table")
    args = parser.parse_args()
    organisms, ratios = (args.organisms[:1], (5,)) if args.quick else (args.organisms, RATIOS)
    if args.only in (None, "parts"):
        header = [f"1:{ratios[-1]}, acceptors / donors", *organisms, "CPU seconds a fit"]
        print_table(header, ablation_rows(args.data, organisms, ratios[-1]))
    if args.only in (None, "rounds"):
        header = [f"acceptors, 0 / {Settings.rounds} / {10 * Settings.rounds} rounds", *organisms]
        print_table(header, round_rows(args.data, organisms, ratios))
    if args.only in (None, "train"):
        parts = [*GENE_PARTS] if args.quick else [*GENE_PARTS, *SITE_PARTS]
        header = ["`train`, acceptors / donors", *organisms]
        print_table(header, train_rows(args.data, organisms, parts))


if __name__ == "__main__":
    main()
