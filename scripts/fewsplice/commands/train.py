"""Learn acceptors and donors from a whole annotation, or from a handful of genes or junctions."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from fewsplice.annotate.model import SpliceModel
from fewsplice.annotate.train import train
from fewsplice.commands.options import add_annotation, add_genome, add_output
from fewsplice.genome.annotation import describe_counts
from fewsplice.genome.writing import is_stdout


def add_arguments(parser: ArgumentParser) -> None:
    add_genome(parser)
    add_annotation(parser)
    parser.add_argument(
        "--source", type=Path, metavar="MODEL", help="start from a related organism's model"
    )
    parser.add_argument("--seed", type=int, default=0, help="for the sampling (default: 0)")
    add_output(parser, "the model")


def run(args: Namespace) -> None:
    source = SpliceModel.load(args.source) if args.source else None
    model = train(args.genome, args.annotation, source=source, sources=args.sources, seed=args.seed)
    model.save(args.output, inputs=filter(None, [args.genome, *args.annotation, args.source]))
    print(*_report(model), sep="\n", file=sys.stderr if is_stdout(args.output) else sys.stdout)


def _report(model: SpliceModel) -> Iterator[str]:
    yield describe_counts(model.origin["counts"])
    for kind, found in model.origin["sites"].items():
        rate = model.calibrations[kind].base_rate
        yield f"{kind}s: {found['true_sites']:,} true sites, {found['decoys']:,} decoys annotated"
        yield (
            f"  an estimated {rate * found['candidates']:,.0f} of the genome's "
            f"{found['candidates']:,} candidates ({rate:.2%}) are true"
        )
        if found["auprc"] is None:
            yield "  no cross-validated auPRC: it needs introns at 2 loci or more, and found 1"
        else:
            folds = ", ".join(f"{area:.3f}" for area in found["auprc_by_fold"])
            area = f"{found['auprc']:.3f} (folds: {folds})"
            yield f"  cross-validated auPRC within {model.origin['decoys_within']}: {area}"
