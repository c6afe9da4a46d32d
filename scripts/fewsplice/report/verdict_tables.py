"""Verdicts as tables: an overview, and the comparisons behind each one."""

from collections.abc import Sequence
from dataclasses import dataclass

from fewsplice.protocol.statistics import Estimate
from fewsplice.report.claims import adaptation, ensembles, newcomers
from fewsplice.report.claims.verdict import Claim, Verdict, judge
from fewsplice.report.published import published
from fewsplice.report.study import Study
from fewsplice.report.table import ABSENT, Cell, Panel, Table, row_of
from fewsplice.report.wording import condition_name, counted, listed, signed

# A test fold is an eighth of a target, and the pool five eighths.
_TEST_TO_POOL = 1 / 5
_MOST_NAMED = 3


@dataclass(frozen=True)
class Findings:
    """The verdicts on one list of claims, by the condition under which they were run."""

    verdicts: dict[str, list[Verdict]]
    as_published: Sequence[Verdict] = ()


def _judged(study: Study, claims: Sequence[Claim]) -> list[Verdict]:
    cross_validated = 1 / max(study.config["folds"] - 1, 1)
    share = cross_validated if study.name == "ensembles" else _TEST_TO_POOL
    return [judge(claim, share) for claim in claims]


def _paper_verdicts(study: Study) -> dict[str, list[Verdict]]:
    if study.name == "adaptation":
        return {"this run": _judged(study, adaptation.claims(study))}
    return {
        condition_name(*when): _judged(study, ensembles.claims(study, *when))
        for when in study.conditions()
    }


def on_paper_claims(study: Study) -> Findings:
    (as_published,) = _paper_verdicts(published(study.name)).values()
    return Findings(_paper_verdicts(study), as_published)


def on_newcomers(study: Study) -> Findings:
    if study.name == "adaptation":
        return Findings({"this run": _judged(study, newcomers.claims(study))})
    return Findings(
        {f"{b} budget": _judged(study, newcomers.claims(study, b)) for b in study.axis("budget")}
    )


def _tally(verdicts: Sequence[Verdict]) -> str:
    words = [verdict.word for verdict in verdicts]
    plurals = {"holds": "hold", "fails": "fail", "undecided": "", "not tested": ""}
    return ", ".join(
        f"{count} {plural if plural and count > 1 else word}"
        for word, plural in plurals.items()
        if (count := words.count(word))
    )


def _effect(found: Estimate) -> str:
    low, high = found.interval()
    return f"{signed(found.effect)} [{signed(low)}, {signed(high)}]"


def _verdict_cell(verdict: Verdict, as_published: Verdict | None) -> Cell:
    if verdict.overall is None:
        return Cell(verdict.word, tone="untested")
    counts = {outcome: verdict.count(outcome) for outcome in ("for", "against", "open")}
    if as_published:
        counts["not run"] = max(len(as_published.comparisons) - len(verdict.comparisons), 0)
    outcomes = [f"{count} {outcome}" for outcome, count in counts.items() if count]
    details = [_effect(verdict.overall), ", ".join(outcomes)]
    subjects = {comparison.subject for comparison in verdict.comparisons}
    against = dict.fromkeys(c.subject for c in verdict.comparisons if c.outcome == "against")
    if against and len(subjects) > 1 and len(against) <= _MOST_NAMED:
        details.append(f"against: {', '.join(against)}")
    mark = "(as far as run)" if verdict.word == "holds" and counts.get("not run") else ""
    return Cell(verdict.word, True, mark, details, verdict.word)


def exceptions(as_published: Verdict) -> list[str]:
    """The cases in which a published table goes against its own paper's claim."""
    claim = as_published.claim
    return [
        f"{case.subject} at {case.where} ({signed(case.effect)})"
        for case in claim.cases
        if not claim.expects(case.effect)
    ]


def _published_cell(verdict: Verdict) -> Cell:
    if verdict.overall is None:
        return Cell("not in the table", tone="untested")
    cases, odd = len(verdict.claim.cases), exceptions(verdict)
    details = [f"in {cases - len(odd)} of {counted(cases, 'case')}"]
    if len(odd) == 1:
        details.append(f"exception: {odd[0]}")
    word = "supports it" if verdict.claim.expects(verdict.overall.effect) else "contradicts it"
    return Cell(f"{word}, {signed(verdict.overall.effect)}", details=details)


def overview(findings: Findings, title: str, caption: str, notes: Sequence[str]) -> Table:
    header = [Cell("Claim")]
    for name, column in findings.verdicts.items():
        header.append(Cell(name.capitalize(), details=[_tally(column)] if len(column) > 1 else []))
    header += [Cell("Published table")] if findings.as_published else []
    rows, labels_by_note = [], dict[str, list[str]]()
    for index, verdicts in enumerate(zip(*findings.verdicts.values(), strict=True)):
        claim = verdicts[0].claim
        as_published = findings.as_published[index] if findings.as_published else None
        mark = "(see note)" if claim.notes and claim.cases else ""
        row = [Cell(f"{claim.label}: {claim.statement}", mark=mark)]
        row += [_verdict_cell(verdict, as_published) for verdict in verdicts]
        rows.append([*row, _published_cell(as_published)] if as_published else row)
        for note in claim.notes if claim.cases else ():
            labels_by_note.setdefault(note, []).append(claim.label)
    footnotes = [f"{listed(labels)}: {note}" for note, labels in labels_by_note.items()]
    return Table(title, header, [Panel("", rows)], caption, [*footnotes, *notes], len(header))


def _p(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def evidence(findings: Findings) -> list[Table]:
    """One table a claim, with a panel for each condition under which it was tested."""
    header = row_of("Comparison", "At", "Outcome", "First", "Second", "Effect [95% CI]")
    header += row_of("p, paired", "p, corrected", "p, Holm")
    header += [Cell("Published effect")] if findings.as_published else []
    tables = []
    for index, verdicts in enumerate(zip(*findings.verdicts.values(), strict=True)):
        as_published = findings.as_published[index] if findings.as_published else None
        panels = [
            Panel(f"{name.capitalize()}: {verdict.word}", _evidence_rows(verdict, as_published))
            for name, verdict in zip(findings.verdicts, verdicts, strict=True)
            if verdict.comparisons
        ]
        odd = exceptions(as_published) if as_published else []
        notes = [f"Exceptions in the published table: {'; '.join(odd)}."] if odd else []
        claim = verdicts[0].claim
        if panels:
            tables.append(Table(f"{claim.label}: {claim.statement}", header, panels, "", notes, 3))
    return tables


def _evidence_rows(verdict: Verdict, as_published: Verdict | None) -> list[list[Cell]]:
    theirs = {
        (comparison.subject, comparison.place): Cell(signed(comparison.estimate.effect))
        for comparison in (as_published.comparisons if as_published else ())
    }
    tones = {"for": "holds", "against": "fails", "open": "undecided"}
    return [
        [
            *row_of(found.subject, found.place),
            Cell(found.outcome, bold=True, tone=tones[found.outcome]),
            *row_of(f"{found.first:.3f}", f"{found.second:.3f}", _effect(found.estimate)),
            *row_of(*map(_p, (found.p_paired, found.p_corrected, found.p_holm))),
            *([theirs.get((found.subject, found.place), ABSENT)] if as_published else []),
        ]
        for found in verdict.comparisons
    ]
