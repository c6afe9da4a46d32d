"""The page of `fewsplice inspect`."""

from collections.abc import Iterator, Sequence

import numpy as np

from fewsplice.genemodel.model import GeneModel
from fewsplice.genemodel.portrait import length_chances, motifs
from fewsplice.report.document import Block, Document, Listing, Section, as_html
from fewsplice.report.figures import model as figures
from fewsplice.report.figures.canvas import house_style
from fewsplice.report.study import Record
from fewsplice.report.table import ABSENT, Cell, Panel, Table, row_of

_THRESHOLD_TENTHS = (1, 3, 5, 7, 9)


def model_page(
    title: str,
    warnings: Sequence[str],
    lineage: Sequence[tuple[str, dict[str, str]]],
    summary: Sequence[str],
    gene_model: GeneModel,
    sites: dict[str, Record],
) -> str:
    """`sites` holds the origin's findings for each type of site, by the name to show."""
    with house_style():
        sections = [
            Section("origin", "Where it came from", [_origins(lineage)]),
            Section("learnt", "What it learnt", list(_learnt(gene_model))),
            Section("trust", "How far to trust it", [Listing("\n".join(summary)), *_trust(sites)]),
        ]
    return as_html(Document(title, [f"Warning: {warning}" for warning in warnings], sections))


def _origins(lineage: Sequence[tuple[str, dict[str, str]]]) -> Table:
    panels = [
        Panel(heading, [[Cell(label), Cell(text, tone="literal")] for label, text in facts.items()])
        for heading, facts in lineage
    ]
    return Table("", row_of("Entry", "Value"), panels, text_columns=2)


def _learnt(gene_model: GeneModel) -> Iterator[Block]:
    yield figures.signal_logos(motifs(gene_model))
    if gene_model.genes:
        yield figures.length_curves(length_chances(gene_model.genes))
    else:
        yield "It learnt no lengths or start codon, as it has no model of whole genes."


def _trust(sites: dict[str, Record]) -> Iterator[Block]:
    measured = {
        name: np.array(found["held_out_reliability"])
        for name, found in sites.items()
        if found.get("held_out_sites")
    }
    # A failed fit states no trust, and what it expects means nothing.
    expected = {
        name: np.array(found["reliability"])
        for name, found in sites.items()
        if found.get("trust") is not None
    }
    if measured:
        yield figures.measured_reliability(measured)
    else:
        yield (
            "This file holds no check of the probabilities against labels. "
            "The command “fewsplice evaluate” measures the model against an annotation."
        )
    if expected and not measured:
        yield figures.expected_reliability(expected)
    if expected:
        yield Table(
            "Choosing a threshold",
            row_of("Least p", "Calls", "True", "Sites found"),
            [_calls(name, tenths, sites[name]["candidates"]) for name, tenths in expected.items()],
            "What the model expects in its own genome, if its probabilities are right: how many "
            "candidates reach a threshold, the share of them that are true, and the share of all "
            "true sites among them. None of this is measured.",
        )


def _calls(name: str, tenths: np.ndarray, candidates: int) -> Panel:
    """`tenths` count a sample of the genome's `candidates`."""
    sampled, all_true, _ = tenths.sum(axis=0)
    rows = []
    for tenth in _THRESHOLD_TENTHS:
        calls, true, _ = tenths[tenth:].sum(axis=0)
        right = Cell(f"{true / calls:.0%}") if calls else ABSENT
        in_genome, found = calls * candidates / sampled, true / max(all_true, 1e-9)
        rows.append([*row_of(str(tenth / 10), f"{in_genome:,.0f}"), right, Cell(f"{found:.0%}")])
    return Panel(name[0].upper() + name[1:], rows)
