"""Score each intron of an annotation or a junction file, and offer a better end where one is near.

Every junction of a BAM or CRAM file gets a row, unless --min-reads says otherwise.
"""

import sys
from argparse import ArgumentParser, Namespace

from tqdm import tqdm

from fewsplice.annotate.introns import write_introns
from fewsplice.commands.options import (
    add_annotation,
    add_genome,
    add_model,
    add_output,
    add_threads,
)
from fewsplice.commands.scan import load_with_warnings


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add_genome(parser)
    add_annotation(parser)
    add_threads(parser)
    add_output(parser, "a table; a suffix such as .gz compresses it; - for stdout")


def run(args: Namespace) -> None:
    model = load_with_warnings(args.model)
    with tqdm(unit=" introns", leave=False, disable=None) as bar:
        counts = write_introns(
            model,
            args.genome,
            args.annotation,
            args.output,
            sources=args.sources,
            min_reads=args.min_reads or 1,
            threads=args.threads,
            progress=bar.update,
            inputs=[args.model],
        )
    print(
        f"scored {counts['introns']:,} introns; {counts['better_end']:,} have a better end nearby, "
        f"and {counts['other_spelling']:,} read neither GT..AG nor GC..AG",
        file=sys.stderr,
    )
