"""What the scores of a model with no labels do for minimap2, miniprot, AUGUSTUS and `introns`.

Each table needs its program's path, and is left out without it. The reference is a genome's test
blocks; --training-blocks takes others, to settle constants on.
"""

import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.aligner_data import (
    Junction,
    Reference,
    coding_exons,
    cut_reference,
    introns_of,
    moved_introns,
    simulate_proteins,
    simulate_reads,
    with_usual_introns,
)
from benchmarks.aligner_programs import (
    augustus_exons,
    minimap2_junctions,
    miniprot_junctions,
    minisplice_spsc,
)
from benchmarks.cells import genome_files
from benchmarks.genome_data import read_transcripts, write_fasta
from benchmarks.measure import FEWSPLICE, benchmark_parser, print_table, time_command
from fewsplice.annotate.introns import write_introns
from fewsplice.annotate.model import SpliceModel
from fewsplice.annotate.scan import scan
from fewsplice.genome.fasta import read_contigs, read_records

ORGANISMS = ("c_elegans", "d_melanogaster", "a_thaliana", "s_pombe", "mouse")
READS = (("splice:hq", 0.005), ("splice", 0.005), ("splice", 0.03), ("splice", 0.12))
PROTEIN_IDENTITY = 0.6
# The parameters that one might borrow if the genome were new, and no close relative had any.
WRONG_SPECIES = {
    "c_elegans": "fly",
    "d_melanogaster": "caenorhabditis",
    "a_thaliana": "rice",
    "s_pombe": "aspergillus_nidulans",
    "mouse": "zebrafish",
}
# Genes are sparse in a mammal, so it takes this many times the blocks.
SPARSENESS = {"mouse": 2}
AUGUSTUS_BLOCKS = 1
REAL_PROTEINS = 300


@dataclass(frozen=True)
class Subject:
    """One genome, with the model that it taught itself."""

    args: Namespace
    name: str
    genome: Path
    annotation: Path
    folder: Path

    @cached_property
    def model(self) -> SpliceModel:
        path = (self.args.models or self.folder) / f"{self.name}.none.model"
        if not path.exists():
            time_command([*FEWSPLICE, "train", "--genome", self.genome, "-o", path])
        return SpliceModel.load(path)

    def blocks(self, count: int) -> Reference:
        fasta, test = self.folder / f"{self.name}-{count}.fa", not self.args.training_blocks
        return cut_reference(self.args.data, self.name, count, test, fasta)

    @cached_property
    def reference(self) -> Reference:
        count = 1 if self.args.quick else self.args.blocks * SPARSENESS.get(self.name, 1)
        blocks = self.blocks(count)
        return with_usual_introns(blocks) if self.args.usual_introns else blocks

    def own_scores(self, genome: Path, format: str) -> Path:
        path = self.folder / f"{self.name}-{genome.name}.{format}"
        if not path.exists():
            scan(self.model, genome, path, format=format)
        return path

    def score_files(self, genome: Path, *formats: str) -> dict[str, Path | None]:
        files = {"no scores": None} | {name: self.own_scores(genome, name) for name in formats}
        teacher = "human_chr20" if self.name.startswith("human") else self.name
        if (args := self.args).minisplice:
            scores = minisplice_spsc(args.minisplice, args.data, teacher, genome, args.work)
            files["minisplice"] = scores
        return files


def error_cells(
    true: set[Junction], align: Callable[[Path | None], set[Junction]], files: dict
) -> list[str]:
    """Junctions missed / wrongly reported with each file of scores, and the change in their sum.

    A query that gets no spliced alignment in any run is left out: scores play no part in seeding.
    """
    found = [align(scores) for scores in files.values()]
    aligned = {junction[0] for each in found for junction in each}
    true = {junction for junction in true if junction[0] in aligned}
    errors = np.array([(len(true - each), len(each - true)) for each in found])
    changes = errors.sum(axis=1) / max(errors[0].sum(), 1) - 1
    cells = [f"{missed} / {wrong}" for missed, wrong in errors]
    return [f"{len(true):,}", cells[0], *map("{} ({:+.0%})".format, cells[1:], changes[1:])]


