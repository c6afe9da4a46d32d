"""Choosing among a method's grid points. The test fold takes no part in it."""

from typing import Any

from fewsplice.learners.metrics import auprc
from fewsplice.protocol.trial import Trial


def tune_and_judge(
    method: Any, trial: Trial, tuning: str | None, **fit_arguments: Any
) -> dict[str, Any]:
    """Fit the method and return the cell record, less the cell's names.

    Under `validation` the grid points are ranked here, with the hidden labels of the unlabelled
    windows. Under `budget` the method chooses for itself, as does any method without a grid.
    """
    if not hasattr(method, "fit_grid"):
        method.fit(trial.X, trial.y, **fit_arguments)
        return trial.judge(method)
    if tuning == "validation" and len(method.grid()) > 1:
        hidden = trial.y < 0
        labels = trial.training_labels[hidden]
        method.fit_grid(trial.X, trial.y, **fit_arguments)
        method.choose([auprc(labels, scores) for scores in method.grid_scores(trial.X[hidden])])
    else:
        method.fit(trial.X, trial.y, **fit_arguments)
    grid = [
        {"settings": point, "auprc": round(value, 6)}
        for point, value in zip(method.points_, method.grid_auprcs_, strict=False)
    ]
    return trial.judge(method) | {"chosen": method.chosen_, "grid": grid}
