"""The jobs that bring the cells together and write `results/`.

The results have fixed names, so they can carry no key. The key of a gathered study covers all that
they depend on instead, and they are made again whenever that file is.
"""

import json
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from fewsplice import __version__
from fewsplice.launch import USAGE_MARK
from fewsplice.workflow.datasets import Dataset
from fewsplice.workflow.digests import PACKAGE, data_digest, step_digest
from fewsplice.workflow.plan import Job, Plan

_TABLE_RULE = {"ensembles": "ensemble_table", "adaptation": "adaptation_table"}
_TABLE_NAME = {"ensembles": "table1", "adaptation": "table5_4"}


def plan_gather(
    plan: Plan, study: str, datasets: dict[str, Dataset], parts: dict[str, list[Job]]
) -> Job:
    """Collect each named part of the cells, then gather the parts. On SLURM a part is one job."""
    config = plan.config
    collected = [
        plan.add("collect", [cell.outputs[0] for cell in cells], study=study, part=part).outputs[0]
        for part, cells in parts.items()
    ]
    writers = map(step_digest, (_TABLE_RULE[study], "provenance", "report_page"))
    return plan.add(
        "gather",
        [dataset.summary for dataset in datasets.values()] + collected,
        # As text, since the order of the config's maps shows in the results.
        also=[*writers, data_digest(PACKAGE / "report"), __version__, json.dumps(config)],
        study=study,
        seed=config["seed"],
        site=config["site"],
        imbalance=config["imbalance"],
        config=config[study],
        methods={name: plan.method(name).description() for name in config[study]["methods"]},
        datasets={name: dataset.details for name, dataset in datasets.items()},
    )


def plan_results(plan: Plan, gathered: dict[str, Job]) -> None:
    files = [job.outputs[0] for job in gathered.values()]
    methods = (name for study in gathered for name in plan.config[study]["methods"])
    [provenance] = plan.add(
        "provenance",
        files,
        config=plan.config,
        method_code={name: plan.method(name).code for name in methods},
        snakemake=metadata.version("snakemake"),
    ).outputs
    for study, job in gathered.items():
        plan.add(_TABLE_RULE[study], job.outputs)
    plan.add("report_page", [provenance, *files], unkeyed={"usage": lambda: usage_by_rule(plan)})


def result_files(plan: Plan, *rules: str) -> list[str]:
    """What a target asks for: the outputs of `rules`, or else of every rule that writes results."""
    rules = rules or tuple(r for r in (*_TABLE_RULE.values(), "report_page") if r in plan.jobs)
    return [path for rule in (*rules, "provenance") for path in plan.job(rule).outputs]


def result_inputs(plan: Plan, rule: str, targets: Collection[str]) -> list[str]:
    """The inputs of a rule that writes results, given what the user asked for."""
    if rule != "provenance":
        return plan.job(rule).inputs
    # One table must not start the other study, nor forget it if it has finished.
    asked = {_study_of(target) for target in targets or ["report"]}
    return [
        path
        for study, table in _TABLE_RULE.items()
        for path in (plan.jobs[table].inputs if table in plan.jobs else ())
        if asked & {study, None} or Path(path).exists()
    ]


def provenance_of_named_files(plan: Plan, targets: Collection[str]) -> list[str]:
    """A table that is asked for by its file's name must bring its provenance with it too."""
    by_name = any("results" in Path(target).parts for target in targets)
    return plan.job("provenance").outputs if by_name else []


def _study_of(target: str) -> str | None:
    return next((s for s, name in _TABLE_NAME.items() if Path(target).name.startswith(name)), None)


def logged_usage(log: Path) -> dict[str, float]:
    return json.loads(log.read_text(encoding="utf-8").rpartition(USAGE_MARK)[2])


def usage_by_rule(plan: Plan) -> dict[str, dict[str, float]]:
    """What the current jobs cost when they ran, from their logs."""
    by_rule: dict[str, list[dict[str, float]]] = defaultdict(list)
    for job in plan.jobs.values():
        with suppress(OSError, ValueError):
            by_rule[job.rule].append(logged_usage(Path(job.log)))
    return {
        rule: {
            "jobs": len(jobs),
            "cpu_seconds": round(sum(job["cpu_seconds"] for job in jobs), 1),
            "peak_mb": max(job["peak_mb"] for job in jobs),
        }
        for rule, jobs in by_rule.items()
        if jobs
    }
