"""Options that `sites`, `train`, `scan` and `evaluate` share."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path


def add_genome(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--genome", type=Path, required=True, metavar="FASTA", help="plain or compressed"
    )


def add_annotation(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--annotation",
        type=Path,
        required=True,
        metavar="FILE",
        help="GFF3, GTF, BED12, junction BED or STAR SJ.out.tab",
    )
    parser.add_argument(
        "--keep-source",
        action="append",
        dest="sources",
        metavar="NAME",
        help="use only gene models with this name in column 2 of a GFF3 or GTF; may be repeated",
    )


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument("--model", type=Path, required=True, help="a file from `fewsplice train`")


def add_output(parser: ArgumentParser, description: str) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="FILE", help=description
    )


def add_threads(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--threads", type=_thread_count, default=1, metavar="N", help="cores to use (default: 1)"
    )


def _thread_count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"must be a whole number from 1 up, not {text!r}")
    return int(text)
