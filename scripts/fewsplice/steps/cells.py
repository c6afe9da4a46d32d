"""Rule `cells`: list the records of some cells, in a file and on the terminal."""

from pathlib import Path

from fewsplice.files import read_json, write_text
from fewsplice.launch import CELL_NAMES

_SITES = ("acceptor", "donor")  # a cell of the genomes study has an auPRC for each


def main(listing: Path, *, cells: list[Path], trigger: Path) -> None:
    records = [read_json(path) | {"record": path} for path in cells]
    for record in records:
        record |= {site: record[site]["auprc_genome"] for site in _SITES if site in record}
    names = (*CELL_NAMES, "auprc", *_SITES, "skipped", "failed", "record")
    columns = [name for name in names if any(name in record for record in records)]
    rows = [columns, *([record.get(name, "") for name in columns] for record in records)]
    text = "".join("\t".join(map(str, row)) + "\n" for row in rows)
    write_text(listing, text)
    print(text, end="")
