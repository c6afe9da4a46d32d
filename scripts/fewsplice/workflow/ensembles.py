"""The jobs of Table 1."""

from itertools import product

from fewsplice.errors import InputError
from fewsplice.workflow.datasets import plan_dataset
from fewsplice.workflow.plan import Job, Plan
from fewsplice.workflow.results import plan_gather


def plan_ensembles(plan: Plan) -> Job:
    study = plan.config["ensembles"]
    methods = [plan.method(name) for name in study["methods"]]
    for method in methods:
        if getattr(method.estimator, "needs_source", False):
            raise InputError(
                f"ensembles.methods: {method.name} needs a source, so it is for Table 5.4"
            )
    datasets = {name: plan_dataset(plan, name) for name in study["organisms"]}

    parts: dict[str, list[Job]] = {}
    for budget, organism, ratio in product(study["budgets"], datasets, study["ratios"]):
        windows, labels = datasets[organism][:2]
        [rows] = plan.add("resample", [labels], organism=organism, ratio=ratio).outputs
        names = {"budget": budget, "organism": organism, "ratio": ratio}
        [splits] = plan.add(
            "ensemble_split",
            [labels, rows],
            **names,
            folds=study["folds"],
            seed=plan.config["seed"],
        ).outputs
        parts[f"{budget}-{ratio}-{organism}"] = [
            plan.add_cell(
                "ensemble_cell", [windows, labels, splits], method, names | {"fold": fold}
            )
            for fold, method in product(range(study["folds"]), methods)
        ]
    return plan_gather(plan, "ensembles", datasets, parts)
