"""auPRC among all AG and GT, and CPU time, beside AUGUSTUS, minisplice and OpenSpliceAI.

Every program scores the same test blocks. minisplice and fewsplice learn from the labels outside
them; AUGUSTUS and OpenSpliceAI come trained, probably on these genes too. A peer is left out unless
its path is given. Its scores are kept in --work, so a second run measures only fewsplice.
"""

import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.cells import genome_files
from benchmarks.measure import FEWSPLICE, benchmark_parser, print_table, time_command
from benchmarks.peers_data import (
    LABELS_OF,
    Stretch,
    contigs_of,
    drawn_blocks,
    transcripts_of,
    write_training_set,
)
from benchmarks.peers_programs import (
    ROW,
    SPELLINGS,
    ScoresAndSeconds,
    augustus_scores,
    blank_scores,
    intron_sites,
    minisplice_scores,
    openspliceai_scores,
    trained_minisplice,
)
from fewsplice.annotate.split import BLOCK_LENGTH
from fewsplice.dna import SITE_KINDS, Codes, encode
from fewsplice.files import atomic_path
from fewsplice.learners.metrics import auprc


class Organism(NamedTuple):
    blocks: int
    augustus: str
    openspliceai: str


# OpenSpliceAI has no model of the worm or the fly; the honeybee's is the nearest.
ORGANISMS = {
    "c_elegans": Organism(3, "caenorhabditis", "honeybee"),
    "d_melanogaster": Organism(3, "fly", "honeybee"),
    "a_thaliana": Organism(3, "arabidopsis", "arabidopsis"),
    "human_chr20": Organism(8, "human", "mane"),
    "mouse": Organism(4, "human", "mouse"),
}


class Peer(NamedTuple):
    name: str
    model: str
    flank: int
    score: Callable[[Codes, Path], ScoresAndSeconds]


def peers(args: Namespace, organism: str) -> Iterator[Peer]:
    own = ORGANISMS[organism]
    if args.augustus:
        score = partial(augustus_scores, args.augustus, own.augustus)
        yield Peer("AUGUSTUS", own.augustus, 20_000, score)
    if args.minisplice:
        teacher = LABELS_OF.get(organism, organism)
        model = trained_minisplice(args.minisplice, args.data, teacher, args.work)
        score = partial(minisplice_scores, args.minisplice, model)
        yield Peer("minisplice", f"labels of {teacher}", 200, score)
    if args.openspliceai:
        folder = args.openspliceai / "models" / f"openspliceai-{own.openspliceai}" / "10000nt"
        model = folder.resolve() / "model_10000nt_rs10.pt"
        score = partial(openspliceai_scores, args.openspliceai_python, model)
        yield Peer("OpenSpliceAI", own.openspliceai, 5_000, score)


def peer_scores(peer: Peer, codes: Codes, block: Stretch, kept: Path) -> ScoresAndSeconds:
    """The block's scores, and CPU seconds for each Mb that the peer was given."""
    path = kept / f"{peer.name}-{block.contig}-{block.start}.npz"
    if not path.exists():
        start = max(block.start - peer.flank, 0)
        flanked = codes[start : block.end + peer.flank]
        with tempfile.TemporaryDirectory() as folder:
            scores, seconds = peer.score(flanked, Path(folder))
        with atomic_path(path) as temporary:
            scores = scores[:, block.start - start : block.end - start]
            np.savez_compressed(temporary, scores=scores, seconds=seconds / len(flanked) * 1e6)
    with np.load(path) as stored:
        return stored["scores"], float(stored["seconds"])


def own_models(args: Namespace, organism: str, folder: Path) -> Iterator[tuple[str, Path]]:
    for labels in args.labels:
        # With no labels a mammal starts from the shipped model, which has seen human_chr20's.
        if (labels, organism) in (("same", "mouse"), ("none", "human_chr20")):
            continue
        model = (args.models or folder) / f"{organism}.{labels}.model"
        if not model.exists():
            inputs = ["--genome", genome_files(args.data, organism)[0]]
            if labels == "same":
                genome, annotation = write_training_set(args.data, organism, folder)
                inputs = ["--genome", genome, "--annotation", annotation]
            time_command([*FEWSPLICE, "train", *inputs, "-o", model])
        yield "no labels" if labels == "none" else f"labels of {organism}", model


