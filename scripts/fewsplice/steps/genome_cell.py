from pathlib import Path

from fewsplice.annotate.study import measure
from fewsplice.files import write_json


def main(
    record: Path,
    *,
    genome: list[Path],
    annotation: list[Path],
    organism: str,
    genes: int | str,
    draw: int,
    seed: int,
    sources: list[str] | None,
) -> None:
    names = {"study": "genomes", "organism": organism, "genes": genes, "draw": draw}
    write_json(record, names | measure(genome[0], annotation, genes, draw, seed, sources=sources))
