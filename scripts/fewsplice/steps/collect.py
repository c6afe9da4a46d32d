from pathlib import Path

from fewsplice.files import read_json, write_json


def main(collected: Path, *, cells: list[Path], study: str, part: str) -> None:
    records = [read_json(cell) for cell in cells]
    for record in records:
        record.pop("scores", None)  # those go to the predictions
    write_json(collected, records)
