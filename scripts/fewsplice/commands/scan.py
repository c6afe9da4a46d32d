"""Score every AG and GT on both strands of a genome, as probabilities of being a splice site."""

import gc
import sys
from argparse import ArgumentParser, Namespace

from tqdm import tqdm

from fewsplice.annotate.formats import FORMATS
from fewsplice.annotate.model import SpliceModel
from fewsplice.annotate.scan import least_probability, scan
from fewsplice.commands.options import add_genome, add_model, add_output, add_threads


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add_genome(parser)
    parser.add_argument(
        "--format",
        choices=FORMATS,
        default="bed",
        help="; ".join(f"{name}: {each.summary}" for name, each in FORMATS.items())
        + " (default: bed)",
    )
    parser.add_argument(
        "--threshold",
        type=float,
        metavar="P",
        help=f"the least probability written; 0 writes every site (default: {_thresholds()})",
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
    least = least_probability(args.format, args.threshold)
    kept = f" with a probability of {least:g} or more (--threshold)" if least else ""
    print(
        f"scored {counts['candidates']:,} candidates in {counts['bases']:,} bases; "
        f"wrote {counts['written']:,}{kept}",
        file=sys.stderr,
    )


def _expected_bases(model: SpliceModel, args: Namespace) -> int | None:
    """A compressed genome's length is known beforehand only if the model was trained on it."""
    trained_on = model.origin.get("genome", {})
    size = args.genome.stat().st_size if args.genome.is_file() else None
    if size == trained_on.get("bytes"):
        return model.origin.get("counts", {}).get("bases")
    return None if args.genome.suffix in (".gz", ".bgz", ".bz2", ".xz", ".zst") else size


def _thresholds() -> str:
    return ", ".join(f"{name} {each.threshold}" for name, each in FORMATS.items() if each.threshold)
