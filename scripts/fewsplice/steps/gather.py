from pathlib import Path
from typing import Any

from fewsplice.files import read_json, write_json


def main(
    gathered: Path,
    *,
    summaries: list[Path],
    parts: list[Path],
    datasets: dict[str, Any],
    **study: Any,
) -> None:
    encoded = {summary["name"]: summary for summary in map(read_json, summaries)}
    study["datasets"] = {name: encoded.get(name, {}) | datasets[name] for name in datasets}
    study["cells"] = [cell for part in parts for cell in read_json(part)]
    write_json(gathered, study)
