"""Run both studies on small simulated genomes, offline, inside demo/, and print the tables.
All other arguments go to Snakemake.
"""

import signal
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from fewsplice.commands import run as workflow


def add_arguments(parser: ArgumentParser) -> None:
    workflow.add_arguments(parser)
    parser.add_argument("-d", "--directory", type=Path, default="demo", help="in place of demo/")


def run(args: Namespace) -> int:
    arguments = args.snakemake_arguments
    config = workflow.PIPELINE / "examples" / "demo.yaml"
    command = workflow.snakemake_command(
        arguments, args.slurm, f"--directory={args.directory}", config_files=[config]
    )
    snakemake = subprocess.Popen(command, env=workflow.environment())
    # Snakemake must be left to end its jobs and unlock the directory. Ctrl-C reaches it by itself.
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.signal(signal.SIGTERM, lambda *_: snakemake.terminate())
    status = snakemake.wait()
    if status == 0 and not {"-n", "--dry-run", "--dryrun", "--unlock"} & set(arguments):
        results = args.directory / "results"
        for table in sorted(results.glob("table*.md")):
            print(table.read_text(encoding="utf-8"))
        print(f"These results are simulated. They are in {results}/.", file=sys.stderr)
    return status
