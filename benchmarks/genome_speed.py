"""Time and memory of `sites`, `train` and `scan`, beside a scikit-learn pipeline."""

import gzip
import resource
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.cells import genome_files
from benchmarks.genome_baselines import labelled_windows, logistic_regression
from benchmarks.genome_data import (
    multi_exon_genes,
    multiplied,
    read_transcripts,
    shattered,
    write_fasta,
    write_gff,
)
from benchmarks.measure import (
    FEWSPLICE,
    Usage,
    benchmark_parser,
    print_table,
    time_call,
    time_command,
)
from fewsplice.annotate.formats import FORMATS
from fewsplice.annotate.model import SpliceModel
from fewsplice.annotate.scan import scan
from fewsplice.dna import SITE_KINDS
from fewsplice.genome.blocks import STRANDS, cut_windows, find_candidates, read_blocks
from fewsplice.genome.fasta import read_contigs

BASELINE_BASES = 2_000_000
MEMORY_CAP = 500 << 20


def run(command: str, *flags: str, repeats: int = 1, **files: Path) -> Usage:
    options = [f"--{name}={path}" for name, path in files.items()]
    return time_command([*FEWSPLICE, command, *options, *flags], repeats)


def baseline_speed(genome: Path, annotation: Path, folder: Path) -> float:
    """Mb a CPU second of a one-hot LR pipeline, on the project's own reader and windows."""
    models = {
        kind: logistic_regression().fit(*labelled_windows(genome, annotation, kind, 30_000))
        for kind in SITE_KINDS
    }
    codes = max((codes for _, codes in read_contigs(genome)), key=len)[:BASELINE_BASES]
    piece = write_fasta(folder / "piece.fa", [("piece", codes)])

    def score_and_write() -> None:
        [block] = read_blocks(piece)
        with (folder / "baseline.bed").open("w") as file:
            for strand in STRANDS:
                codes = block.strand_codes(strand)
                for kind, model in models.items():
                    for batch in np.array_split(find_candidates(codes, kind), 20):
                        scores = model.predict_proba(cut_windows(codes, batch, kind))[:, 1]
                        kept = scores >= FORMATS["bed"].threshold
                        _, starts = block.locate(block.forward(batch[kept], strand))
                        file.writelines(
                            f"piece\t{at}\t{at + 2}\t{kind}\t{round(1000 * p)}\t"
                            f"{'.+-'[strand]}\t{p:.6f}\n"
                            for at, p in zip(starts.tolist(), scores[kept].tolist(), strict=True)
                        )

    with threadpool_limits(1):
        return len(codes) / 1e6 / time_call(score_and_write, repeats=2)[0]


def scan_rows(genome: Path, annotation: Path, model: Path, folder: Path) -> Iterator[list[str]]:
    megabases = SpliceModel.load(model).origin["counts"]["bases"] / 1e6
    baseline = baseline_speed(genome, annotation, folder)
    yield ["scikit-learn LR pipeline, in Python", f"{baseline:.2f}", "-", "1.0x"]
    loaded = SpliceModel.load(model)
    speed = megabases / time_call(lambda: scan(loaded, genome, folder / "out"), repeats=2)[0]
    yield ["`scan()`, in Python", f"{speed:.2f}", "-", f"{speed / baseline:.1f}x"]
    for flags in ("--format=bed", "--threshold=0", "--format=spsc", "--threads=2"):
        usage = run("scan", flags, repeats=2, model=model, genome=genome, output=folder / "out")
        speeds = megabases / usage.cpu_seconds, megabases / usage.wall_seconds
        yield [
            f"`fewsplice scan {flags}`",
            *(f"{x:.2f}" for x in speeds),
            f"{speeds[0] / baseline:.1f}x",
        ]


def scale_rows(inputs: dict[str, tuple[Path, Path]], folder: Path) -> Iterator[list[str]]:
    for name, (genome, annotation) in inputs.items():
        model, output = folder / f"{genome.name}.model", folder / "out"
        usages = [
            run("sites", genome=genome, annotation=annotation, output=output),
            run("train", "--fast", genome=genome, annotation=annotation, output=model),
            run("scan", model=model, genome=genome, output=output),
        ]
        in_parallel = run("scan", "--threads=2", model=model, genome=genome, output=output)
        # Two scans that share nothing show what the machine's second core can give.
        with ThreadPoolExecutor(2) as pool:
            apart = [
                pool.submit(run, "scan", model=model, genome=genome, output=folder / name)
                for name in ("out", "other")
            ]
        both_seconds = max(each.result().wall_seconds for each in apart)
        counts = SpliceModel.load(model).origin["counts"]
        yield [
            f"{name}: {counts['bases'] / 1e6:.0f} Mb, {counts['contigs']:,} contigs",
            *(f"{usage.cpu_seconds:.1f} s, {usage.peak_mb:.0f} MB" for usage in usages),
            f"{usages[-1].wall_seconds / in_parallel.wall_seconds:.2f}x",
            f"{2 * usages[-1].wall_seconds / both_seconds:.2f}x",
        ]


def refusal_rows(genome: Path, annotation: Path, folder: Path) -> Iterator[list[str]]:
    """Files with one line of 4 GB, under a cap on the address space."""

    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))

    endless, letters = folder / "endless", gzip.compress(b"A" * 4_000_000)
    for role, start in (("annotation", b"c1\t"), ("genome", b">"), ("genome", b">c1\n")):
        endless.write_bytes(gzip.compress(start) + letters * 1000)
        files = {
            "genome": genome,
            "annotation": annotation,
            "output": folder / "out",
            role: endless,
        }
        command = [*FEWSPLICE, "sites", *(f"--{name}={path}" for name, path in files.items())]
        begun = time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap)
        seconds = time.perf_counter() - begun
        yield [role, f"{seconds:.1f} s", done.stderr.strip().rpartition(str(folder) + "/")[2]]


def main() -> None:
    args = benchmark_parser(__doc__).parse_args()
    files = genome_files(args.data, "c_elegans" if args.quick else "a_thaliana")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        inputs = {"real": files}
        if not args.quick:
            inputs["ten genes"] = (
                files[0],
                write_gff(
                    folder / "ten.gff3", chain(*multi_exon_genes(read_transcripts(files[1]))[:10])
                ),
            )
            inputs["ten copies"] = multiplied(*files, 10, folder)
            inputs["cut short"] = shattered(*files, 278, folder)
        # Untimed: the first run after installing compiles the gene model's kernel.
        model = folder / "first.model"
        run("train", "--fast", genome=files[0], annotation=files[1], output=model)
        print_table(
            ["scanner", "Mb a CPU second", "Mb a second of wall time", "CPU speed against LR"],
            scan_rows(*files, model, folder),
        )
        print_table(
            ["genome", "`sites`", "`train`", "`scan`", "`scan` on two cores", "two scans at once"],
            scale_rows(inputs, folder),
        )
        print_table(
            ["file with a 4 GB line", "refused after", "message"], refusal_rows(*files, folder)
        )


if __name__ == "__main__":
    main()
