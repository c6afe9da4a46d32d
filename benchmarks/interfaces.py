"""Each feature through each interface, on simulated genomes that nothing was tuned on."""

import json
import math
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pysam

from benchmarks.measure import FEWSPLICE, benchmark_parser, print_table, time_call, time_command
from fewsplice.annotate.evaluate import evaluate
from fewsplice.annotate.introns import write_introns
from fewsplice.annotate.scan import scan
from fewsplice.annotate.sequence import score_sequence
from fewsplice.annotate.train import train
from fewsplice.dna import decode
from fewsplice.genome.bed import write_sites
from fewsplice.genome.dataset import dataset_from_genome
from fewsplice.genome.fasta import read_contigs
from fewsplice.launch import logged_usage
from fewsplice.methods import make_method
from fewsplice.protocol.adaptation import load_source
from fewsplice.protocol.trial import Trial
from fewsplice.protocol.tuning import tune_and_judge
from fewsplice.steps import simulate

SEED = 4711
# Genes, and windows in the data set. The genomes have about 1 Mb, 17 Mb and 170 Mb.
SIZES = {"small": (170, 10_000), "usual": (3000, 160_000), "tenfold": (30_000, 1_600_000)}
REGION = "simulated1:10001-12000"

# A feature, and its CPU seconds as a Python call, as a command and as a job of the workflow.
Timing = tuple[str, float, float, float]
NOT_OFFERED = float("nan")


def commands(folder: Path, warm: Callable[[Callable], float]) -> Iterator[Timing]:
    genome, genes, output = folder / "target.fa", folder / "target.gff3", folder / "output"
    model_file = folder / "model"
    model = train(genome)
    model.save(model_file)
    pysam.faidx(str(genome))
    to_file = ["--genome", genome, "-o", output]
    labelled, modelled = [*to_file, "--annotation", genes], [*to_file, "--model", model_file]
    scan_to_file = partial(scan, model, genome, output)
    features = {
        "sites": (partial(write_sites, genome, genes, output), labelled),
        "train": (partial(train, genome), to_file),
        "train --fast": (partial(train, genome, genes, fast=True), labelled),
        "scan": (scan_to_file, modelled),
        "scan --format spsc": (partial(scan_to_file, format="spsc"), modelled),
        f"scan --region {REGION}": (partial(scan_to_file, regions=REGION), modelled),
        "introns": (
            partial(write_introns, model, genome, genes, output),
            [*modelled, "--annotation", genes],
        ),
        "evaluate": (
            partial(evaluate, model, genome, genes),
            ["--genome", genome, "--annotation", genes, "--model", model_file],
        ),
    }
    for name, (call, arguments) in features.items():
        usage = time_command([*FEWSPLICE, *name.split(), *arguments])
        yield f"`{name}`", warm(call), usage.cpu_seconds, NOT_OFFERED
    usage = time_command([*FEWSPLICE, "inspect", model_file, "-o", folder / "model.html"])
    yield "`inspect -o`", NOT_OFFERED, usage.cpu_seconds, NOT_OFFERED
    sequence = decode(next(read_contigs(genome))[1][:10_000])
    seconds = warm(partial(score_sequence, model, sequence))
    yield "`score_sequence`, 10 kb", seconds, NOT_OFFERED, NOT_OFFERED


def jobs(folder: Path, instances: int, warm: Callable[[Callable], float]) -> Iterator[Timing]:
    files = {name: (f"{name}.fa", f"{name}.gff3") for name in ("source", "target")}
    datasets = {
        name: {"genome": genome, "annotation": genes, "instances": instances}
        for name, (genome, genes) in files.items()
    }
    config = {
        "datasets": datasets | {"unannotated": {"genome": "target.fa"}},
        "genomes": {"scan": ["unannotated"]},
        "ensembles": {"organisms": "target", "ratios": 99, "folds": 2, "methods": ["CTEOD"]},
        "adaptation": {
            "source": "source",
            "targets": "target",
            "sizes": instances // 4,
            "folds": 1,
            "features": "1mer+3mer",
            "methods": ["lr_target", "em_lr_both", "da_nb", "motif_em"],
        },
    }
    (folder / "config.json").write_text(json.dumps(config))
    time_command([*FEWSPLICE, "run", "--cores=1", "--configfile", "config.json"], cwd=folder)

    def logged(pattern: str) -> float:
        return logged_usage(next(folder.glob(f"logs/{pattern}")))["cpu_seconds"]

    def stored(name: str) -> list[Path]:
        return [next(folder.glob(f"work/encode/{name}.*/{f}.npy")) for f in ("windows", "labels")]

    def cell(study: str, name: str, **settings: Any) -> dict[str, Any]:
        trial = Trial.load(*stored("target"), next(folder.glob(f"work/{study}_split/**/*.npy")), 0)
        source = load_source(*stored("source")) if study == "adaptation" else None
        return tune_and_judge(make_method(name, **settings), trial, "validation", source=source)

    paths = (folder / name for name in files["target"])
    encode = partial(dataset_from_genome, *paths, instances=instances)
    yield "`train`, `scan` and BGZF", NOT_OFFERED, NOT_OFFERED, logged("scan/**/*.log")
    yield "a data set", warm(encode), NOT_OFFERED, logged("encode/target.*")
    both = {"features": "1mer+3mer"}
    for study, name, settings in (
        ("ensemble", "CTEOD", {}),
        ("adaptation", "lr_target", both),
        ("adaptation", "em_lr_both", both),
        ("adaptation", "da_nb", both),
        ("adaptation", "motif_em", {}),
    ):
        seconds = warm(partial(cell, study, name, **settings))
        yield f"`{name}` cell", seconds, NOT_OFFERED, logged(f"{study}_cell/**/*{name}.*")
    yield "the report", NOT_OFFERED, NOT_OFFERED, logged("report_page/*")


def timings(size: str) -> Iterator[Timing]:
    genes, instances = SIZES[size]

    def warm(function: Callable[[], Any]) -> float:
        """A first call pays for imports, which matter only beside a small input."""
        return time_call(function, repeats=2 if size == "small" else 1)[0]

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source_genes = min(genes, SIZES["usual"][0])  # only 1,000 of its true sites are used
        for organism, count, divergence in (("source", source_genes, 0.1), ("target", genes, 0.5)):
            files = folder / f"{organism}.fa", folder / f"{organism}.gff3"
            simulate.main(*files, name=organism, seed=SEED, genes=count, divergence=divergence)
        yield from commands(folder, warm)
        yield from jobs(folder, instances, warm)


def main() -> None:
    parser = benchmark_parser(__doc__)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    args = parser.parse_args()
    for size in ["small"] if args.quick else args.sizes:
        rows = (
            [feature, *("" if math.isnan(each) else f"{each:.2f}" for each in seconds)]
            for feature, *seconds in timings(size)
        )
        print_table([f"CPU seconds, {size}", "Python", "command", "workflow job"], rows)


if __name__ == "__main__":
    main()
