"""The `fewsplice` command."""

import argparse
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from fewsplice import __version__
from fewsplice.errors import InputError

COMMANDS = {
    "demo": "run both studies on simulated genomes, inside demo/",
    "run": "run the workflow in this directory",
    "prune": "delete from work/ and logs/ what the config does not need",
    "sites": "list the true sites and decoys of an annotated genome",
    "train": "learn a genome's splice sites, with or without known genes or junctions",
    "scan": "score every AG, GT and GC of a genome, from its FASTA alone or with a model",
    "introns": "score the introns of an annotation, a junction file or aligned reads",
    "evaluate": "measure a model against an annotation",
    "inspect": "show where a model came from, what it learnt, and how far to trust it",
}


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("fewsplice", description="Splice sites from few or no labels.")
    parser.add_argument("--version", action="version", version=f"fewsplice {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    passes_on = False
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, allow_abbrev=False)
        if name in arguments[:1]:  # only this one is imported
            module = import_module(f"fewsplice.commands.{name}")
            command.description = module.__doc__
            command.set_defaults(run=module.run)
            module.add_arguments(command)
            passes_on = name in ("run", "demo")
    if not passes_on:
        return parser.parse_args(arguments)
    args, unknown = parser.parse_known_args(arguments)
    args.snakemake_arguments = unknown
    return args


def main(arguments: Sequence[str] | None = None) -> int:
    # BLAS results differ by thread count, and `scan` makes its own threads.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    args = parse(sys.argv[1:] if arguments is None else arguments)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("fewsplice").setLevel(logging.INFO)
    # As an exception, so that a half-written output is removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        return args.run(args) or 0
    except BrokenPipeError:  # as in `fewsplice ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        print(f"fewsplice {args.command}: error: {error}", file=sys.stderr)
        return 1
    except MemoryError:
        print(f"fewsplice {args.command}: error: out of memory", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