def minimap2_rows(subject: Subject) -> Iterator[list[str]]:
    genome, reads = subject.reference.fasta, subject.folder / "reads.fa"
    files = subject.score_files(genome, "spsc")
    for preset, rate in READS:
        true = simulate_reads(subject.reference, rate, reads)
        align = partial(minimap2_junctions, subject.args.minimap2, preset, genome, reads)
        yield [subject.name, f"`{preset}`, {rate:.1%}", *error_cells(true, align, files)]


def miniprot_rows(subject: Subject) -> Iterator[list[str]]:
    genome, proteins = subject.reference.fasta, subject.folder / "proteins.fa"
    true = simulate_proteins(subject.reference, PROTEIN_IDENTITY, proteins)
    align = partial(miniprot_junctions, subject.args.miniprot, genome, proteins)
    yield [subject.name, *error_cells(true, align, subject.score_files(genome, "miniprot", "spsc"))]


def real_rows(subject_of: Callable[[str], Subject], args: Namespace) -> Iterator[list[str]]:
    """Of the junctions in the alignments of real sequences, those that no transcript has."""
    reads = args.data / "reads"

    def row(subject: Subject, what: str, span: slice, format: str, align: Callable) -> list[str]:
        """Only `span` of the genome's longest contig is aligned to: the sequences' home."""
        contig, codes = max(read_contigs(subject.genome), key=lambda each: len(each[1]))
        first = span.indices(len(codes))[0]
        genome = write_fasta(subject.folder / f"{subject.name}-real.fa", [(contig, codes[span])])
        known = {
            intron
            for name, _, exons in read_transcripts(subject.annotation)
            if name == contig
            for intron in introns_of(exons - first)
        }
        cells = []
        for scores in subject.score_files(genome, format).values():
            found = align(genome, scores)
            novel = sum(junction[2:] not in known for junction in found)
            cells.append(f"{novel:,} of {len(found):,} ({novel / len(found):.1%})")
        return [subject.name, what, *cells]

    def minimap2(path: Path) -> Callable:
        return lambda fasta, scores: minimap2_junctions(
            args.minimap2, "splice", fasta, path, scores
        )

    if args.minimap2:
        align = minimap2(reads / "human_chr9_1Mb" / "ont_directRNA.fa.gz")
        yield row(subject_of("human_chr9_1Mb"), "nanopore RNA", slice(None), "spsc", align)
        align = minimap2(reads / "d_melanogaster_chr2R.est.fa.gz")
        yield row(subject_of("d_melanogaster"), "ESTs", slice(7_000_000, 8_000_000), "spsc", align)
    if args.miniprot:
        cress = subject_of("a_thaliana")
        records = list(read_records(reads / "a_thaliana_Chr5.orthodb_proteins.fa.gz"))
        sample = islice(records, 0, None, len(records) // REAL_PROTEINS)
        proteins = cress.folder / "orthodb.fa"
        proteins.write_text("".join(f">{i}\n{each}\n" for i, (_, each) in enumerate(sample)))

        def miniprot(fasta: Path, scores: Path | None) -> set[Junction]:
            return miniprot_junctions(args.miniprot, fasta, proteins, scores)

        yield row(cress, "OrthoDB proteins", slice(-1_000_000, None), "miniprot", miniprot)


def introns_rows(subject: Subject) -> Iterator[list[str]]:
    """How well `introns` tells annotated introns from copies with one end moved."""
    true, moved = moved_introns(subject.reference)
    listed, scored = subject.folder / "introns.bed", subject.folder / "introns.tsv"
    lines = (f"{c}\t{start}\t{end}\t.\t0\t{sign}\n" for c, start, end, sign in [*true, *moved])
    listed.write_text("".join(lines))
    write_introns(subject.model, subject.reference.fasta, listed, scored)
    table = pd.read_csv(scored, sep="\t", index_col=["contig", "start", "end", "strand"])
    is_true = table.index.isin(true)
    product = (table["p_donor"] * table["p_acceptor"]).fillna(0)
    areas = [f"{roc_auc_score(is_true, each):.4f}" for each in (table["score"], product)]
    repaired = table[~is_true].reset_index()[["contig", "better_start", "better_end", "strand"]]
    shares = (
        pd.MultiIndex.from_frame(repaired).isin(true).mean(),
        table["better_start"][is_true].notna().mean(),
    )
    yield [subject.name, f"{len(true):,}", *areas, *(f"{share:.1%}" for share in shares)]


def augustus_rows(subject: Subject) -> Iterator[list[str]]:
    reference, species = subject.blocks(AUGUSTUS_BLOCKS), WRONG_SPECIES[subject.name]
    true = {
        (transcript[0], transcript[1], *exon)
        for transcript in reference.transcripts
        for exon in coding_exons(reference, transcript)[1].tolist()
    }
    row = [subject.name, species, f"{len(true):,}"]
    for hints in (None, subject.own_scores(reference.fasta, "hints")):
        found = augustus_exons(subject.args.augustus, species, reference.fasta, hints)
        row.append(f"{len(found & true):,} / {len(found - true):,}")
    yield row


def parse_arguments() -> Namespace:
    parser = benchmark_parser(__doc__, organisms=ORGANISMS)
    parser.add_argument("--minimap2", help="the program, version 2.30 or later")
    parser.add_argument("--miniprot", help="the program, version 0.16 or later")
    parser.add_argument("--augustus", help="the program")
    parser.add_argument("--minisplice", help="the program; it needs --work")
    parser.add_argument("--work", type=Path, help="keeps minisplice's models, as for `peers`")
    parser.add_argument("--models", type=Path, help="a folder to keep and reuse our models in")
    parser.add_argument("--blocks", type=int, default=8, help="of 250 kb (default: %(default)s)")
    parser.add_argument("--training-blocks", action="store_true")
    parser.add_argument(
        "--usual-introns",
        action="store_true",
        help="only transcripts whose introns all read GT..AG, GC..AG or AT..AC",
    )
    parser.add_argument("--real", action="store_true", help="also the sequences in DATA/reads")
    args = parser.parse_args()
    if args.minisplice and not args.work:
        parser.error("--minisplice needs --work")
    return args


def print_tables(args: Namespace, folder: Path) -> None:
    @cache
    def subject_of(name: str) -> Subject:
        files = genome_files(args.data, name)
        if (beside_reads := args.data / "reads" / name).exists():
            files = beside_reads / "genome.fa.gz", beside_reads / "annotation.gtf.gz"
        return Subject(args, name, *files, folder)

    def table(title: str, header: list[str], rows: Callable[[Subject], Iterator]) -> None:
        print(f"{title}\n")
        print_table(["organism", *header], (r for o in args.organisms for r in rows(subject_of(o))))

    peer = ["minisplice"] if args.minisplice else []
    if args.minimap2:
        header = ["reads", "junctions", "no scores", "`spsc`", *peer]
        table("minimap2: junctions missed / wrong", header, minimap2_rows)
    if args.miniprot:
        header = ["junctions", "no scores", "`miniprot`", "`spsc`", *peer]
        table("miniprot: junctions missed / wrong", header, miniprot_rows)
    header = ["introns", "`score`", "product", "moved ends put back", "true ends moved"]
    table("introns: area under the ROC curve", header, introns_rows)
    if args.augustus:
        header = ["parameters", "coding exons", "no hints", "`hints`"]
        table("AUGUSTUS: exons right / wrong", header, augustus_rows)
    if args.real:
        print("Real sequences: junctions that are not annotated\n")
        header = ["organism", "sequences", "no scores", "fewsplice", *peer]
        print_table(header, real_rows(subject_of, args))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        print_tables(parse_arguments(), Path(temporary))
