import inspect
from pathlib import Path
from typing import Any

import numpy as np

from fewsplice.files import write_json
from fewsplice.methods.loading import build_method
from fewsplice.protocol.adaptation import OWN_FEATURES, load_source
from fewsplice.protocol.trial import Trial
from fewsplice.protocol.tuning import tune_and_judge


def main(
    record: Path,
    windows: Path,
    labels: Path,
    splits: Path,
    source_windows: Path | None = None,
    source_labels: Path | None = None,
    shared: Path | None = None,
    *,
    location: str,
    settings: dict[str, Any],
    random_state: int,
    tuning: str | None = None,
    keeps_scores: bool = False,
    **names: Any,
) -> None:
    trial = Trial.load(windows, labels, splits, names["fold"])
    if (trial.y < 0).all():
        reason = f"the pool of {len(trial.y):,} windows cannot supply {names['size']:,} labelled"
        write_json(record, {"study": "adaptation", **names, "skipped": reason})
        return
    if names["features"] != OWN_FEATURES:
        settings = settings | {"features": names["features"]}
    method = build_method(location, settings, random_state=random_state)
    arguments: dict[str, Any] = {}
    if source_windows and source_labels and _takes_source(method):
        arguments["source"] = load_source(source_windows, source_labels)
    if shared:
        arguments["shared"] = np.load(shared)
    outcome = tune_and_judge(method, trial, tuning, **arguments)
    if keeps_scores:
        outcome["scores"] = trial.scores.tolist()
    write_json(record, {"study": "adaptation", **names, **outcome})


def _takes_source(method: Any) -> bool:
    parameters = inspect.signature(method.fit).parameters.values()
    return any(p.name == "source" or p.kind is p.VAR_KEYWORD for p in parameters)
