"""Run minimap2, miniprot, AUGUSTUS and minisplice, and read the junctions and exons they report."""

import re
import subprocess
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.aligner_data import Junction, cut_reference, introns_of
from benchmarks.peers_data import LABELS_OF, write_bed12
from benchmarks.peers_programs import run_to_file, trained_minisplice
from fewsplice.files import atomic_path, sha256_of

CALIBRATION_BLOCKS = 4

# contig, strand, start, end
Exon = tuple[str, int, int, int]


def rows_of(*command: Path | str) -> list[list[str]]:
    text = subprocess.check_output(command, stderr=subprocess.DEVNULL, text=True)
    return [line.split("\t") for line in text.splitlines() if not line.startswith("#")]


def spsc_option(scores: Path | None) -> list[str]:
    return [f"--spsc={scores}"] if scores else []


def minimap2_junctions(
    program: str, preset: str, genome: Path, reads: Path, scores: Path | None
) -> set[Junction]:
    options = ["-cx", preset, "-t1", "--secondary=no", *spsc_option(scores)]
    junctions = set()
    for row in rows_of(program, *options, genome, reads):
        cigar = next(tag for tag in row[12:] if tag.startswith("cg:Z:"))
        place = int(row[7])
        for length, operation in re.findall(r"(\d+)([MDN])", cigar):
            if operation == "N":
                junctions.add((row[0], row[5], place, place + int(length)))
            place += int(length)
    return junctions


def miniprot_junctions(
    program: str, genome: Path, proteins: Path, scores: Path | None
) -> set[Junction]:
    options = ["-t1", "--gff-only", "--outn=1", *spsc_option(scores)]
    alignments = defaultdict(list)
    for row in rows_of(program, *options, genome, proteins):
        if row[2] == "CDS":
            query = re.findall(r"Target=(\S+)", row[8])[0]
            alignments[query, row[0]].append((int(row[3]) - 1, int(row[4])))
    return {
        (query, contig, *intron)
        for (query, contig), exons in alignments.items()
        for intron in introns_of(np.array(sorted(exons)))
    }


def augustus_exons(program: str, species: str, genome: Path, hints: Path | None) -> set[Exon]:
    """The coding exons of its best gene structures, without their stop codons."""
    options = ["--softmasking=0", "--UTR=off", "--sample=0", "--stopCodonExcludedFromCDS=true"]
    if hints:
        options += [f"--hintsfile={hints}", "--extrinsicCfgFile=extrinsic.MPE.cfg"]
    return {
        (row[0], 1 if row[6] == "+" else -1, int(row[3]) - 1, int(row[4]))
        for row in rows_of(program, f"--species={species}", *options, genome)
        if row[2:3] == ["CDS"]
    }


def minisplice_spsc(program: str, data: Path, organism: str, genome: Path, work: Path) -> Path:
    """Scores for `genome`, from a model trained and calibrated outside the test blocks."""
    teacher = LABELS_OF.get(organism, organism)
    model = trained_minisplice(program, data, teacher, work)
    calibration = model.with_suffix(".cali")
    if not calibration.exists():
        blocks = cut_reference(data, teacher, CALIBRATION_BLOCKS, False, model.with_suffix(".fa"))
        genes = write_bed12(model.with_suffix(".bed"), blocks.transcripts)
        with atomic_path(calibration) as temporary:
            run_to_file([program, "predict", "-b", genes, model, blocks.fasta], temporary)
    scores = work / organism / f"minisplice-{sha256_of(genome)[:12]}.spsc"
    if not scores.exists():
        with atomic_path(scores) as temporary:
            run_to_file([program, "predict", "-c", calibration, model, genome], temporary)
    return scores
