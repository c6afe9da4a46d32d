"""Rule `scan`: train on a genome, with its annotation if it has one, and score all of it."""

from pathlib import Path

from fewsplice.annotate.scan import scan
from fewsplice.annotate.train import train


def main(
    scores: Path,
    *,
    genome: list[Path],
    annotation: list[Path],
    name: str,
    seed: int,
    sources: list[str] | None,
) -> None:
    scan(train(genome[0], annotation or None, sources=sources, seed=seed), genome[0], scores)
