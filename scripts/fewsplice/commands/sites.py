"""List the true splice sites and the decoys of an annotated genome as BED."""

import sys
from argparse import ArgumentParser, Namespace

from fewsplice.commands.options import add_annotation, add_genome, add_output
from fewsplice.dna import SITE_KINDS
from fewsplice.genome.annotation import describe_counts
from fewsplice.genome.bed import write_sites


def add_arguments(parser: ArgumentParser) -> None:
    add_genome(parser)
    add_annotation(parser)
    parser.add_argument(
        "--site", choices=SITE_KINDS, default="acceptor", help="the kind (default: %(default)s)"
    )
    add_output(parser, "BED6 with score 1 for a true site and 0 for a decoy; - for stdout")


def run(args: Namespace) -> None:
    counts = write_sites(
        args.genome, args.annotation, args.output, args.site, args.sources, args.min_reads
    )
    print(f"{args.site}s: {describe_counts(counts)}", file=sys.stderr)
