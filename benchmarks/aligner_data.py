"""Blocks of a real genome as a reference, with reads and proteins simulated from their genes."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from Bio.Align import substitution_matrices
from Bio.Seq import translate

from benchmarks.genome_data import Transcript, multi_exon_genes, write_fasta
from benchmarks.peers_data import contigs_of, drawn_blocks, transcripts_of
from fewsplice.dna import Codes, decode, reverse_complement
from fewsplice.seeding import rng_for

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
SHORTEST_PROTEIN = 100
SHORTEST_INTRON = 20
USUAL_SPELLINGS = ("GTAG", "GCAG", "ATAC")
# Genes are sampled again until there are this many junctions, so that errors can be counted.
LEAST_JUNCTIONS = 2000

# query, contig, start, end
Junction = tuple[str, str, int, int]
# contig, start, end, strand
Intron = tuple[str, int, int, str]


@dataclass(frozen=True)
class Reference:
    """Each block is a contig, with the transcripts that lie wholly in it."""

    fasta: Path
    contigs: dict[str, Codes]
    transcripts: list[Transcript]

    def spliced(self, transcript: Transcript) -> Codes:
        contig, strand, exons = transcript
        codes = np.concatenate([self.contigs[contig][start:end] for start, end in exons])
        return codes if strand > 0 else reverse_complement(codes)


def cut_reference(data: Path, organism: str, blocks: int, test: bool, fasta: Path) -> Reference:
    contigs, transcripts = {}, []
    for name, start, end in drawn_blocks(data, organism, blocks, test):
        contigs[f"{name}_{start}"] = contigs_of(data, organism)[name][start:end]
        transcripts += [
            (f"{name}_{start}", strand, exons - start)
            for contig, strand, exons in transcripts_of(data, organism)
            if contig == name and strand and start <= exons[0, 0] and exons[-1, 1] <= end
        ]
    return Reference(write_fasta(fasta, contigs.items()), contigs, transcripts)


def introns_of(exons: np.ndarray) -> list[tuple[int, int]]:
    return [(left[1], right[0]) for left, right in pairwise(exons.tolist())]


def with_usual_introns(reference: Reference) -> Reference:
    """Without the transcripts that have an intron of another spelling, most often by mistake."""

    def is_usual(transcript: Transcript) -> bool:
        contig, strand, exons = transcript
        for start, end in introns_of(exons):
            ends = reference.contigs[contig][[start, start + 1, end - 2, end - 1]]
            if decode(ends if strand > 0 else reverse_complement(ends)) not in USUAL_SPELLINGS:
                return False
        return True

    return replace(reference, transcripts=list(filter(is_usual, reference.transcripts)))


def sampled_transcripts(reference: Reference) -> list[Transcript]:
    """One spliced transcript of each gene, drawn anew in each pass over the genes."""
    rng, sample = rng_for(0, "transcripts"), []
    genes = [[t for t in gene if len(t[2]) > 1] for gene in multi_exon_genes(reference.transcripts)]
    while sum(len(exons) - 1 for _, _, exons in sample) < LEAST_JUNCTIONS:
        sample += [gene[rng.integers(len(gene))] for gene in genes]
    return sample


def with_errors(codes: Codes, rate: float, rng: np.random.Generator) -> Codes:
    """Half of the errors are substitutions, a quarter deletions and a quarter insertions."""
    copies = rng.choice(3, len(codes), p=[rate / 4, 1 - rate / 2, rate / 4])
    read = np.repeat(codes, copies)
    read[np.cumsum(copies)[copies == 2] - 1] = rng.integers(4, size=np.sum(copies == 2))
    wrong = rng.random(len(read)) < rate / 2
    read[wrong] = (read[wrong] + rng.integers(1, 4, wrong.sum())) % 4
    return read


def simulate_reads(reference: Reference, rate: float, output: Path) -> set[Junction]:
    """Write full-length reads; return their junctions."""
    rng, reads, junctions = rng_for(0, "reads"), [], set()
    for number, transcript in enumerate(sampled_transcripts(reference)):
        contig, _, exons = transcript
        reads.append((str(number), with_errors(reference.spliced(transcript), rate, rng)))
        junctions |= {(str(number), contig, *intron) for intron in introns_of(exons)}
    write_fasta(output, reads)
    return junctions


def longest_frame(bases: str) -> tuple[int, int]:
    """From ATG to the base before a stop. Some annotations have no CDS rows to say better."""
    frames = re.finditer(r"(?=(ATG(?:...)*?)(?:TAA|TAG|TGA))", bases)
    return max((found.span(1) for found in frames), key=lambda s: s[1] - s[0], default=(0, 0))


def diverged(protein: str, identity: float, rng: np.random.Generator) -> str:
    """Substitutions follow BLOSUM62, and 1% of the residues start a gap of 1 to 3."""
    blosum = substitution_matrices.load("BLOSUM62")
    odds = np.array(
        [[2 ** (blosum[a][b] / 2) * (a != b) for b in AMINO_ACIDS] for a in AMINO_ACIDS]
    )
    ladders = np.cumsum(odds / odds.sum(axis=1, keepdims=True), axis=1)
    residues = np.array([max(AMINO_ACIDS.find(letter), 0) for letter in protein])
    others = (ladders[residues, :-1] < rng.random((len(residues), 1))).sum(axis=1)
    residues = np.where(rng.random(len(residues)) < identity, residues, others).tolist()
    for place in np.flatnonzero(rng.random(len(residues)) < 0.01)[::-1]:
        length = rng.integers(1, 4)
        if rng.random() < 0.5:
            del residues[place : place + length]
        else:
            residues[place:place] = rng.integers(len(AMINO_ACIDS), size=length)
    return "".join(AMINO_ACIDS[residue] for residue in residues)


def coding_exons(reference: Reference, transcript: Transcript) -> tuple[str, np.ndarray]:
    """The protein of a transcript's longest open frame, and the exons cut down to that frame."""
    _, strand, exons = transcript
    bases = decode(reference.spliced(transcript))
    start, end = longest_frame(bases)
    if end - start < 3 * SHORTEST_PROTEIN:
        return "", exons[:0]
    places = np.concatenate([np.arange(*exon) for exon in exons])[::strand][start:end]
    cut = np.clip(exons, places.min(), places.max() + 1)
    return translate(bases[start:end]), cut[cut[:, 0] < cut[:, 1]]


