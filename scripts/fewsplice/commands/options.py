"""Options that the commands on genomes share."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path


def add_genome(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--genome",
        type=_input_path,
        required=True,
        metavar="FASTA",
        help="plain or compressed; - for stdin",
    )


def add_annotation(parser: ArgumentParser, required: bool = True) -> None:
    parser.add_argument(
        "--annotation",
        type=_input_path,
        action="extend",
        nargs="+",
        default=[],
        required=required,
        metavar="FILE",
        help="gene models (GFF3, GTF, BED12), junctions (BED, STAR, HISAT2, intron hints) or "
        "aligned reads (BAM, CRAM); all the files given are read",
    )
    parser.add_argument(
        "--keep-source",
        action="append",
        dest="sources",
        metavar="NAME",
        help="use only gene models with this name in column 2 of a GFF3 or GTF; may be repeated",
    )
    parser.add_argument(
        "--min-reads",
        type=_positive_integer,
        metavar="N",
        help="take every junction that N reads of a BAM or CRAM file cross, in place of the "
        "default filter",
    )


def add_model(parser: ArgumentParser, required: bool = True) -> None:
    parser.add_argument(
        "--model", type=Path, required=required, help="a file from `fewsplice train`"
    )


def add_output(parser: ArgumentParser, description: str) -> None:
    parser.add_argument(
        "-o", "--output", type=output_path, required=True, metavar="FILE", help=description
    )


def add_genetic_code(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--genetic-code",
        type=int,
        default=1,
        metavar="N",
        help="the number of NCBI's table, such as 6 for many ciliates (default: 1)",
    )


def add_threads(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--threads",
        type=_positive_integer,
        default=1,
        metavar="N",
        help="cores to use (default: 1)",
    )


def output_path(text: str) -> Path:
    if text.endswith(("/", "/.")):  # which Path would drop
        raise ArgumentTypeError(f"{text} is a folder; name a file in it")
    return Path(text)


def _input_path(text: str) -> Path:
    return Path("/dev/stdin" if text == "-" else text)


def _positive_integer(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"must be a whole number from 1 up, not {text!r}")
    return int(text)
