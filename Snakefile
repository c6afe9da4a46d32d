# The studies, from genome files to tables and the report. See README.md and config.yaml.
#
# The plan turns the config into jobs, and gives each a key that stands in its files' names. In a
# rule, `plan.input(role, outputs...)` picks, among those outputs, the ones that the job needs in
# that role, and `plan.step` runs scripts/fewsplice/steps/<rule>.py on them.

import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

HERE = Path(str(workflow.current_basedir))
# A checkout runs its own code, whatever copy of the package is installed.
sys.path.insert(0, str(HERE / "scripts"))

from fewsplice.workflow.results import RESULT_NAMES
from fewsplice.workflow.session import Session


configfile: HERE / "config.yaml"


report: "rules/captions/workflow.rst"


ENVIRONMENT = HERE / "envs" / "environment.yaml"
STEP = "{params.step} {log:q} {output:q} {params.step.inputs}"
plan = Session(workflow, config, HERE / "config.yaml", ENVIRONMENT)


include: "rules/datasets.smk"
include: "rules/ensembles.smk"
include: "rules/adaptation.smk"
include: "rules/genomes.smk"
include: "rules/cells.smk"
include: "rules/report.smk"


onstart:
    plan.start()


onsuccess:
    plan.fail_on_gaps()


rule table1:
    input:
        plan.target("ensembles"),


rule table5_4:
    input:
        plan.target("adaptation"),


rule genomes:
    input:
        plan.target("genomes"),


rule mammal:
    input:
        plan.target("mammal"),


rule report:
    default_target: True
    input:
        plan.target("ensembles", "adaptation", "genomes", "report"),
