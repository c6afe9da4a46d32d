"""The jobs that write `results/`."""

import json
from collections import defaultdict
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from fewsplice import __version__
from fewsplice.launch import USAGE_MARK
from fewsplice.workflow.digests import PACKAGE, data_digest
from fewsplice.workflow.plan import Job, Plan

TABLE_RULE = {"ensembles": "ensemble_table", "adaptation": "adaptation_table"}
_STUDY_OF_TARGET = {"table1": "ensembles", "table5_4": "adaptation"}


def plan_results(plan: Plan, gathered: dict[str, Job], targets: set[str]) -> None:
    files = {study: job.outputs[0] for study, job in gathered.items()}
    shipped = data_digest(PACKAGE / "report")
    for study, file in files.items():
        plan.add(TABLE_RULE[study], [file], also=shipped)

    # Asking for one table must not start the other study, nor forget it if it has finished.
    asked = {_STUDY_OF_TARGET.get(target) for target in targets or {"all"}}
    covered = [f for study, f in files.items() if asked & {study, None} or Path(f).exists()]
    methods = (name for study in gathered for name in plan.config[study]["methods"])
    [provenance] = plan.add(
        "provenance",
        covered,
        also=__version__,
        config=plan.config,
        method_code={name: plan.method(name).code for name in methods},
        snakemake=metadata.version("snakemake"),
    ).outputs
    plan.add(
        "report_page",
        [provenance, *files.values()],
        also=shipped,
        unkeyed={"usage": lambda: usage_by_rule(plan)},
    )


def usage_by_rule(plan: Plan) -> dict[str, dict[str, float]]:
    """What the current jobs cost when they ran, from their logs."""
    by_rule: dict[str, list[dict[str, float]]] = defaultdict(list)
    for job in plan.jobs.values():
        with suppress(OSError, ValueError):
            usage = Path(job.log).read_text(encoding="utf-8").rpartition(USAGE_MARK)[2]
            by_rule[job.rule] += [json.loads(usage)]
    return {
        rule: {
            "jobs": len(jobs),
            "cpu_seconds": round(sum(job["cpu_seconds"] for job in jobs), 1),
            "peak_mb": max(job["peak_mb"] for job in jobs),
        }
        for rule, jobs in by_rule.items()
        if jobs
    }
