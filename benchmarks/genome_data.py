"""Inputs for the genome benchmarks, cut or multiplied from a real genome."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from xopen import xopen

from fewsplice.dna import Codes, decode
from fewsplice.genome.fasta import read_contigs
from fewsplice.genome.features import CDS, EXON
from fewsplice.genome.gff import GffReader
from fewsplice.genome.intervals import merge
from fewsplice.genome.rows import Rows

# contig, strand, sorted exons as rows of (start, end)
Transcript = tuple[str, int, np.ndarray]


def read_transcripts(annotation: Path) -> list[Transcript]:
    """From the exon rows or, in a file that has none, the CDS rows."""
    pieces = defaultdict(lambda: defaultdict(list))
    for contig, strand, (name, *_), part, start, end, *_ in GffReader(Rows(annotation), None):
        pieces[part][contig, strand, name].append((start, end))
    exons = pieces[EXON] or pieces[CDS]
    return [(contig, strand, np.array(sorted(own))) for (contig, strand, _), own in exons.items()]


def group_genes(transcripts: list[Transcript]) -> list[list[Transcript]]:
    """A gene is taken as the transcripts that overlap on one strand."""
    by_strand, genes = defaultdict(list), defaultdict(list)
    for transcript in transcripts:
        by_strand[transcript[:2]].append(transcript)
    for key, own in by_strand.items():
        spans = np.array([(exons[0, 0], exons[-1, 1]) for _, _, exons in own])
        numbers = np.searchsorted(merge(spans)[:, 0], spans[:, 0], side="right")
        for number, transcript in zip(numbers, own, strict=True):
            genes[*key, number].append(transcript)
    return list(genes.values())


def multi_exon_genes(transcripts: list[Transcript]) -> list[list[Transcript]]:
    return [gene for gene in group_genes(transcripts) if any(len(t[2]) > 1 for t in gene)]


def write_gff(path: Path, transcripts: Iterable[Transcript]) -> Path:
    with xopen(path, "w") as file:
        for number, (contig, strand, exons) in enumerate(transcripts):
            file.writelines(
                f"{contig}\t.\texon\t{start + 1}\t{end}\t.\t{'.+-'[strand]}\t.\tParent=t{number}\n"
                for start, end in exons.tolist()
            )
    return path


def write_fasta(path: Path, contigs: Iterable[tuple[str, Codes]]) -> Path:
    with xopen(path, "w") as file:
        for name, codes in contigs:
            letters = decode(codes)
            file.write(f">{name}\n")
            file.writelines(letters[at : at + 60] + "\n" for at in range(0, len(letters), 60))
    return path


def multiplied(genome: Path, annotation: Path, copies: int, folder: Path) -> tuple[Path, Path]:
    """Copies of every contig. All but the first have 1% of their bases drawn anew."""
    rng = np.random.default_rng(0)

    def mutated(codes: Codes, copy: int) -> Codes:
        places = rng.integers(len(codes), size=len(codes) // 100 if copy else 0)
        codes = codes.copy()
        codes[places] = rng.integers(4, size=len(places))
        return codes

    contigs, transcripts = list(read_contigs(genome)), read_transcripts(annotation)
    sequences = (
        (f"{name}_{i}", mutated(codes, i)) for i in range(copies) for name, codes in contigs
    )
    genes = ((f"{name}_{i}", *rest) for i in range(copies) for name, *rest in transcripts)
    return write_fasta(folder / "copies.fa", sequences), write_gff(folder / "copies.gff3", genes)


def shattered(genome: Path, annotation: Path, length: int, folder: Path) -> tuple[Path, Path]:
    """The genome in contigs of `length` bases, with the transcripts cut to fit them."""
    sequences = (
        (f"{name}_{at // length}", codes[at : at + length])
        for name, codes in read_contigs(genome)
        for at in range(0, len(codes), length)
    )
    genes = []
    for contig, strand, exons in read_transcripts(annotation):
        for piece in range(exons[0, 0] // length, exons[-1, 1] // length + 1):
            cut = np.clip(exons - piece * length, 0, length)
            genes.append((f"{contig}_{piece}", strand, cut[cut[:, 0] < cut[:, 1]]))
    return write_fasta(folder / "short.fa", sequences), write_gff(folder / "short.gff3", genes)