def simulate_proteins(reference: Reference, identity: float, output: Path) -> set[Junction]:
    rng, junctions = rng_for(0, "proteins"), set()
    with output.open("w") as file:
        for number, transcript in enumerate(sampled_transcripts(reference)):
            protein, exons = coding_exons(reference, transcript)
            if protein:
                file.write(f">{number}\n{diverged(protein, identity, rng)}\n")
                junctions |= {(str(number), transcript[0], *each) for each in introns_of(exons)}
    return junctions


def moved_introns(reference: Reference) -> tuple[list[Intron], list[Intron]]:
    """The GT..AG introns, and a copy of each with one end moved to the nearest other GT or AG."""
    letters = {name: decode(codes) for name, codes in reference.contigs.items()}
    annotated = {
        (contig, start, end, ".+-"[strand])
        for contig, strand, exons in reference.transcripts
        for start, end in introns_of(exons)
    }
    rng, true, moved = rng_for(0, "moved"), [], set()
    for contig, start, end, sign in sorted(annotated):
        bases, spellings = letters[contig], ("GT", "AG") if sign == "+" else ("CT", "AC")
        places = [start, end - 2]
        if tuple(bases[at : at + 2] for at in places) != spellings or end - start < SHORTEST_INTRON:
            continue
        true.append((contig, start, end, sign))
        side = rng.integers(2)
        at, spelling = places[side], spellings[side]
        others = bases.rfind(spelling, 0, at), bases.find(spelling, at + 1)
        places[side] = min(others, key=lambda other: abs(other - at))
        if places[0] >= 0 and places[1] + 2 - places[0] >= SHORTEST_INTRON:
            moved.add((contig, places[0], places[1] + 2, sign))
    return true, sorted(moved - annotated)
