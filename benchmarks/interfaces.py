"""Each feature through each interface, on simulated genomes that nothing was tuned on."""

import json
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.measure import FEWSPLICE, benchmark_parser, print_table, time_call, time_command
from fewsplice.annotate.evaluate import evaluate
from fewsplice.annotate.scan import scan
from fewsplice.annotate.train import train
from fewsplice.genome.bed import write_sites
from fewsplice.genome.dataset import dataset_from_genome
from fewsplice.launch import logged_usage
from fewsplice.methods import make_method
from fewsplice.protocol.adaptation import load_source
from fewsplice.protocol.trial import Trial
from fewsplice.protocol.tuning import tune_and_judge
from fewsplice.steps import simulate

SEED = 4711
# Genes, and windows in the data set. The genomes have about 1 Mb and 17 Mb.
SIZES = {"small": (170, 10_000), "large": (3000, 160_000)}

Timings = Iterator[tuple[str, str, float, float]]


def warm_seconds(function: Callable[[], Any]) -> float:
    """The better of two calls: the first pays for imports, which a process pays every time."""
    return time_call(function, repeats=2)[0]


def commands(folder: Path) -> Timings:
    genome, genes, output = folder / "target.fa", folder / "target.gff3", folder / "output"
    model = train(folder / "source.fa", folder / "source.gff3")
    model.save(folder / "model")
    annotated = ("--genome", genome, "--annotation", genes)
    for name, call, arguments in (
        ("sites", partial(write_sites, genome, genes, output), (*annotated, "-o", output)),
        ("train", partial(train, genome, genes), (*annotated, "-o", folder / "second.model")),
        ("scan", partial(scan, model, genome, output), ("--genome", genome, "-o", output)),
        ("evaluate", partial(evaluate, model, genome, genes), annotated),
    ):
        with_model = ("--model", folder / "model") if name in ("scan", "evaluate") else ()
        usage = time_command([*FEWSPLICE, name, *with_model, *arguments])
        yield f"`{name}`", "command", warm_seconds(call), usage.cpu_seconds


def jobs(folder: Path, instances: int) -> Timings:
    files = {name: (f"{name}.fa", f"{name}.gff3") for name in ("source", "target")}
    config = {
        "datasets": {
            name: {"genome": genome, "annotation": genes, "instances": instances}
            for name, (genome, genes) in files.items()
        },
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
    yield "encode", "job", warm_seconds(encode), logged("encode/target.*")
    both = {"features": "1mer+3mer"}
    for study, name, settings in (
        ("ensemble", "CTEOD", {}),
        ("adaptation", "lr_target", both),
        ("adaptation", "em_lr_both", both),
        ("adaptation", "da_nb", both),
        ("adaptation", "motif_em", {}),
    ):
        seconds = warm_seconds(partial(cell, study, name, **settings))
        yield f"`{name}` cell", "job", seconds, logged(f"{study}_cell/**/*{name}.*")
    yield "Table 1's files", "job", float("nan"), logged("ensemble_table*")
    yield "the report", "job", float("nan"), logged("report_page*")


def timings(genes: int, instances: int) -> list[tuple[str, str, float, float]]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for organism, divergence in (("source", 0.1), ("target", 0.5)):
            files = folder / f"{organism}.fa", folder / f"{organism}.gff3"
            simulate.main(*files, name=organism, seed=SEED, genes=genes, divergence=divergence)
        return [*commands(folder), *jobs(folder, instances)]


def main() -> None:
    sizes = ["small"] if benchmark_parser(__doc__).parse_args().quick else list(SIZES)
    header = [f"{size}: {way}" for size in sizes for way in ("Python", "process")]
    rows = (
        [*feature[0][:2], *(f"{s:.2f}".replace("nan", "") for size in feature for s in size[2:])]
        for feature in zip(*(timings(*SIZES[size]) for size in sizes), strict=True)
    )
    print_table(["CPU seconds", "process is a", *header], rows)


if __name__ == "__main__":
    main()
