from pathlib import Path
from typing import Any

from fewsplice.files import write_json
from fewsplice.methods.loading import build_method
from fewsplice.protocol.trial import Trial


def main(
    record: Path,
    windows: Path,
    labels: Path,
    splits: Path,
    *,
    location: str,
    settings: dict[str, Any],
    random_state: int,
    keeps_scores: bool = False,
    **names: Any,
) -> None:
    trial = Trial.load(windows, labels, splits, names["fold"])
    method = build_method(location, settings, random_state=random_state)
    method.fit(trial.X, trial.y)
    outcome = trial.judge(method)
    if keeps_scores:
        outcome["scores"] = trial.scores.tolist()
    write_json(record, {"study": "ensembles", **names, **outcome})
