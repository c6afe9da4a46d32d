"""Where the plan meets Snakemake: all that the project asks of a `workflow` object is here."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from snakemake.settings.types import DeploymentMethod

from fewsplice.errors import InputError
from fewsplice.files import sha256_of
from fewsplice.workflow.adaptation import plan_adaptation
from fewsplice.workflow.config import checked_config, refuse_yaml_traps
from fewsplice.workflow.ensembles import plan_ensembles
from fewsplice.workflow.plan import Plan
from fewsplice.workflow.progress import show_progress
from fewsplice.workflow.results import is_current, plan_results, result_inputs, set_aside_results

# A cluster job starts in the working directory, so it is told where the user stood.
_START_VARIABLE = "FEWSPLICE_START"


@contextmanager
def _one_line_errors() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise SystemExit(f"Error in the config: {error}") from None


def new_plan(workflow: Any, config: dict[str, Any], environment: Path) -> Plan:
    """Check the config. The plan is empty until the rules exist and `fill_plan` has run."""
    if not workflow.remote_exec:
        os.environ[_START_VARIABLE] = workflow.rundir
    start = Path(os.environ.get(_START_VARIABLE, workflow.rundir))
    with _one_line_errors():
        for file in workflow.overwrite_configfiles:
            refuse_yaml_traps(Path(file))
        config = checked_config(config)
    if DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method:
        return Plan(config, start, "python", sha256_of(environment))
    return Plan(config, start, sys.executable)


def fill_plan(plan: Plan, workflow: Any) -> None:
    for rule in workflow.rules:
        if rule.output:
            *outputs, log = (re.sub(r",[^}]*}", "}", path) for path in (*rule.output, *rule.log))
            plan.patterns[rule.name] = outputs, log
    gathered = {}
    with _one_line_errors():
        for name in plan.config["methods"]:
            plan.method(name)
        if plan.config["ensembles"]["organisms"]:
            gathered["ensembles"] = plan_ensembles(plan)
        if plan.config["adaptation"]["targets"]:
            gathered["adaptation"] = plan_adaptation(plan)
    plan_results(plan, gathered)


def fresh_inputs(workflow: Any, plan: Plan, rule: str) -> Callable[[Any], list[str]]:
    """The input function of a rule that writes results."""

    def inputs(wildcards: Any) -> list[str]:
        targets = workflow.dag_settings.targets
        # Snakemake would go by times and by its own records, which can be lost or turned off.
        if not is_current(plan, rule, targets):
            workflow.dag.forcerules.add(workflow.get_rule(rule))
        return result_inputs(plan, rule, targets)

    return inputs


def cell_group(workflow: Any) -> str | None:
    """Only a cluster, which needs --jobs, gains from groups; they slow a plain dry run down."""
    on_cluster = workflow.remote_exec or workflow.resource_settings.nodes is not None
    return "cells" if on_cluster else None


def growing(amount: int) -> Callable[..., int]:
    """A resource that doubles with each retry."""
    return lambda wildcards, attempt: amount * 2 ** (attempt - 1)


def start_run(workflow: Any, plan: Plan) -> None:
    running = {job.rule.name for job in workflow.dag.needrun_jobs()}
    try:
        if notice := set_aside_results(plan, workflow.dag_settings.targets, running):
            print(notice, file=sys.stderr)
    except OSError as error:
        raise SystemExit(f"Error in preparing results/: {error}") from None
    if workflow.local_exec:
        # The limit on jobs a second is meant for clusters. Each finished job would also leave a
        # timer that wakes the scheduler every second, so its cost would grow with the grid squared.
        workflow.scheduler.job_rate_limiter = None
    settings = workflow.output_settings
    if not (settings.verbose or settings.printshellcmds or settings.quiet):
        show_progress(len(workflow.dag), jobs_share_terminal=workflow.local_exec)
