# Both studies, from genome files to tables and the report. See README.md and config.yaml.

import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

# A checkout runs its own code, whatever copy of the package is installed.
sys.path.insert(0, str(Path(workflow.basedir, "scripts")))

from fewsplice.workflow.results import provenance_of_named_files, result_files
from fewsplice.workflow.session import (
    cell_group,
    fill_plan,
    fresh_inputs,
    growing,
    new_plan,
    start_run,
)


configfile: Path(workflow.basedir, "config.yaml")


report: "rules/captions/workflow.rst"


ENVIRONMENT = Path(workflow.basedir, "envs", "environment.yaml")
CELL_GROUP = cell_group(workflow)
plan = new_plan(workflow, config, ENVIRONMENT)


include: "rules/datasets.smk"
include: "rules/ensembles.smk"
include: "rules/adaptation.smk"
include: "rules/report.smk"


fill_plan(plan, workflow)


onstart:
    start_run(workflow, plan)


rule table1:
    input:
        lambda _: result_files(plan, "ensemble_table"),


rule table5_4:
    input:
        lambda _: result_files(plan, "adaptation_table"),


rule report:
    default_target: True
    input:
        lambda _: result_files(plan),
