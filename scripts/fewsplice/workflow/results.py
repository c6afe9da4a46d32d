"""The jobs that bring the cells together, write the results and publish them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from itertools import compress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from fewsplice import __version__
from fewsplice.launch import CELL_NAMES, logged_usage
from fewsplice.workflow.config import as_json, portable, require_known
from fewsplice.workflow.datasets import describe_dataset
from fewsplice.workflow.digests import PACKAGE, data_digest
from fewsplice.workflow.methods import Method
from fewsplice.workflow.plan import Job, Plan

_TABLE_SUFFIXES = (".tsv", "_cells.tsv", ".md", ".tex", "_tabular.tex")
# For each study: the rule that writes its table, and the table's files.
TABLES = {
    "ensembles": ("ensemble_table", [f"table1{suffix}" for suffix in _TABLE_SUFFIXES]),
    "adaptation": ("adaptation_table", [f"table5_4{suffix}" for suffix in _TABLE_SUFFIXES]),
    "genomes": ("genome_table", ["genomes.tsv", "genomes.md"]),
}
REPORT = ["report.html", "report.md"]
PROVENANCE = "provenance.json"
MAMMAL = "mammal.model"
_FIXED_NAMES = [PROVENANCE, MAMMAL, *REPORT, *(n for _, names in TABLES.values() for n in names)]
# All other names under results/ are free for users' rules.
RESULT_NAMES = "|".join(
    [*map(re.escape, _FIXED_NAMES), r"predictions/.+\.tsv\.gz", r"scans/.+\.bed\.gz"]
)


def plan_gather(
    plan: Plan,
    study: str,
    datasets: dict[str, Job],
    parts: dict[str, list[Job]],
    methods: list[Method],
) -> Job:
    """Collect each named part of the cells, then gather the parts. On SLURM a part is one job."""
    collected = [
        plan.add("collect", {"cells": cells}, study=study, part=part)
        for part, cells in parts.items()
    ]
    gather = plan.add(
        "gather",
        {"summaries": list(datasets.values()), "parts": collected},
        study=study,
        **{key: plan.config[key] for key in ("seed", "site", "imbalance", "repeats")},
        config=plan.config[study] | {"methods": [method.name for method in methods]},
        methods={method.name: method.description() for method in methods},
        datasets={name: describe_dataset(plan, name) for name in datasets},
    )
    gather.planned["releases"] = f"{study}.*"
    for cell in (cell for cells in parts.values() for cell in cells):
        cell.planned["study"] = study
    return gather


def plan_results(plan: Plan, studies: list[Job]) -> None:
    shipped = data_digest(PACKAGE / "report")
    # A study that only scans has no cells, and so no table and no place in the report.
    tabled = [gathered for gathered in studies if gathered.needs["parts"]]
    for gathered in studies:
        study, provenance = gathered.settings["study"], plan_provenance(plan, [gathered])
        if gathered.needs["parts"]:
            rule, names = TABLES[study]
            plan_publish(
                plan, study, names, plan.add(rule, {"study": gathered}, also=shipped), provenance
            )
        for name, job in _plan_predictions(plan, gathered):
            plan_publish(plan, study, [name], job, provenance)
    provenance = plan_provenance(plan, studies)
    plan_publish(plan, "report", [PROVENANCE], provenance, provenance)
    if tabled:
        page = plan.add("report_page", {"provenance": provenance, "studies": tabled}, also=shipped)
        plan_publish(plan, "report", REPORT, page, provenance)
    current = sorted({job.settings["key"] for job in plan.results.values()})
    for job in plan.results.values():
        job.settings.update(current=current, ours=_FIXED_NAMES)


def _plan_predictions(plan: Plan, gathered: Job) -> Iterator[tuple[str, Job]]:
    """A file for each method and each part of the study."""
    for part in gathered.needs["parts"]:
        by_method = defaultdict(list)
        for cell in part.needs["cells"]:
            if "keeps_scores" in cell.settings:
                by_method[cell.settings["method"]].append(cell)
        for method, cells in by_method.items():
            needs = {role: cells[0].needs[role] for role in ("dataset", "splits")}
            name = file_name(f"{method}.{part.settings['part']}")
            job = plan.add("predictions", needs | {"cells": cells})
            yield f"predictions/{part.settings['study']}/{name}.tsv.gz", job


def plan_selection(plan: Plan, selection: str) -> Job:
    """The job that lists the cells with the names in `selection`: `method=CTEOD,ratio=5`."""
    cells = [job for job in plan.jobs.values() if "study" in job.planned]
    for condition in re.split(r",(?=\w+=)", selection):
        name, _, wanted = condition.partition("=")
        require_known(selection, "name", name, ["study", *CELL_NAMES])
        values = [str((cell.settings | cell.planned).get(name, "")) for cell in cells]
        # The name of a sweep stands for all its variants.
        chosen = [value == wanted or value.startswith(f"{wanted}(") for value in values]
        if not any(chosen):
            require_known(selection, name, wanted, set(values) - {""})
        cells = list(compress(cells, chosen))
    job = plan.add("cells", {"cells": cells})
    job.planned["releases"] = "*"
    return job


def plan_provenance(plan: Plan, studies: list[Job]) -> Job:
    """Each study has its own, so that one table needs nothing of another study."""
    methods = [
        name for job in studies for name in plan.config[job.settings["study"]].get("methods", ())
    ]
    config: dict[str, Any] = {"config": as_json(plan.config)}
    if isinstance(exact := portable(plan.config), str):
        config["config_yaml"] = exact
    return plan.add(
        "provenance",
        {"summaries": [job for gathered in studies for job in gathered.needs["summaries"]]},
        also=[__version__, repr(plan.config)],  # as text, since the maps' order shows
        studies=[gathered.settings["study"] for gathered in studies],
        **config,
        method_code={method.name: method.code for method in plan.methods(methods)},
        snakemake=metadata.version("snakemake"),
        datasets={k: v for gathered in studies for k, v in gathered.settings["datasets"].items()},
    )


def file_name(text: str) -> str:
    """As near to the text as a file's name can be, and never the same for two texts."""
    return quote(text, safe="()=,+ ")


def plan_publish(plan: Plan, target: str, names: list[str], made: Job, provenance: Job) -> None:
    plan.targets.setdefault(target, []).extend(names)
    needs = {"made": made, "provenance": provenance}
    for name in names:
        plan.results[name] = plan.add("publish", needs, name=name, key=made.key)


def usage_by_rule(plan: Plan, logs: Path) -> dict[str, dict[str, float]]:
    """What the current jobs cost when they ran, from their logs."""
    by_rule: dict[str, list[dict[str, float]]] = defaultdict(list)
    for log in sorted(logs.rglob("*.log")):
        with suppress(KeyError, OSError, ValueError):
            rule, usage = plan.jobs[log.stem.rpartition(".")[2]].rule, logged_usage(log)
            by_rule[rule].append(usage)
    return {
        rule: {
            "jobs": len(jobs),
            "cpu_seconds": round(sum(job["cpu_seconds"] for job in jobs), 1),
            "peak_mb": max(job["peak_mb"] for job in jobs),
        }
        for rule, jobs in by_rule.items()
    }
