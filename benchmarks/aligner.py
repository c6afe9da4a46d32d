"""What `scan`'s splice scores do for minimap2, on noisy reads simulated from held-out genes."""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks.cells import FULL_SIZE_ORGANISMS, FUNGI, genome_files
from benchmarks.genome_data import (
    held_out_quarter,
    multi_exon_genes,
    read_transcripts,
    write_drawn_genes,
    write_fasta,
)
from benchmarks.measure import benchmark_parser, print_table
from fewsplice.annotate.scan import scan
from fewsplice.annotate.train import train
from fewsplice.dna import Codes, reverse_complement
from fewsplice.genome.fasta import read_contigs
from fewsplice.seeding import rng_for

TRAINING_GENES = 10
ERROR_RATES = (0.03, 0.12)
GENTLE = ("--spsc-scale=0.4", "--spsc0=2")

# read, contig, start, end
Junction = tuple[str, str, int, int]


def with_errors(codes: Codes, rate: float, rng: np.random.Generator) -> Codes:
    """Half of the errors are substitutions, a quarter deletions and a quarter insertions."""
    copies = rng.choice(3, len(codes), p=[rate / 4, 1 - rate / 2, rate / 4])
    read = np.repeat(codes, copies)
    read[np.cumsum(copies)[copies == 2] - 1] = rng.integers(4, size=np.sum(copies == 2))
    wrong = rng.random(len(read)) < rate / 2
    read[wrong] = (read[wrong] + rng.integers(1, 4, wrong.sum())) % 4
    return read


def simulate_reads(genome: Path, annotation: Path, rate: float, output: Path) -> set[Junction]:
    """Write one whole read of each multi-exon gene's first transcript; return their junctions."""
    contigs, rng = dict(read_contigs(genome)), rng_for(0, "reads")
    reads, junctions = [], set()
    for number, [(contig, strand, exons), *_] in enumerate(
        multi_exon_genes(read_transcripts(annotation))
    ):
        codes = np.concatenate([contigs[contig][start:end] for start, end in exons])
        codes = codes if strand > 0 else reverse_complement(codes)
        reads.append((str(number), with_errors(codes, rate, rng)))
        junctions |= {(str(number), contig, a[1], b[0]) for a, b in pairwise(exons.tolist())}
    write_fasta(output, reads)
    return junctions


def aligned_junctions(minimap2: str, *arguments: Path | str) -> Iterator[Junction]:
    command = [minimap2, "-cx", "splice", "-t1", "--secondary=no", *arguments]
    for line in subprocess.check_output(command, stderr=subprocess.DEVNULL, text=True).splitlines():
        fields = line.split("\t")
        place = int(fields[7])
        for length, operation in re.findall(r"(\d+)([MDN])", line.partition("cg:Z:")[2]):
            if operation == "N":
                yield fields[0], fields[5], place, place + int(length)
            place += int(length)


def rows(data: Path, organism: str, minimap2: str, folder: Path) -> Iterator[list[str]]:
    genome, annotation = genome_files(data, organism)
    training, test_files = held_out_quarter(genome, annotation, folder)
    genes, rng = multi_exon_genes(training), rng_for(0, organism, "aligner")
    model = train(genome, write_drawn_genes(folder / "few.gff3", genes, TRAINING_GENES, rng))
    scores, reads = folder / "scores.spsc.gz", folder / "reads.fa"
    scan(model, test_files[0], scores, format="spsc")
    for rate in ERROR_RATES:
        true = simulate_reads(*test_files, rate, reads)
        row = [organism, f"{rate:.0%}", f"{len(true):,}"]
        for options in ([], [f"--spsc={scores}"], [f"--spsc={scores}", *GENTLE]):
            found = set(aligned_junctions(minimap2, *options, test_files[0], reads))
            row.append(f"{len(true - found):,} / {len(found - true):,}")
        yield row


def main() -> None:
    parser = benchmark_parser(__doc__, organisms=[*FULL_SIZE_ORGANISMS, *FUNGI])
    parser.add_argument("--minimap2", default="minimap2", help="version 2.29 or later")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            ["organism", "errors", "junctions", "missed / wrong", "with `--spsc`", "gently"],
            (
                row
                for organism in args.organisms[: 1 if args.quick else None]
                for row in rows(args.data, organism, args.minimap2, Path(folder))
            ),
        )


if __name__ == "__main__":
    main()
