"""The jobs of the third study: `train` on whole genomes, for learning curves and for scans."""

from typing import Any

from fewsplice.workflow.datasets import entry_of, plan_files
from fewsplice.workflow.digests import PACKAGE, data_digest
from fewsplice.workflow.plan import Job, Plan
from fewsplice.workflow.results import MAMMAL, file_name, plan_gather, plan_provenance, plan_publish


def plan_genomes(plan: Plan) -> Job:
    study = plan.config["genomes"]
    parts = {
        organism: [
            _plan_training(plan, "genome_cell", organism, organism=organism, genes=genes, draw=draw)
            for genes in study["genes"]
            # There is only one way to take no genes, or all.
            for draw in range(1 if genes in (0, "all") else plan.config["repeats"])
        ]
        for organism in study["organisms"]
    }
    gathered = _gather(plan, [*study["organisms"], *study["scan"]], parts)
    provenance = plan_provenance(plan, [gathered])
    for name in study["scan"]:
        scan = _plan_training(plan, "scan", name, name=name)
        plan_publish(plan, "genomes", [f"scans/{file_name(name)}.bed.gz"], scan, provenance)
    return gathered


def plan_mammal(plan: Plan) -> None:
    """The shipped model, if the config has its two data sets, each with one annotation file."""
    datasets = {"chr19": "human_chr19", "chr20": "human_chr20"}
    for name in datasets.values():
        if not isinstance(plan.config["datasets"].get(name, {}).get("annotation"), str):
            return
    files = {role: plan_files(plan, name) for role, name in datasets.items()}
    needs = {role: [*own["genome"], *own["annotation"]] for role, own in files.items()}
    provenance = plan_provenance(plan, [_gather(plan, list(datasets.values()), {})])
    plan_publish(plan, "mammal", [MAMMAL], plan.add("mammal_model", needs), provenance)


def _gather(plan: Plan, datasets: list[str], parts: dict[str, list[Job]]) -> Job:
    summaries = {
        name: plan.add("checksums", plan_files(plan, name), name=name) for name in datasets
    }
    return plan_gather(plan, "genomes", summaries, parts, [])


def _plan_training(plan: Plan, rule: str, dataset: str, **names: Any) -> Job:
    return plan.add(
        rule,
        plan_files(plan, dataset),
        # The shipped model, from which `train` may start.
        also=[data_digest(PACKAGE / folder) for folder in ("annotate", "genemodel")],
        **names,
        seed=plan.config["seed"],
        sources=entry_of(plan, dataset).get("sources") or None,
    )
