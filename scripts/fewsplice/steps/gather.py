from pathlib import Path
from typing import Any

from fewsplice.files import read_json, write_json


def main(gathered: Path, *inputs: Path, datasets: dict[str, Any], **study: Any) -> None:
    """`inputs` are the summary of each of `datasets`, then the collected cells."""
    summaries, parts = inputs[: len(datasets)], inputs[len(datasets) :]
    study["datasets"] = {
        name: read_json(summary) | details
        for (name, details), summary in zip(datasets.items(), summaries, strict=True)
    }
    study["cells"] = [cell for part in parts for cell in read_json(part)]
    # Each is a copy of every cell's record, and quick to make again.
    for superseded in gathered.parent.glob(f"{study['study']}.*.json"):
        superseded.unlink()
    write_json(gathered, study)
