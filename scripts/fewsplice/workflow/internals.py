"""All that the project asks of Snakemake beyond its documented language.

tests/workflow/test_internals.py tries each of these, and so fails when Snakemake changes one.
"""

import sys
from pathlib import Path
from typing import Any, NamedTuple

from snakemake.settings.types import DeploymentMethod

from fewsplice.workflow.slurm import cpus_of_largest_node, has_accounting


class Invocation(NamedTuple):
    start: Path  # where the user stood, which --directory does not change
    config_files: list[Path]
    config_arguments: list[str]
    is_spawned: bool  # this process runs a job for another
    on_cluster: bool  # as far as can be told while the rules are read: a cluster needs --jobs
    uses_conda: bool


def invocation(workflow: Any) -> Invocation:
    # A module's config is what its parent makes of the command line.
    is_main = workflow.modifier.is_main_snakefile()
    return Invocation(
        Path(workflow.rundir),
        list(map(Path, workflow.overwrite_configfiles)) if is_main else [],
        list(workflow.config_settings.config_args or ()) if is_main else [],
        not workflow.is_main_process,
        workflow.remote_exec or workflow.resource_settings.nodes is not None,
        DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method,
    )


def runs_jobs_here(workflow: Any) -> bool:
    return workflow.local_exec


def lift_rate_limit(workflow: Any) -> None:
    """The limit on jobs a second is meant for clusters. Each finished job would also leave a timer
    that wakes the scheduler every second, so its cost would grow with the grid squared."""
    if runs_jobs_here(workflow) and workflow.scheduler.job_rate_limiter:
        workflow.scheduler.job_rate_limiter = None


def keeps_going(workflow: Any) -> bool:
    return workflow.execution_settings.keep_going


def fit_to_slurm(workflow: Any) -> None:
    """A job that no node can hold would wait for ever, and so would one that `sacct` cannot see."""
    if workflow.executor_plugin.name != "slurm":
        return
    if not has_accounting():
        workflow.executor_settings.status_command = "squeue"
    one_of_each_rule = {job.rule: job for job in workflow.dag.needrun_jobs() if not job.is_local}
    partitions = {job.resources.get("slurm_partition") for job in one_of_each_rule.values()}
    cpus = min(filter(None, map(cpus_of_largest_node, partitions)), default=workflow.cores)
    if cpus < workflow.cores:
        print(f"Asking for {cpus} CPUs a job, as the partition has no more.", file=sys.stderr)
        workflow.global_resources["_cores"] = workflow.resource_settings.cores = cpus
