"""Run the workflow in this directory. All other arguments go to Snakemake, as in:
fewsplice run table1 --cores 32 --configfile mine.yaml
"""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel holds the workflow inside the package; a checkout holds the package inside the workflow.
PIPELINE = _PACKAGE / "pipeline" if (_PACKAGE / "pipeline").is_dir() else _PACKAGE.parents[1]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--slurm", action="store_true", help="submit the jobs to SLURM")


def snakemake_command(arguments: list[str], slurm: bool, *defaults: str) -> list[str]:
    """The user's `arguments` come last, so that they win over the profile and `defaults`."""
    profile = PIPELINE / "profiles" / ("slurm" if slurm else "default")
    limits = ("-j", "--jobs", "--profile", "--workflow-profile")
    limited = slurm or any(argument.startswith(limits) for argument in arguments)
    return [
        *(sys.executable, "-P", "-m", "snakemake", *defaults),
        *([] if limited else ["--cores", "all"]),
        *("--workflow-profile", str(profile), "--snakefile", str(PIPELINE / "Snakefile")),
        *_targets_first(arguments),
    ]


def _targets_first(arguments: list[str]) -> list[str]:
    """Snakemake would take a target that follows --configfile for a second config file."""
    targets: list[str] = []
    others: list[str] = []
    for argument in arguments:
        follows_config = bool(others) and others[-1].endswith((".yaml", ".yml", ".json"))
        is_target = argument in ("table1", "table5_4", "report") and (follows_config or not others)
        (targets if is_target else others).append(argument)
    return targets + others


def run(args: Namespace) -> None:
    # Becoming Snakemake leaves no process between it and the user's signals.
    os.execv(sys.executable, snakemake_command(args.snakemake_arguments, args.slurm))
