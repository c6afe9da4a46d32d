"""Verdicts as tables: an overview, and the comparisons behind each one."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from fewsplice.report.claims.verdict import OUTCOMES, Claim, Judgement, as_claimed
from fewsplice.report.readings import reading_name, varied
from fewsplice.report.study import Study, select
from fewsplice.report.table import ABSENT, Cell, Panel, Table, row_of
from fewsplice.report.wording import counted, listed, signed

_MOST_NAMED = 3
_TONES = {"for": "holds", "against": "fails", "open": "undecided"}


def tally(words: Sequence[str]) -> str:
    plurals = {"holds": "hold", "fails": "fail", "undecided": "", "not tested": ""}
    return ", ".join(
        f"{count} {plural if plural and count > 1 else word}"
        for word, plural in plurals.items()
        if (count := words.count(word))
    )


def _effect(found: Any) -> str:
    return f"{signed(found.effect)} [{signed(found.low)}, {signed(found.high)}]"


def _where_it_mattered(ours: Judgement, verdicts: pd.DataFrame, column: str) -> pd.DataFrame:
    """One of `verdicts` for each `name` of a reading, less the keys that leave `column` alone."""
    found = [ours.readings[index] for index in verdicts["reading"]]
    keys = varied(ours.readings)
    for key in keys.copy():
        others = [other for other in keys if other != key]
        names = [reading_name(reading, others) for reading in found]
        if len(set(zip(names, verdicts[column], strict=True))) == len(set(names)):
            keys = others
    named = verdicts.assign(name=[reading_name(reading, keys) for reading in found])
    return named.drop_duplicates("name")


def _verdict_cell(study: Study, ours: Judgement, claim: Claim, planned: int) -> Cell:
    verdicts = _where_it_mattered(ours, ours.by_reading(claim.label), "word")
    verdict = verdicts.iloc[0]
    comparisons = select(ours.comparisons, claim=claim.label, reading=verdict["reading"])
    counts = verdict[OUTCOMES].to_dict() | {"not run": max(planned - len(comparisons), 0)}
    details = [_effect(verdict), ", ".join(f"{n} {word}" for word, n in counts.items() if n)]
    against = select(comparisons, outcome="against")["subject"].unique()
    if 0 < len(against) <= _MOST_NAMED and comparisons["subject"].nunique() > 1:
        details.append(f"against: {', '.join(against)}")
    if verdict["reading"]:
        reading = ours.readings[verdict["reading"]]
        details.append(f"tested with {reading_name(reading, varied([ours.readings[0], reading]))}")
    for word, names in verdicts.groupby("word", sort=False)["name"]:
        if word != verdict["word"]:
            details.append(f"but {word} with {'; or '.join(names)}")
    has_gaps = counts["not run"] or study.records["failed"].notna().any()
    mark = "(as far as run)" if verdict["word"] == "holds" and has_gaps else ""
    return Cell(verdict["word"], True, mark, details, verdict["word"])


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
    """A row for each claim that was tested."""
    rows, labels_by_note = [], dict[str, list[str]]()
    for claim in ours.claims:
        if ours.word(claim.label) == "not tested":
            continue
        planned = len(select(theirs.comparisons, claim=claim.label)) if theirs else 0
        row = [
            Cell(f"{claim.label}: {claim.statement}", mark="(see note)" if claim.notes else ""),
            _verdict_cell(study, ours, claim, planned),
        ]
        rows.append([*row, _published_cell(study, theirs, claim)] if theirs else row)
        for note in claim.notes:
            labels_by_note.setdefault(note, []).append(claim.label)
    header = row_of("Claim", "This run") + ([Cell("Published table")] if theirs else [])
    footnotes = [f"{listed(labels)}: {note}" for note, labels in labels_by_note.items()]
    return Table("", header, [Panel("", rows)], "", footnotes, len(header))


def _p(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def _evidence_cells(found: Any) -> dict[str, Cell]:
    return {
        "Comparison": Cell(found.subject),
        "At": Cell(found.place),
        "Outcome": Cell(found.outcome, bold=True, tone=_TONES[found.outcome]),
        "First": Cell(f"{found.value:.3f}"),
        "Second": Cell(f"{found.second:.3f}"),
        "Effect [95% CI]": Cell(_effect(found)),
        "p, paired": Cell(_p(found.p_paired)),
        "p, corrected": Cell(_p(found.p_corrected)),
        "p, Holm": Cell(_p(found.p_holm)),
        "Published effect": ABSENT if pd.isna(found.published) else Cell(signed(found.published)),
    }


def evidence(study: Study, ours: Judgement, theirs: Judgement | None) -> list[Table]:
    """One table a claim, with a panel for each reading that changes its values."""
    names = ["claim", "subject", "place"]
    effects = (theirs or ours).comparisons.groupby(names)["effect"].first()
    comparisons = ours.comparisons.join(effects.rename("published"), on=names)
    # The plain test takes each repeat for new data.
    hidden = ["p, paired"] if study.repeats > 1 else []
    hidden += [] if theirs else ["Published effect"]
    tables = []
    for claim in ours.claims:
        verdicts = select(ours.verdicts, claim=claim.label).sort_values("reading")
        panels = []
        for verdict in _where_it_mattered(ours, verdicts, "effect").itertuples():
            found = select(comparisons, claim=claim.label, reading=verdict.reading)
            rows = [_evidence_cells(row) for row in found.itertuples()]
            header = [name for name in rows[0] if name not in hidden]
            title = f"With {verdict.name}: {verdict.word}" if verdict.name else ""
            panels.append(Panel(title, [[row[name] for name in header] for row in rows]))
        if panels:
            odd = exceptions(study, theirs, claim.label) if theirs else []
            notes = [f"Exceptions in the published table: {'; '.join(odd)}."] if odd else []
            title = f"{claim.label}: {claim.statement}"
            tables.append(Table(title, row_of(*header), panels, "", notes, 3))
    return tables
