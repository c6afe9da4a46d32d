"""Learn a genome's splice sites from its sequence, and from any known genes or junctions."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from fewsplice.annotate.model import SpliceModel
from fewsplice.annotate.summary import summary
from fewsplice.annotate.train import train
from fewsplice.commands.options import add_annotation, add_genetic_code, add_genome, add_output
from fewsplice.genome.writing import check_output, is_stdout


def add_arguments(parser: ArgumentParser) -> None:
    add_genome(parser)
    add_annotation(parser, required=False)
    parser.add_argument(
        "--source", type=Path, metavar="MODEL", help="start from a related organism's model"
    )
    add_genetic_code(parser)
    parser.add_argument("--seed", type=int, default=0, help="for the sampling (default: 0)")
    add_output(parser, "the model")


def run(args: Namespace) -> None:
    inputs = list(filter(None, [args.genome, *args.annotation, args.source]))
    check_output(args.output, inputs)
    model = train(
        args.genome,
        args.annotation,
        source=SpliceModel.load(args.source) if args.source else None,
        sources=args.sources,
        min_reads=args.min_reads,
        genetic_code=args.genetic_code,
        seed=args.seed,
    )
    model.save(args.output, inputs)
    print(*summary(model), sep="\n", file=sys.stderr if is_stdout(args.output) else sys.stdout)
