from pathlib import Path

from fewsplice.annotate.mammal import train_mammal


def main(model: Path, *, chr19: list[Path], chr20: list[Path]) -> None:
    """Each is a genome and then its annotation."""
    train_mammal((chr19[0], chr19[1]), (chr20[0], chr20[1])).save(model)
