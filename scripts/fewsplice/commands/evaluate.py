"""Print a model's auPRC against an annotation, leaving out the loci that it was trained on."""

import sys
from argparse import ArgumentParser, Namespace

from fewsplice.annotate.evaluate import evaluate
from fewsplice.annotate.model import SpliceModel
from fewsplice.commands.options import add_annotation, add_genome, add_model, add_threads


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add_genome(parser)
    add_annotation(parser)
    add_threads(parser)


def run(args: Namespace) -> None:
    model = SpliceModel.load(args.model)
    result = evaluate(
        model, args.genome, args.annotation, sources=args.sources, threads=args.threads
    )
    print(
        f"left out {result.loci_left_out:,} of {result.loci:,} loci, as trained on",
        file=sys.stderr,
    )
    print("site", "true_sites", "decoys", "auprc", "auprc_genome", sep="\t")
    for kind, sites in result.sites.items():
        areas = f"{sites.auprc:.4f}", f"{sites.auprc_genome:.4f}"
        print(kind, sites.true_sites, sites.decoys, *areas, sep="\t")
