"""Accuracy and calibration of `train`, from one gene to all, on a held-out quarter of a genome."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.cells import FULL_SIZE_ORGANISMS, FUNGI, genome_files
from benchmarks.genome_baselines import gradient_boosting, labelled_windows, logistic_regression
from benchmarks.genome_data import (
    group_genes,
    held_out_quarter,
    multi_exon_genes,
    read_transcripts,
    write_drawn_genes,
    write_fasta,
    write_gff,
)
from benchmarks.genome_figures import draw_learning_curves, draw_reliability
from benchmarks.measure import benchmark_parser, print_table
from fewsplice.annotate.evaluate import HeldOutSites, evaluate
from fewsplice.annotate.model import SpliceModel
from fewsplice.annotate.train import train
from fewsplice.dna import SITE_KINDS
from fewsplice.genome.fasta import read_contigs
from fewsplice.learners.metrics import auprc
from fewsplice.seeding import rng_for

# How many random draws of each number of multi-exon genes.
DRAWS = {1: 3, 3: 2, 10: 5, 30: 1, 100: 1, 300: 1}
BASELINES = {"LR": logistic_regression, "boosting": gradient_boosting}
BASELINE_DECOYS = 100_000


@dataclass
class Results:
    """By kind of site: the test sites for each draw of each number of genes, and the baselines."""

    all_genes: int
    draws: dict[str, dict[int, list[HeldOutSites]]] = field(
        default_factory=lambda: {kind: defaultdict(list) for kind in SITE_KINDS}
    )
    baselines: dict[str, dict[str, float]] = field(default_factory=lambda: defaultdict(dict))
    with_source: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    own_estimate: dict[str, float] = field(default_factory=dict)


def measure(
    data: Path, organism: str, source: SpliceModel | None, quick: bool, folder: Path
) -> tuple[Results, SpliceModel]:
    genome, annotation = genome_files(data, organism)
    training, test_files = held_out_quarter(genome, annotation, folder)
    genes = multi_exon_genes(training)
    results = Results(len(genes))

    for size, draws in ({10: 1} if quick else DRAWS).items():
        for draw in range(draws):
            rng = rng_for(0, organism, size, draw)
            few = write_drawn_genes(folder / "few.gff3", genes, size, rng)
            for kind, sites in evaluate(train(genome, few), *test_files).sites.items():
                results.draws[kind][size].append(sites)
            if source and size == 1:
                helped = evaluate(train(genome, few, source=source), *test_files)
                for kind, sites in helped.sites.items():
                    results.with_source[kind].append(sites.auprc)

    whole = write_gff(folder / "whole.gff3", training)
    model = train(genome, whole)
    for kind, sites in evaluate(model, *test_files).sites.items():
        results.draws[kind][len(genes)].append(sites)
        results.own_estimate[kind] = model.origin["sites"][kind]["auprc"]
        examples = labelled_windows(genome, whole, kind, 10_000 if quick else BASELINE_DECOYS)
        windows, true = labelled_windows(*test_files, kind)
        for name, build in BASELINES.items():
            scores = build().fit(*examples).decision_function(windows)
            results.baselines[kind][name] = auprc(true, scores)
    return results, model


def accuracy_rows(results: dict[str, Results]) -> Iterator[list[str]]:
    for organism, own in results.items():
        for kind, by_size in own.draws.items():
            row = [organism, kind]
            for metric in ("auprc", "auprc_genome"):
                few = np.array([getattr(sites, metric) for sites in by_size[10]])
                whole = getattr(by_size[own.all_genes][0], metric)
                share = f"{few.mean() / whole:.0%} ({few.min() / whole:.0%})"
                row += [f"{few.mean():.3f}", f"{whole:.3f}", share]
            yield row + [f"{area:.3f}" for area in own.baselines[kind].values()]


def calibration_rows(results: dict[str, Results]) -> Iterator[list[str]]:
    for organism, own in results.items():
        for kind, by_size in own.draws.items():
            few, [whole] = (
                [sites.probabilities.sum() / sites.true_sites for sites in by_size[size]]
                for size in (10, own.all_genes)
            )
            one_gene = [[sites.auprc for sites in by_size.get(1, [])], own.with_source[kind]]
            yield [
                organism,
                kind,
                f"{min(few):.2f} to {max(few):.2f}",
                f"{whole:.2f}",
                f"{own.own_estimate[kind]:.3f}",
                *(f"{np.mean(areas):.3f}" if areas else "-" for areas in one_gene),
            ]


def sparse_rows(data: Path, folder: Path) -> Iterator[list[str]]:
    """Calibration where genes are rare: a genome, and six shuffled copies of its bases."""
    genome, annotation = genome_files(data, "p_pacificus")
    rng, contigs = rng_for(0, "sparse"), list(read_contigs(genome))
    filler = rng.permutation(np.concatenate([codes for _, codes in contigs] * 6))
    sparse = write_fasta(folder / "sparse.fa", [*contigs, ("filler", filler)])
    genes = group_genes(read_transcripts(annotation))
    for size in (10, 10, 10, len(genes) // 2):
        few = write_drawn_genes(folder / "few.gff3", genes, size, rng)
        tested = evaluate(train(sparse, few), sparse, annotation).sites.values()
        yield [str(size), *(f"{each.probabilities.sum() / each.true_sites:.2f}" for each in tested)]


def main() -> None:
    parser = benchmark_parser(__doc__, organisms=[*FULL_SIZE_ORGANISMS, *FUNGI])
    parser.add_argument("--figures", type=Path, help="a folder for the two figures")
    args = parser.parse_args()
    results, models = {}, []
    for organism in args.organisms[: 1 if args.quick else None]:
        with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
            source = models[0] if models else None
            results[organism], model = measure(
                args.data, organism, source, args.quick, Path(folder)
            )
        models.append(model)

    sizes = ["10 genes", "all", "share (worst draw)"]
    header = ["organism", "site", *sizes, *(f"genome: {size}" for size in sizes), *BASELINES]
    print_table(header, accuracy_rows(results))
    header = ["organism", "site", "Σp / true sites, 10 genes", "Σp / true sites, all"]
    header += ["own estimate, all", "1 gene", f"1 gene, {args.organisms[0]} as source"]
    print_table(header, calibration_rows(results))
    with tempfile.TemporaryDirectory() as folder:
        header = ["genes, sparse genome", *(f"Σp / true {kind}s" for kind in SITE_KINDS)]
        print_table(header, sparse_rows(args.data, Path(folder)))
    if args.figures:
        draws = {organism: own.draws for organism, own in results.items()}
        baselines = {organism: own.baselines for organism, own in results.items()}
        draw_learning_curves(draws, baselines, args.figures / "genome_learning_curves.png")
        draw_reliability(draws, args.figures / "genome_reliability.png")


if __name__ == "__main__":
    main()
