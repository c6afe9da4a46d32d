"""Run both studies on small simulated genomes, offline, inside demo/, and print the tables.
All other arguments go to Snakemake.
"""

import subprocess
import sys
from argparse import Namespace
from pathlib import Path

from fewsplice.commands.run import PIPELINE, add_arguments, snakemake_command

__all__ = ["add_arguments", "run"]

_RESULTS = Path("demo", "results")


def run(args: Namespace) -> int:
    arguments = list(args.snakemake_arguments)
    config = str(PIPELINE / "examples" / "demo.yaml")
    # Snakemake keeps only its last --configfile flag, so the user's files join the demo's.
    for index, argument in enumerate(arguments):
        flag, _, attached = argument.partition("=")
        if flag in ("--configfile", "--configfiles"):
            arguments[index : index + 1] = [flag, config, *filter(None, [attached])]
            break
    command = snakemake_command(
        ["--configfile", config, "--directory=demo", *arguments], args.slurm
    )
    status = subprocess.call(command)
    if status == 0 and not {"-n", "--dry-run", "--dryrun", "--unlock"} & set(arguments):
        for table in sorted(_RESULTS.glob("table*.md")):
            print(table.read_text(encoding="utf-8"))
        print(f"These results are simulated. They are in {_RESULTS}/.", file=sys.stderr)
    return status
