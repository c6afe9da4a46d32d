"""Reading a long contig, a region and a BAM file; and what the filter on read support keeps."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pysam

from benchmarks.measure import benchmark_parser, print_table, time_call, time_command
from fewsplice.dna import decode
from fewsplice.genome.annotation import read_annotation
from fewsplice.genome.regions import fetch_regions

LINE = 60
FASTA_READERS = {
    "fewsplice": "from fewsplice.genome.blocks import read_blocks as read",
    "pysam": "import pysam; read = lambda path: (r.sequence for r in pysam.FastxFile(path))",
    "Biopython": "from Bio import SeqIO; read = lambda path: SeqIO.parse(path, 'fasta')",
}
# name: genome, annotation and reads, under --data
READS = {
    "fly ESTs": (
        "d_melanogaster/genome.fa.gz",
        "d_melanogaster/annotation.gff3.gz",
        "reads/d_melanogaster_chr2R.est.fa.gz",
    ),
    "human nanopore reads": (
        "reads/human_chr9_1Mb/genome.fa.gz",
        "reads/human_chr9_1Mb/annotation.gtf.gz",
        "reads/human_chr9_1Mb/ont_directRNA.fa.gz",
    ),
}


def write_contig(path: Path, megabases: int) -> None:
    letters = decode(np.random.default_rng(0).integers(4, size=LINE * 20_000, dtype=np.uint8))
    lines = "".join(f"{letters[at : at + LINE]}\n" for at in range(0, len(letters), LINE))
    with path.open("w") as file:
        file.write(">c1\n")
        file.writelines([lines] * (megabases * 10**6 // len(letters)))


def write_short_reads(path: Path, count: int) -> None:
    """Reads of 100 bases, a quarter of them across one of 5,000 junctions."""
    rng = np.random.default_rng(0)
    sam = path.with_suffix(".sam")
    with sam.open("w") as file:
        file.write("@SQ\tSN:c1\tLN:6000000\n")
        for number in range(count):
            left = int(rng.integers(1, 100))
            start = 1000 * (1 + number * 5000 // count) - left
            cigar = "100M" if number % 4 else f"{left}M200N{100 - left}M"
            file.write(f"r{number}\t0\tc1\t{start}\t60\t{cigar}\t*\t0\t0\t{'ACGT' * 25}\t*\n")
    pysam.view("-b", "-o", str(path), str(sam), catch_stdout=False)


def speeds(folder: Path, megabases: int, reads: int) -> Iterator[tuple[str, str, str, str]]:
    genome, bam = folder / "genome.fa", folder / "reads.bam"
    write_contig(genome, megabases)
    for reader, code in FASTA_READERS.items():
        usage = time_command(
            [sys.executable, "-c", f"{code}\nfor _ in read({str(genome)!r}): pass"]
        )
        yield f"{megabases} Mb contig", reader, f"{usage.cpu_seconds:.2f}", f"{usage.peak_mb:.0f}"

    def fetch() -> object:
        return fetch_regions(genome, ["c1:1,000,001-1,100,000"], 10_000)

    yield "100 kb of it", "fewsplice, no index", f"{time_call(fetch)[0]:.3f}", ""
    pysam.faidx(str(genome))
    yield "100 kb of it", "fewsplice, indexed", f"{time_call(fetch)[0]:.3f}", ""

    write_short_reads(bam, reads)
    with pysam.AlignmentFile(str(bam)) as file:
        for reader, call in {
            "fewsplice": lambda: read_annotation(bam),
            "pysam's find_introns": lambda: file.find_introns(file),
        }.items():
            yield f"BAM of {reads:,} reads", reader, f"{time_call(call)[0]:.2f}", ""


def junctions_kept(data: Path, folder: Path, minimap2: str) -> Iterator[tuple[str, str, int, int]]:
    for name, (genome, annotation, reads) in READS.items():
        sam = folder / "aligned.sam"
        command = [minimap2, "-t1", "-ax", "splice", "-o", sam, data / genome, data / reads]
        subprocess.run(command, check=True, capture_output=True)
        known = set(read_annotation(data / annotation).introns[["start", "end"]].tolist())
        for min_reads in (1, 2, None):
            found = set(read_annotation(sam, None, min_reads).introns[["start", "end"]].tolist())
            setting = f"--min-reads {min_reads}" if min_reads else "default"
            yield name, setting, len(found & known), len(found - known)


def main() -> None:
    parser = benchmark_parser(__doc__)
    parser.add_argument("--minimap2", help="the program; without it, only speed is measured")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sizes = (25, 100_000) if args.quick else (250, 1_000_000)
        print_table(["input", "reader", "CPU s", "peak MB"], speeds(Path(folder), *sizes))
        if args.minimap2:
            rows = junctions_kept(args.data, Path(folder), args.minimap2)
            print_table(["reads", "filter", "annotated junctions", "others"], rows)


if __name__ == "__main__":
    main()
