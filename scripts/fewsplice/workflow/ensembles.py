"""The jobs of Table 1."""

from itertools import product

from fewsplice.errors import InputError
from fewsplice.workflow.datasets import plan_encode
from fewsplice.workflow.plan import Job, Plan
from fewsplice.workflow.results import plan_gather


def plan_ensembles(plan: Plan) -> Job:
    study = plan.config["ensembles"]
    methods = plan.methods(study["methods"])
    for method in methods:
        if getattr(method.estimator, "needs_source", False):
            raise InputError(
                f"ensembles.methods: {method.name} needs a source, so it is for Table 5.4"
            )
    datasets = {name: plan_encode(plan, name) for name in study["organisms"]}

    parts: dict[str, list[Job]] = {}
    repeats = range(plan.config["repeats"])
    for budget, organism, ratio, repeat in product(
        study["budgets"], datasets, study["ratios"], repeats
    ):
        dataset = {"dataset": datasets[organism]}
        rows = plan.add("resample", dataset, organism=organism, ratio=ratio)
        names = {"budget": budget, "organism": organism, "ratio": ratio, "repeat": repeat}
        draw = {"folds": study["folds"], "seed": plan.config["seed"]}
        splits = plan.add("ensemble_split", dataset | {"rows": rows}, **names, **draw)
        trial = dataset | {"splits": splits}
        parts[f"{organism}-{budget}-{ratio}-{repeat}"] = [
            plan.add_cell("ensemble_cell", trial, method, names | {"fold": fold})
            for fold, method in product(range(study["folds"]), methods)
        ]
    return plan_gather(plan, "ensembles", datasets, parts, methods)
