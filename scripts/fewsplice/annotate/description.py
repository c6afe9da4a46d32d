"""Where a model came from and what it learnt, in words."""

from collections.abc import Iterator
from typing import Any

from fewsplice.annotate.model import SpliceModel
from fewsplice.annotate.summary import summary
from fewsplice.genemodel.portrait import length_at, length_chances, motifs

# Any other entry of an origin is shown under its own name.
_LABELS = {"fewsplice": "fewsplice version", "sources": "kept sources"}
_TOLD_ELSEWHERE = {
    "source_model",
    "counts",
    "decoys_within",
    "sites",
    "chosen",
    "tried",
    "failed",
    "warnings",
}


def describe(model: SpliceModel) -> Iterator[str]:
    for heading, facts in lineage(model.origin):
        yield heading
        yield from (f"  {label}: {text}" for label, text in facts.items())
    yield "What it found"
    yield from (f"  {printable(line)}" for line in summary(model))
    yield "What it learnt"
    if genes := model.gene_model.genes:
        for name, chances in length_chances(genes).items():
            low, median, high = (length_at(chances, share) for share in (0.1, 0.5, 0.9))
            yield f"  {name} in the CDS: median {median:,} bases; 80% have {low:,} to {high:,}"
    else:
        yield "  no lengths or start codon, as it has no model of whole genes"
    for name, motif in motifs(model.gene_model).items():
        yield f"  {name}: {motif.consensus}"
    yield from (f"warning: {warning}" for warning in model.origin.get("warnings", []))


def lineage(origin: dict[str, Any]) -> list[tuple[str, dict[str, str]]]:
    """A heading and the facts of a model's training, and then of each source behind it."""
    found: list[tuple[str, dict[str, str]]] = []
    while origin:
        facts = {
            _LABELS.get(key, key.replace("_", " ")): _in_words(value)
            for key, value in origin.items()
            if key not in _TOLD_ELSEWHERE and value is not None
        }
        found.append(("Its source model" if found else "This model", facts))
        origin = origin.get("source_model") or {}
    return found


def printable(text: str) -> str:
    """A file's name may hold line breaks, a terminal's escape codes or bytes that are not UTF-8."""
    return text if text.isprintable() else repr(text)


def _in_words(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return "; ".join(map(_in_words, value)) or "none"
    if isinstance(value, dict):
        details = ", ".join(
            _detail(key, each) for key, each in value.items() if key != "name" and each is not None
        )
        name = _in_words(value.get("name", ""))
        return f"{name} ({details})" if name and details else name or details
    return printable(str(value))


def _detail(key: str, value: Any) -> str:
    if key == "bytes":
        return f"{value:,} bytes"
    if key == "sha256":
        return f"SHA-256 {value[:12]}"
    return f"{key.replace('_', ' ')} {_in_words(value)}"
