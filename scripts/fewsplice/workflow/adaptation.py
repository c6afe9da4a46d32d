"""The jobs of Table 5.4."""

from itertools import product
from typing import Any

from fewsplice.errors import InputError
from fewsplice.protocol.adaptation import OWN_FEATURES
from fewsplice.workflow.datasets import plan_encode, sequences_key
from fewsplice.workflow.methods import Method
from fewsplice.workflow.plan import Job, Plan
from fewsplice.workflow.results import plan_gather


def plan_adaptation(plan: Plan) -> Job:
    study = plan.config["adaptation"]
    methods = plan.methods(study["methods"])
    datasets = {name: plan_encode(plan, name) for name in (study["source"], *study["targets"])}
    source = datasets[study["source"]]
    for target in study["targets"]:
        if sequences_key(datasets[target]) == sequences_key(source):
            raise InputError(
                f"adaptation.targets: {target} has the sequences of the source, {study['source']}, "
                "so its test windows would be trained on"
            )
    rows = [(features, method) for method in methods for features in _features(method, study)]
    if not rows:
        wanted = " or ".join(study["features"])
        raise InputError(f"adaptation.features: none of adaptation.methods takes {wanted}")

    parts: dict[str, list[Job]] = {}
    repeats = range(plan.config["repeats"])
    for target, size, repeat in product(study["targets"], study["sizes"], repeats):
        dataset = {"dataset": datasets[target]}
        names = {"target": target, "size": size, "repeat": repeat}
        draw = {key: plan.config[key] for key in ("imbalance", "seed")}
        splits = plan.add("adaptation_split", dataset, **names, **draw, folds=study["folds"])
        trial = dataset | {"splits": splits}
        parts[f"{target}-{size}-{repeat}"] = [
            _plan_cell(plan, method, names | {"features": features, "fold": fold}, trial, source)
            for fold, (features, method) in product(range(study["folds"]), rows)
        ]
    return plan_gather(plan, "adaptation", datasets, parts, methods)


def _features(method: Method, study: dict[str, Any]) -> list[str]:
    """The study's feature sets that the method can take, unless its own settings name one."""
    possible = getattr(method.estimator, "feature_sets", None)
    if possible is None:
        return [OWN_FEATURES]
    if "features" in method.settings:
        return [method.settings["features"]]
    return [features for features in study["features"] if features in possible]


def _plan_cell(
    plan: Plan, method: Method, cell: dict[str, Any], trial: dict[str, Job], source: Job
) -> Job:
    """Only what can change the cell goes into its key, so that nothing else reruns it."""
    estimator = method.estimator
    needs, tuning = trial | {"source": source}, {}
    if hasattr(estimator, "fit_grid"):
        if not estimator.needs_source:
            needs = trial
        if len(estimator.grid()) > 1:
            tuning["tuning"] = plan.config["adaptation"]["tuning"]
        if estimator.shared_rule:
            # Cells that ask for a fit with the same settings get the same job.
            settings = estimator.shared_settings() | {"features": cell["features"]}
            if estimator.shared_rule == "source_fit":
                shared = plan.add("source_fit", {"source": source}, **settings)
            else:
                shared = plan.add("filtered_fits", needs, **cell | settings)
            needs = needs | {"shared": shared}
    return plan.add_cell("adaptation_cell", needs, method, cell, **tuning)
