"""Print a model's auPRC against an annotation, leaving out the loci that it was trained on."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from fewsplice.annotate.evaluate import Evaluation, evaluate
from fewsplice.annotate.model import SpliceModel
from fewsplice.commands.options import add_annotation, add_genome, add_model, add_threads
from fewsplice.dna import SITE_KINDS

FEW_LEFT_OUT = 0.1  # of the loci


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add_genome(parser)
    add_annotation(parser)
    parser.add_argument(
        "--test-blocks", action="store_true", help="test on every fourth 250 kb of each contig only"
    )
    add_threads(parser)


def run(args: Namespace) -> None:
    model = SpliceModel.load(args.model)
    result = evaluate(
        model,
        args.genome,
        args.annotation,
        sources=args.sources,
        min_reads=args.min_reads,
        test_blocks=args.test_blocks,
        threads=args.threads,
    )
    print("site", "true_sites", "decoys", "auprc", "auprc_genome", sep="\t")
    for kind in SITE_KINDS:
        sites = result.sites[kind]
        areas = f"{sites.auprc:.4f}", f"{sites.auprc_genome:.4f}"
        print(kind, sites.true_sites, sites.decoys, *areas, sep="\t", flush=True)
    print(*_remarks(result), sep="\n", file=sys.stderr)


def _remarks(result: Evaluation) -> Iterator[str]:
    yield f"left out {result.loci_left_out:,} of {result.loci:,} loci, as trained on"
    if result.loci_left_out > FEW_LEFT_OUT * result.loci:
        yield (
            "auprc_genome is too low, as the decoys between those loci still count; "
            "train outside the test blocks and give --test-blocks for a fair one"
        )
    for kind in SITE_KINDS:
        sites = result.sites[kind]
        if 0 < sites.noncoding_sites < sites.true_sites:
            yield (
                f"{sites.noncoding_sites:,} {kind}s lie in UTRs or non-coding genes: "
                f"auprc_genome {sites.auprc_noncoding:.4f}"
            )
    if (gc := result.sites.get("gc_donor")) and gc.true_sites:
        yield f"{gc.true_sites:,} more donors read GC: auprc_genome {gc.auprc_genome:.4f}"
