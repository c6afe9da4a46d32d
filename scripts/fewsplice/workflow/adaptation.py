"""The jobs of Table 5.4."""

from itertools import product
from typing import Any

from fewsplice.errors import InputError
from fewsplice.protocol.adaptation import OWN_FEATURES
from fewsplice.workflow.datasets import plan_dataset
from fewsplice.workflow.methods import Method
from fewsplice.workflow.plan import Job, Plan
from fewsplice.workflow.results import plan_gather


def plan_adaptation(plan: Plan) -> Job:
    study = plan.config["adaptation"]
    methods = [plan.method(name) for name in study["methods"]]
    datasets = {name: plan_dataset(plan, name) for name in (study["source"], *study["targets"])}
    for target in study["targets"]:
        if datasets[target].sequences == datasets[study["source"]].sequences:
            raise InputError(
                f"adaptation.targets: {target} has the sequences of the source, {study['source']}, "
                "so its test windows would be trained on"
            )
    source = list(datasets[study["source"]][:2])
    rows = [(features, method) for method in methods for features in _features(method, study)]
    if not rows:
        wanted = " or ".join(study["features"])
        raise InputError(f"adaptation.features: none of adaptation.methods takes {wanted}")

    parts: dict[str, list[Job]] = {}
    for target, size in product(study["targets"], study["sizes"]):
        windows, labels = datasets[target][:2]
        [splits] = plan.add(
            "adaptation_split",
            [labels],
            target=target,
            size=size,
            folds=study["folds"],
            imbalance=plan.config["imbalance"],
            seed=plan.config["seed"],
        ).outputs
        parts[f"{size}-{target}"] = [
            _plan_cell(
                plan,
                method,
                {"target": target, "features": features, "size": size, "fold": fold},
                [windows, labels, splits],
                source,
            )
            for fold, (features, method) in product(range(study["folds"]), rows)
        ]
    return plan_gather(plan, "adaptation", datasets, parts)


def _features(method: Method, study: dict[str, Any]) -> list[str]:
    """The study's feature sets that the method can take, unless its own settings name one."""
    possible = getattr(method.estimator, "feature_sets", None)
    if possible is None:
        return [OWN_FEATURES]
    if "features" in method.settings:
        return [method.settings["features"]]
    return [features for features in study["features"] if features in possible]


def _plan_cell(
    plan: Plan, method: Method, cell: dict[str, Any], trial: list[str], source: list[str]
) -> Job:
    """Only what can change the cell goes into its key, so that nothing else reruns it."""
    estimator = method.estimator
    inputs, tuning = [*trial, *source], {}
    if hasattr(estimator, "fit_grid"):
        if not estimator.needs_source:
            inputs = trial
        if len(estimator.grid()) > 1:
            tuning["tuning"] = plan.config["adaptation"]["tuning"]
        if estimator.shared_rule:
            # Cells that ask for a fit with the same settings get the same job.
            settings = estimator.shared_settings() | {"features": cell["features"]}
            if estimator.shared_rule == "source_fit":
                shared = plan.add("source_fit", source, **settings)
            else:
                shared = plan.add("filtered_fits", inputs, **cell | settings)
            inputs = [*inputs, *shared.outputs]
    return plan.add_cell("adaptation_cell", inputs, method, cell, **tuning)
