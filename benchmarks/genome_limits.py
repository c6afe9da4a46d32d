"""`train` and `scan` beside an older checkout, and their memory on one very long contig."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.against_older import CHECKOUT
from benchmarks.cells import genome_files
from benchmarks.genome_data import multiplied, read_transcripts, write_fasta, write_gff
from benchmarks.measure import FEWSPLICE, Usage, benchmark_parser, print_table, time_command
from fewsplice.genome.fasta import read_contigs

LONG_CONTIG = 250_000_000


def run(checkout: Path, command: str, *flags: str, **files: Path) -> Usage:
    options = [f"--{name}={path}" for name, path in files.items()]
    environment = os.environ | {"PYTHONPATH": str(checkout / "scripts")}
    return time_command([*FEWSPLICE, command, *options, *flags], env=environment)


def compared(older: Path, genome: Path, annotation: Path, folder: Path) -> Iterator[list[str]]:
    """The older `train` needs labels. This one is timed with them too, and with no network."""
    small = CHECKOUT / "tests/annotate/format1"
    usages = []
    for checkout, flags in ((older, ()), (CHECKOUT, ("--fast",))):
        model, output = folder / "model", folder / "sites.bed"
        # Untimed: the first run after installing compiles.
        run(checkout, "scan", model=small / "model", genome=small / "genome.fa.gz", output=output)
        usages.append(
            [
                run(checkout, "train", *flags, genome=genome, annotation=annotation, output=model),
                run(checkout, "scan", model=model, genome=genome, output=output),
            ]
        )
    for name, then, now in zip(("train", "scan"), *usages, strict=True):
        cells = (f"{usage.cpu_seconds:.1f} s, {usage.peak_mb:.0f} MB" for usage in (then, now))
        yield [name, *cells, f"{now.cpu_seconds / then.cpu_seconds:.2f}x"]


def on_a_long_contig(genome: Path, annotation: Path, folder: Path) -> Iterator[list[str]]:
    """Mutated copies of the genome's longest contig, end to end, with the first one's genes."""
    name, codes = max(read_contigs(genome), key=lambda contig: len(contig[1]))
    genes = [each for each in read_transcripts(annotation) if each[0] == name]
    files = write_fasta(folder / "one.fa", [(name, codes)]), write_gff(folder / "one.gff3", genes)
    copies, _ = multiplied(*files, -(-LONG_CONTIG // len(codes)), folder)
    joined = np.concatenate([codes for _, codes in read_contigs(copies)])[:LONG_CONTIG]
    genome, model = write_fasta(folder / "long.fa", [(name, joined)]), folder / "long.model"
    for command, others in (
        ("train", {"output": model}),
        ("scan", {"model": model, "output": folder / "sites.bed"}),
        ("evaluate", {"model": model, "annotation": files[1]}),
    ):
        usage = run(CHECKOUT, command, genome=genome, **others)
        yield [command, f"{usage.cpu_seconds:.0f}", f"{usage.peak_mb:.0f}"]


def main() -> None:
    parser = benchmark_parser(__doc__)
    parser.add_argument("--older", type=Path, required=True, help="the older checkout")
    args = parser.parse_args()
    files = genome_files(args.data, "a_thaliana")
    with tempfile.TemporaryDirectory() as name:
        rows = compared(args.older.resolve(), *files, Path(name))
        print_table(["28 Mb", "older", "this", "CPU against older"], rows)
        if not args.quick:
            rows = on_a_long_contig(*files, Path(name))
            print_table(["one contig of 250 Mb", "CPU s", "peak MB"], rows)


if __name__ == "__main__":
    main()
