"""From a config to the plan of all that it asks for."""

from pathlib import Path

from fewsplice.workflow.adaptation import plan_adaptation
from fewsplice.workflow.config import Config, checked_config
from fewsplice.workflow.ensembles import plan_ensembles
from fewsplice.workflow.genomes import plan_genomes, plan_mammal
from fewsplice.workflow.plan import Plan
from fewsplice.workflow.results import plan_results


def make_plan(config: Config, start: Path, environment: str = "") -> Plan:
    plan = Plan(checked_config(config), start, environment)
    plan.methods(plan.config["methods"])
    studies = []
    if plan.config["ensembles"]["organisms"]:
        studies.append(plan_ensembles(plan))
    if plan.config["adaptation"]["targets"]:
        studies.append(plan_adaptation(plan))
    if plan.config["genomes"]["organisms"] or plan.config["genomes"]["scan"]:
        studies.append(plan_genomes(plan))
    plan_mammal(plan)
    plan_results(plan, studies)
    return plan
