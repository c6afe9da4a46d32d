"""Give every AG, GT and GC on both strands of a genome its probability of being a splice site.

With no --model, it first trains one on the genome alone.
"""

import logging
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tqdm import tqdm

from fewsplice.annotate.formats import FORMATS
from fewsplice.annotate.model import SpliceModel
from fewsplice.annotate.scan import least_probability, scan
from fewsplice.annotate.summary import summary
from fewsplice.commands.options import (
    add_genetic_code,
    add_genome,
    add_model,
    add_output,
    add_threads,
)
from fewsplice.errors import InputError
from fewsplice.genome.reading import rereadable
from fewsplice.genome.regions import fetch_regions
from fewsplice.genome.writing import check_output

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser, required=False)
    add_genome(parser)
    parser.add_argument(
        "--region",
        action="extend",
        nargs="+",
        default=[],
        dest="regions",
        metavar="NAME[:FIRST-LAST]",
        help="write only the sites here, counting from 1 as samtools does; may be repeated",
    )
    summaries = "; ".join(f"{name}: {each.summary}" for name, each in FORMATS.items())
    parser.add_argument(
        "--format", choices=FORMATS, default="bed", help=f"{summaries} (default: bed)"
    )
    usual = ", ".join(
        f"{name} {each.threshold}" for name, each in FORMATS.items() if each.threshold
    )
    parser.add_argument(
        "--threshold",
        type=float,
        metavar="P",
        help=f"the least probability written; 0 writes every site (default: {usual})",
    )
    add_genetic_code(parser)
    parser.set_defaults(genetic_code=None)
    add_threads(parser)
    add_output(parser, "a suffix such as .gz compresses it; - for stdout")


def run(args: Namespace) -> None:
    least = least_probability(args.format, args.threshold)
    check_output(args.output, filter(None, [args.genome, args.model]))
    if args.model:
        counts = _scan(_given_model(args), args.genome, args)
    else:
        with rereadable(args.genome) as genome:
            counts = _scan(_trained_model(genome, args), genome, args)
    kept = f" with a probability of {least:g} or more (--threshold)" if least else ""
    print(
        f"scored {counts['candidates']:,} candidates in {counts['bases']:,} bases; "
        f"wrote {counts['written']:,}{kept}",
        file=sys.stderr,
    )


def load_with_warnings(path: Path) -> SpliceModel:
    """Whoever uses a model may not have seen it trained."""
    model = SpliceModel.load(path)
    for warning in model.origin.get("warnings", []):
        log.warning("warning from training %s: %s", path, warning)
    return model


def _given_model(args: Namespace) -> SpliceModel:
    model = load_with_warnings(args.model)
    own_code = model.origin.get("genetic_code", 1)
    if args.genetic_code not in (None, own_code):
        raise InputError(
            f"{args.model}: was trained with genetic code {own_code}; "
            f"for code {args.genetic_code}, train again or leave --model out"
        )
    return model


def _trained_model(genome: Path, args: Namespace) -> SpliceModel:
    from fewsplice.annotate.train import train  # a scan with a model starts faster without it

    if args.regions:
        fetch_regions(genome, args.regions, flank=0)  # refuses a misspelt one before the long wait
    log.info("no --model: training on the genome alone (`fewsplice train` keeps the model)")
    code = 1 if args.genetic_code is None else args.genetic_code
    model = train(genome, genetic_code=code, threads=args.threads)
    print(*summary(model), sep="\n", file=sys.stderr)
    return model


def _scan(model: SpliceModel, genome: Path, args: Namespace) -> dict[str, int]:
    total = None if args.regions else _expected_bases(model, genome)
    with tqdm(total=total, unit="b", unit_scale=True, leave=False, disable=None) as bar:
        return scan(
            model,
            genome,
            args.output,
            regions=args.regions,
            format=args.format,
            threshold=args.threshold,
            threads=args.threads,
            progress=bar.update,
        )


def _expected_bases(model: SpliceModel, genome: Path) -> int | None:
    """A compressed genome's length is known beforehand only if the model was trained on it."""
    trained_on = model.origin.get("genome", {})
    size = genome.stat().st_size if genome.is_file() else None
    if size == trained_on.get("bytes"):
        return model.origin.get("counts", {}).get("bases")
    return None if genome.suffix in (".gz", ".bgz", ".bz2", ".xz", ".zst") else size
