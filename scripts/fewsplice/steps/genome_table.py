"""Write the learning curves' table from the gathered genomes study."""

from pathlib import Path

from fewsplice.files import read_json, write_text
from fewsplice.report import formats, genomes


def main(tsv: Path, markdown: Path, study: Path) -> None:
    cells = genomes.tidy(read_json(study))
    write_text(tsv, formats.tsv(genomes.attempted(cells)[genomes.COLUMNS], 6))
    write_text(markdown, formats.markdown(genomes.table(cells)))
