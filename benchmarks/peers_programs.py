"""Run AUGUSTUS, minisplice and OpenSpliceAI on one sequence, and read their scores."""

import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks.genome_data import write_fasta
from benchmarks.measure import time_command
from benchmarks.peers_data import training_set, write_bed12
from fewsplice.dna import Codes, decode, reverse_complement

# Scores are a matrix: a row for each dinucleotide below, and a column for each place where one
# can start on the forward strand.
SPELLINGS = {
    ("acceptor", "+"): "AG",
    ("acceptor", "-"): "CT",
    ("donor", "+"): "GT",
    ("donor", "-"): "AC",
}
ROW = {site: row for row, site in enumerate(SPELLINGS)}
# To bound its time, minisplice trains for 20 epochs, or until it has seen this many windows.
MINISPLICE_WINDOWS = 2_000_000

ScoresAndSeconds = tuple[np.ndarray, float]

# Its own command cuts a sequence into 5-kb windows, each with 10 kb of context, and writes text for
# nearly every base. The network alone, on longer windows, gives the same scores in far less time.
_OPENSPLICEAI = """
import sys, time, numpy, torch
from openspliceai.predict.predict import create_datapoints, load_pytorch_models
model, strands, output = sys.argv[1:]
network = load_pytorch_models(model, "cpu", 65_000, 10_000)[0][0].eval().requires_grad_(False)
start, scores = time.process_time(), []
for strand in open(strands).read().split():
    windows = torch.tensor(create_datapoints(strand, 65_000, 10_000), dtype=torch.float32)
    parts = [network(window.T[None])[0].T for window in windows]
    scores.append(torch.cat(parts)[: len(strand)].numpy())
numpy.savez(output, scores=scores, seconds=time.process_time() - start)
"""


def blank_scores(length: int) -> np.ndarray:
    return np.zeros((len(ROW), length), dtype=np.float32)


def intron_sites(strand: int, exons: np.ndarray) -> Iterator[tuple[int, int]]:
    """The row and column of both ends of each intron."""
    left, right = ("donor", "acceptor")[::strand]
    sign = ".+-"[strand]
    for (_, start), (end, _) in pairwise(exons.tolist()):
        if start < end:
            yield ROW[left, sign], start
            yield ROW[right, sign], end - 2


def run_to_file(command: list, output: Path) -> float:
    """Return the command's CPU seconds."""
    return time_command(["sh", "-c", '"$@" > "$0"', output, *command]).cpu_seconds


def augustus_scores(program: str, species: str, codes: Codes, folder: Path) -> ScoresAndSeconds:
    """A site's score is the share of 100 sampled gene structures that use it."""
    options = [
        *("--sample=100", "--alternatives-from-sampling=true", "--maxtracks=-1", "--introns=on"),
        *("--minexonintronprob=0", "--minmeanexonintronprob=0", "--softmasking=0"),
    ]
    fasta, genes = write_fasta(folder / "block.fa", [("block", codes)]), folder / "genes.gtf"
    seconds = run_to_file([program, f"--species={species}", *options, fasta], genes)
    shares, introns, exons = {}, {}, defaultdict(list)
    for line in genes.read_text().splitlines():
        if line.startswith("block\t"):
            _, _, part, first, last, share, sign, _, name = line.split("\t")
            strand, start, end = 1 if sign == "+" else -1, int(first) - 1, int(last)
            if part == "transcript":
                shares[name] = float(share)
            elif part == "intron":
                introns[strand, start, end] = float(share)
            elif part == "exon":
                exons[name.split('"')[1], strand].append((start, end))
    by_intron, by_transcript = blank_scores(len(codes)), blank_scores(len(codes))
    for (strand, start, end), share in introns.items():
        for site in intron_sites(strand, np.array([(start, start), (end, end)])):
            by_intron[site] += share
    # An intron in a UTR has no row. The transcripts that are printed give a part of its share.
    for (name, strand), own in exons.items():
        for site in intron_sites(strand, np.array(sorted(own))):
            by_transcript[site] += shares[name]
    return np.maximum(by_intron, by_transcript), seconds


def trained_minisplice(program: str, data: Path, organism: str, work: Path) -> Path:
    """A model of the labels outside the test blocks, made once."""
    model = work / organism / "minisplice.kan"
    if model.exists():
        return model
    model.parent.mkdir(parents=True, exist_ok=True)
    contigs, transcripts = training_set(data, organism)
    with tempfile.TemporaryDirectory(dir=model.parent) as name:
        folder = Path(name)
        genes = write_bed12(folder / "genes.bed", transcripts)
        genome = write_fasta(folder / "genome.fa", contigs.items())
        run_to_file([program, "gentrain", genes, genome], folder / "windows")
        epochs = min(20, round(MINISPLICE_WINDOWS / (folder / "windows").read_text().count("\n")))
        options = ["-E", epochs, "-o", folder / "model"]
        usage = time_command([program, "train", *options, folder / "windows"])
        model.with_suffix(".log").write_text(f"{epochs} epochs, {usage.cpu_seconds:.0f} CPU s\n")
        (folder / "model").rename(model)
    return model


def minisplice_scores(program: str, model: Path, codes: Codes, folder: Path) -> ScoresAndSeconds:
    fasta, table = write_fasta(folder / "block.fa", [("block", codes)]), folder / "scores.tsv"
    seconds = run_to_file([program, "predict", model, fasta], table)
    scores = blank_scores(len(codes))
    for line in table.read_text().splitlines():
        _, edge, sign, letter, score = line.split("\t")
        ends_intron = (letter == "A") == (sign == "+")
        row = ROW["acceptor" if letter == "A" else "donor", sign]
        scores[row, int(edge) - 2 * ends_intron] = max(float(score), 0)
    return scores, seconds


def openspliceai_scores(python: str, model: Path, codes: Codes, folder: Path) -> ScoresAndSeconds:
    """`model` is a file under models/ in its checkout."""
    strands, output = folder / "strands.txt", folder / "scores.npz"
    strands.write_text(f"{decode(codes)}\n{decode(reverse_complement(codes))}\n")
    command = [python, "-c", _OPENSPLICEAI, model, strands, output]
    subprocess.run(command, cwd=model.parents[3], check=True, stdout=subprocess.DEVNULL)
    stored, scores = np.load(output), blank_scores(len(codes))
    # It marks the exon's base beside the intron, as acceptor in column 1 and donor in column 2.
    plus, minus = stored["scores"][0], stored["scores"][1, ::-1]
    scores[ROW["acceptor", "+"], :-2] = plus[2:, 1]
    scores[ROW["donor", "+"], 1:] = plus[:-1, 2]
    scores[ROW["acceptor", "-"], 1:] = minus[:-1, 1]
    scores[ROW["donor", "-"], :-2] = minus[2:, 2]
    return scores, float(stored["seconds"])
