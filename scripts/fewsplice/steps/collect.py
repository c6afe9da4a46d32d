from pathlib import Path

from fewsplice.files import read_json, write_json


def main(collected: Path, *records: Path, study: str, part: str) -> None:
    write_json(collected, [read_json(record) for record in records])
