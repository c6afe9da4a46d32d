"""The jobs that bring a study's cells together."""

from fewsplice.workflow.datasets import Dataset
from fewsplice.workflow.plan import Job, Plan


def plan_gather(
    plan: Plan, study: str, datasets: dict[str, Dataset], parts: dict[str, list[Job]]
) -> Job:
    """Collect each named part of the cells, then gather the parts. On SLURM a part is one job."""
    config = plan.config
    collected = [
        plan.add("collect", [cell.outputs[0] for cell in cells], study=study, part=part).outputs[0]
        for part, cells in parts.items()
    ]
    return plan.add(
        "gather",
        [dataset.summary for dataset in datasets.values()] + collected,
        study=study,
        seed=config["seed"],
        site=config["site"],
        imbalance=config["imbalance"],
        config=config[study],
        methods={name: plan.method(name).description() for name in config[study]["methods"]},
        datasets={name: dataset.details for name, dataset in datasets.items()},
    )