def own_scores(
    model: Path, genome: Path, blocks: list[Stretch], folder: Path
) -> tuple[list[np.ndarray], float]:
    """The blocks' scores, and the CPU seconds of scanning the whole genome at the defaults."""
    scan = [*FEWSPLICE, "scan", "--model", model, "--genome", genome, "-o", folder / "sites.bed"]
    seconds = time_command(scan).cpu_seconds
    regions = [f"{contig}:{start + 1}-{end}" for contig, start, end in blocks]
    time_command([*scan, "--threshold", "0", "--region", *regions])
    scores = {(contig, start): blank_scores(end - start) for contig, start, end in blocks}
    for line in (folder / "sites.bed").read_text().splitlines():
        contig, place, _, kind, _, sign, probability = line.split("\t")
        column = int(place) % BLOCK_LENGTH
        if (block := (contig, int(place) - column)) in scores:
            scores[block][ROW[kind, sign], column] = float(probability)
    return list(scores.values()), seconds


def truth(data: Path, organism: str, block: Stretch) -> tuple[np.ndarray, np.ndarray]:
    """Which places are candidates, and which of them an annotated intron uses."""
    codes = contigs_of(data, organism)[block.contig]
    true = np.zeros((len(ROW), len(codes)), dtype=bool)
    for contig, strand, exons in transcripts_of(data, organism):
        if contig == block.contig and strand:
            for site in intron_sites(strand, exons):
                true[site] = True
    pairs = codes[block.start : block.end], np.roll(codes, -1)[block.start : block.end]
    spellings = [encode(spelling.encode()) for spelling in SPELLINGS.values()]
    candidates = np.array([(pairs[0] == one) & (pairs[1] == two) for one, two in spellings])
    return candidates, candidates & true[:, block.start : block.end]


def rows(args: Namespace, organism: str, folder: Path) -> Iterator[list[str]]:
    contigs = contigs_of(args.data, organism)
    count = 1 if args.quick else args.blocks or ORGANISMS[organism].blocks
    blocks = drawn_blocks(args.data, organism, count)
    candidates, true = np.concatenate([truth(args.data, organism, each) for each in blocks], axis=2)

    def row(program: str, model: str, scores: list[np.ndarray], seconds: float) -> list[str]:
        joined, areas = np.concatenate(scores, axis=1), []
        for kind in SITE_KINDS:
            own = candidates & np.array([[name == kind] for name, _ in ROW])
            areas.append(f"{auprc(true[own], joined[own]):.3f}")
        return [organism, f"{true.sum():,}", program, model, *areas, f"{seconds:.3g}"]

    for peer in peers(args, organism):
        runs = [peer_scores(peer, contigs[b.contig], b, args.work / organism) for b in blocks]
        scores, seconds = zip(*runs, strict=True)
        yield row(peer.name, peer.model, list(scores), float(np.mean(seconds)))
    for name, model in own_models(args, organism, folder):
        scores, seconds = own_scores(model, genome_files(args.data, organism)[0], blocks, folder)
        yield row("fewsplice", name, scores, seconds / sum(map(len, contigs.values())) * 1e6)


def main() -> None:
    parser = benchmark_parser(__doc__, organisms=list(ORGANISMS))
    parser.add_argument("--work", type=Path, required=True, help="keeps the peers' scores")
    parser.add_argument("--blocks", type=int, help="test blocks an organism (default: 3 to 8)")
    parser.add_argument("--augustus", help="the program")
    parser.add_argument("--minisplice", help="the program")
    parser.add_argument("--openspliceai", type=Path, help="its checkout, with models/")
    parser.add_argument("--openspliceai-python", default="python", help="one that has PyTorch")
    parser.add_argument(
        "--labels",
        nargs="*",
        choices=["none", "same"],
        default=["none", "same"],
        help="what fewsplice learns from",
    )
    parser.add_argument(
        "--models", type=Path, help="a folder to keep and reuse ORGANISM.LABELS.model in"
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            ["organism", "true sites", "program", "model", *SITE_KINDS, "CPU s a Mb"],
            (row for organism in args.organisms for row in rows(args, organism, Path(folder))),
        )


if __name__ == "__main__":
    main()
