"""Say where a model came from, what it learnt, and how far to trust it."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from fewsplice.annotate.description import describe, lineage, printable
from fewsplice.annotate.model import SpliceModel
from fewsplice.annotate.shipped import MAMMAL_FILE
from fewsplice.annotate.summary import NAMES, summary
from fewsplice.commands.options import output_path
from fewsplice.genome.writing import check_output, open_output


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "model",
        type=_model_path,
        metavar="MODEL",
        help="a file from `fewsplice train`, or `mammal`",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=output_path,
        metavar="PAGE.html",
        help="write a web page with logos, lengths and reliability, in place of the text",
    )


def run(args: Namespace) -> None:
    model = SpliceModel.load(args.model)
    if args.output is None:
        print(*describe(model), sep="\n")
        return
    check_output(args.output, [args.model])
    from fewsplice.report.model_page import model_page  # the text needs no matplotlib

    page = model_page(
        title=printable(args.model.name),
        warnings=model.origin.get("warnings", []),
        lineage=lineage(model.origin),
        summary=[printable(line) for line in summary(model)],
        gene_model=model.gene_model,
        sites={NAMES[name]: found for name, found in model.origin["sites"].items()},
    )
    with open_output(args.output, [args.model]) as file:
        file.write(page.encode())


def _model_path(text: str) -> Path:
    return MAMMAL_FILE if text == "mammal" and not Path(text).is_file() else Path(text)
