"""Score every AG and GT on both strands of a genome, as probabilities of being a splice site."""

import gc
import sys
from argparse import ArgumentParser, Namespace

from tqdm import tqdm

from fewsplice.annotate.model import SpliceModel
from fewsplice.annotate.scan import DEFAULT_THRESHOLD, FORMATS, LEAST_SPLICE_SCORE, scan
from fewsplice.commands.options import add_genome, add_model, add_output, add_threads


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add_genome(parser)
    parser.add_argument(
        "--format",
        choices=FORMATS,
        default="bed",
        help="bed (default), or spsc for the --spsc option of minimap2 and miniprot",
    )
    parser.add_argument(
        "--threshold",
        type=float,
        default=DEFAULT_THRESHOLD,
        metavar="P",
        help="the least probability written as BED; 0 writes every site (default: %(default)s)",
    )
    add_threads(parser)
    add_output(parser, "a suffix such as .gz compresses it; - for stdout")


def run(args: Namespace) -> None:
    model = SpliceModel.load(args.model)
    with tqdm(
        total=_expected_bases(model, args), unit="b", unit_scale=True, leave=False, disable=None
    ) as bar:
        counts = scan(
            model,
            args.genome,
            args.output,
            format=args.format,
            threshold=args.threshold,
            threads=args.threads,
            progress=bar.update,
            inputs=[args.model],
        )
    gc.freeze()  # or Python spends 0.1 s sweeping numba's objects as it exits
    kept = (
        f"a probability of {args.threshold:g} or more (--threshold)"
        if args.format == "bed"
        else f"a score of {LEAST_SPLICE_SCORE} or more"
    )
    print(
        f"scored {counts['candidates']:,} candidates in {counts['bases']:,} bases; "
        f"wrote the {counts['written']:,} with {kept}",
        file=sys.stderr,
    )


def _expected_bases(model: SpliceModel, args: Namespace) -> int | None:
    """A compressed genome's length is known beforehand only if the model was trained on it."""
    trained_on = model.origin.get("genome", {})
    size = args.genome.stat().st_size if args.genome.is_file() else None
    if size == trained_on.get("bytes"):
        return model.origin.get("counts", {}).get("bases")
    return None if args.genome.suffix in (".gz", ".bgz", ".bz2", ".xz", ".zst") else size
