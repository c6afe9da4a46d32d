"""The jobs that bring the cells together and write `results/`.

The results have fixed names, so their keys stand in a file of their own. A run begins by setting
aside every result that has another key than it plans, whether or not it will make that one again.
"""

import json
import shutil
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from importlib import metadata
from pathlib import Path

from fewsplice import __version__
from fewsplice.files import read_json, write_json
from fewsplice.launch import USAGE_MARK
from fewsplice.workflow.datasets import Dataset
from fewsplice.workflow.digests import PACKAGE, data_digest, digest
from fewsplice.workflow.plan import Job, Plan

_TABLE_RULE = {"ensembles": "ensemble_table", "adaptation": "adaptation_table"}
_TABLE_NAME = {"ensembles": "table1", "adaptation": "table5_4"}
_RESULT_RULES = (*_TABLE_RULE.values(), "provenance", "report_page")
_KEYS = Path("work/result_keys.json")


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


def plan_results(plan: Plan, gathered: dict[str, Job]) -> None:
    files = [job.outputs[0] for job in gathered.values()]
    methods = (name for study in gathered for name in plan.config[study]["methods"])
    provenance = plan.add(
        "provenance",
        files,
        also=[__version__, json.dumps(plan.config)],  # as text, since the maps' order shows
        config=plan.config,
        method_code={name: plan.method(name).code for name in methods},
        snakemake=metadata.version("snakemake"),
    )
    for study, job in gathered.items():
        plan.add(_TABLE_RULE[study], job.outputs)
    plan.add(
        "report_page",
        [*provenance.outputs, *files],
        also=[provenance.key, data_digest(PACKAGE / "report")],
        unkeyed={"usage": lambda: usage_by_rule(plan)},
    )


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
        if asked & {study, None} or is_current(plan, table, targets)
    ]


def is_current(plan: Plan, rule: str, targets: Collection[str]) -> bool:
    """Whether a rule's results are there, with their inputs, and are those of this plan."""
    paths = (*result_inputs(plan, rule, targets), *plan.job(rule).outputs)
    same_key = _recorded_keys(plan).get(rule) == _planned_key(plan, rule, targets)
    return same_key and all(Path(path).exists() for path in paths)


def set_aside_results(plan: Plan, targets: Collection[str], running: Collection[str]) -> str:
    """Move what is out of date, or what the `running` rules would overwrite, out of `results/`.

    Nothing is deleted, since a user may have edited a file or added a figure. Returns a notice of
    what this run will not make again, if there is any.
    """
    recorded, keys, not_remade = _recorded_keys(plan), {}, []
    folder = Path("work/superseded", datetime.now().strftime("%Y-%m-%dT%H%M%S.%f"))
    for rule in _RESULT_RULES:
        key = _planned_key(plan, rule, targets) if rule in plan.jobs else None
        if rule in running or recorded.get(rule, key) != key:
            for path in filter(Path.exists, map(Path, plan.patterns[rule][0])):
                folder.mkdir(parents=True, exist_ok=True)
                shutil.move(path, folder)
                not_remade += [] if rule in running else [path.name]
        if key and (rule in running or recorded.get(rule) == key):
            keys[rule] = key
    if keys != recorded:
        write_json(_KEYS, keys)
    return f"Out of date, and moved to {folder}/: {', '.join(not_remade)}" if not_remade else ""


def _planned_key(plan: Plan, rule: str, targets: Collection[str]) -> str:
    return digest([plan.job(rule).key, result_inputs(plan, rule, targets)])


def _recorded_keys(plan: Plan) -> dict[str, str]:
    with suppress(OSError, ValueError):
        return read_json(_KEYS)
    # Results whose `work/` was deleted could be of any config.
    has_run = Path(plan.job("provenance").outputs[0]).exists()
    return dict.fromkeys(_RESULT_RULES if has_run else (), "unknown")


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
