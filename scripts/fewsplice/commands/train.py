"""Learn a genome's splice sites from its sequence, and from any known genes or junctions."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from fewsplice.annotate.model import SpliceModel
from fewsplice.annotate.summary import summary
from fewsplice.annotate.train import train
from fewsplice.commands.options import (
    add_annotation,
    add_genetic_code,
    add_genome,
    add_output,
    add_threads,
)
from fewsplice.errors import InputError
from fewsplice.genome.writing import check_output, is_stdout


def add_arguments(parser: ArgumentParser) -> None:
    add_genome(parser)
    add_annotation(parser, required=False)
    parser.add_argument(
        "--source",
        metavar="MODEL",
        help="start from a related organism's model: a file, `mammal` or `none` "
        "(default: `mammal` if the genome is spelt like one)",
    )
    parser.add_argument("--fast", action="store_true", help="leave the network out")
    add_threads(parser)
    add_genetic_code(parser)
    parser.add_argument("--seed", type=int, default=0, help="for the sampling (default: 0)")
    add_output(parser, "the model")


def run(args: Namespace) -> None:
    if args.source in ("mammal", "none") and Path(args.source).is_file():
        raise InputError(
            f"--source {args.source} is ambiguous, as a file here has that name; "
            f"write ./{args.source} for the file, or rename it"
        )
    source_file = None if args.source in (None, "mammal", "none") else Path(args.source)
    inputs = list(filter(None, [args.genome, *args.annotation, source_file]))
    check_output(args.output, inputs)
    model = train(
        args.genome,
        args.annotation,
        source=SpliceModel.load(source_file) if source_file else args.source,
        sources=args.sources,
        min_reads=args.min_reads,
        genetic_code=args.genetic_code,
        seed=args.seed,
        fast=args.fast,
        threads=args.threads,
    )
    model.save(args.output, inputs)
    print(*summary(model), sep="\n", file=sys.stderr if is_stdout(args.output) else sys.stdout)
