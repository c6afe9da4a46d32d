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


def snakemake_command(arguments: list[str], slurm: bool) -> list[str]:
    """`arguments` come last, so that they win."""
    profile = PIPELINE / "profiles" / ("slurm" if slurm else "default")
    names_a_limit = any(
        a.startswith(("-j", "--jobs", "--profile", "--workflow-p")) for a in arguments
    )
    return [
        *(sys.executable, "-P", "-m", "snakemake"),
        *([] if slurm or names_a_limit else ["--cores", "all"]),
        *("--workflow-profile", str(profile), "--snakefile", str(PIPELINE / "Snakefile")),
        *arguments,
    ]


def run(args: Namespace) -> None:
    # Becoming Snakemake leaves no process between it and the user's signals.
    os.execv(sys.executable, snakemake_command(args.snakemake_arguments, args.slurm))
