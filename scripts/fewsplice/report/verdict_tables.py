"""Verdicts as tables: an overview, and the comparisons behind each one."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from fewsplice.report.claims import newcomers
from fewsplice.report.claims.verdict import OUTCOMES, Claim, Judgement, as_claimed, judge
from fewsplice.report.readings import cells_under, reading_name, readings
from fewsplice.report.study import FOLD, Study, select
from fewsplice.report.table import ABSENT, Cell, Panel, Table, row_of
from fewsplice.report.wording import counted, listed, signed

Claims = Callable[[Study, pd.DataFrame], list[Claim]]
_MOST_NAMED = 3
_TONES = {"for": "holds", "against": "fails", "open": "undecided"}


def _stacked(study: Study, by_reading: list[pd.DataFrame]) -> pd.DataFrame:
    cells = pd.concat(c.assign(reading=index) for index, c in enumerate(by_reading))
    kept = ["reading", *study.names, *FOLD, "group", "species", "place", "test_share"]
    return cells[[*kept, "chosen", "grid"]].assign(value=cells["auprc"]).reset_index(drop=True)


def on_paper_claims(study: Study, claims: Claims) -> Judgement:
    found = [cells_under(study, reading).dropna(subset="role") for reading in readings(study)]
    cells = _stacked(study, [cells.assign(method=cells["role"]) for cells in found])
    return judge(claims(study, cells), readings(study))


def on_newcomers(study: Study) -> Judgement:
    """The rivals are those of all readings, so only the budgets are told apart."""
    budgets = [{"budget": b} for b in study.values("budget")] if "budget" in study.names else [{}]
    cells = _stacked(study, [select(study.cells, **budget) for budget in budgets])
    return judge(newcomers.claims(study, cells), budgets)


def tally(words: Sequence[str]) -> str:
    plurals = {"holds": "hold", "fails": "fail", "undecided": "", "not tested": ""}
    return ", ".join(
        f"{count} {plural if plural and count > 1 else word}"
        for word, plural in plurals.items()
        if (count := words.count(word))
    )


def _effect(found: Any) -> str:
    return f"{signed(found.effect)} [{signed(found.low)}, {signed(found.high)}]"


def _verdict_cell(verdict: pd.Series, comparisons: pd.DataFrame, planned: int) -> Cell:
    counts = verdict[OUTCOMES].to_dict() | {"not run": max(planned - len(comparisons), 0)}
    details = [_effect(verdict), ", ".join(f"{n} {word}" for word, n in counts.items() if n)]
    against = select(comparisons, outcome="against")["subject"].unique()
    if 0 < len(against) <= _MOST_NAMED and comparisons["subject"].nunique() > 1:
        details.append(f"against: {', '.join(against)}")
    mark = "(as far as run)" if verdict.word == "holds" and counts["not run"] else ""
    return Cell(verdict.word, True, mark, details, verdict.word)


def exceptions(study: Study, theirs: Judgement, claim: str) -> list[str]:
    """The cases in which a published table goes against its own paper's claim."""
    pairs = select(theirs.pairs, claim=claim)
    pairs = pairs.assign(effect=(pairs["value"] - pairs["second"]).round(12))
    return [
        f"{pair['subject']} at {study.design.case.format_map(pair)}"
        f"{'' if pair['method'] in pair['subject'] else ', ' + pair['method']}"
        f" ({signed(pair['effect'])})"
        for pair in pairs[~as_claimed(pairs)].to_dict("records")
    ]


def _published_cell(study: Study, theirs: Judgement, claim: Claim) -> Cell:
    pairs, odd = select(theirs.pairs, claim=claim.label), exceptions(study, theirs, claim.label)
    if pairs.empty:
        return Cell("not in the table", tone="untested")
    details = [f"in {len(pairs) - len(odd)} of {counted(len(pairs), 'case')}"]
    if len(odd) == 1:
        details.append(f"exception: {odd[0]}")
    effect = select(theirs.verdicts, claim=claim.label)["effect"].item()
    word = "supports it" if claim.expected[0] < effect < claim.expected[1] else "contradicts it"
    return Cell(f"{word}, {signed(effect)}", details=details)


def overview(study: Study, ours: Judgement, theirs: Judgement | None) -> Table:
    rows, labels_by_note = [], dict[str, list[str]]()
    for claim in ours.claims:
        verdicts = select(ours.verdicts, claim=claim.label)
        planned = len(select(theirs.comparisons, claim=claim.label)) if theirs else 0
        mark = "(see note)" if claim.notes and len(verdicts) else ""
        row = [Cell(f"{claim.label}: {claim.statement}", mark=mark)]
        row += [Cell("not tested", tone="untested")] * len(ours.readings)
        for _, verdict in verdicts.iterrows():
            comparisons = select(ours.comparisons, claim=claim.label, reading=verdict.reading)
            row[1 + verdict.reading] = _verdict_cell(verdict, comparisons, planned)
        rows.append([*row, _published_cell(study, theirs, claim)] if theirs else row)
        for note in claim.notes if len(verdicts) else ():
            labels_by_note.setdefault(note, []).append(claim.label)
    header = [Cell("Claim")]
    for column, reading in enumerate(ours.readings, 1):
        details = [tally([row[column].text for row in rows])] if len(rows) > 1 else []
        header.append(Cell(reading_name(reading).capitalize() or "This run", details=details))
    header += [Cell("Published table")] if theirs else []
    footnotes = [f"{listed(labels)}: {note}" for note, labels in labels_by_note.items()]
    return Table("", header, [Panel("", rows)], "", footnotes, len(header))


def _p(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def _evidence_row(found: Any) -> list[Cell]:
    return [
        *row_of(found.subject, found.place),
        Cell(found.outcome, bold=True, tone=_TONES[found.outcome]),
        *row_of(f"{found.value:.3f}", f"{found.second:.3f}", _effect(found)),
        *row_of(*map(_p, (found.p_paired, found.p_corrected, found.p_holm))),
        ABSENT if pd.isna(found.published) else Cell(signed(found.published)),
    ]


def evidence(study: Study, ours: Judgement, theirs: Judgement | None) -> list[Table]:
    """One table a claim, with a panel for each reading under which it was tested."""
    header = row_of("Comparison", "At", "Outcome", "First", "Second", "Effect [95% CI]")
    header += row_of("p, paired", "p, corrected", "p, Holm")
    header += [Cell("Published effect")] if theirs else []
    names = ["claim", "subject", "place"]
    effects = (theirs or ours).comparisons.groupby(names)["effect"].first()
    comparisons = ours.comparisons.join(effects.rename("published"), on=names)
    tables = []
    for claim in ours.claims:
        panels = []
        for verdict in select(ours.verdicts, claim=claim.label).itertuples():
            found = select(comparisons, claim=claim.label, reading=verdict.reading)
            rows = [_evidence_row(row)[: len(header)] for row in found.itertuples()]
            name = reading_name(ours.readings[verdict.reading]).capitalize() or "This run"
            panels.append(Panel(f"{name}: {verdict.word}", rows))
        odd = exceptions(study, theirs, claim.label) if theirs else []
        notes = [f"Exceptions in the published table: {'; '.join(odd)}."] if odd else []
        if panels:
            tables.append(Table(f"{claim.label}: {claim.statement}", header, panels, "", notes, 3))
    return tables
