"""How names, lists and numbers are written for a reader."""

from collections.abc import Iterable, Mapping
from typing import Any

# The papers' organisms, from the thesis's source to its most distant target.
SPECIES = {
    "c_elegans": "C. elegans",
    "c_remanei": "C. remanei",
    "p_pacificus": "P. pacificus",
    "d_melanogaster": "D. melanogaster",
    "a_thaliana": "A. thaliana",
}


def species(dataset: str) -> str:
    return SPECIES.get(dataset, dataset)


def listed(items: Iterable[object]) -> str:
    """`a, b and c`, each distinct item once."""
    *first, last = dict.fromkeys(map(str, items)) or ["none"]
    return f"{', '.join(first)} and {last}" if first else last


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def span(values: Iterable[float], style: str = ",") -> str:
    """`3 to 14`, or one value if the ends read the same."""
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(format(end, style) for end in (ordered[0], ordered[-1])))


def signed(value: float, decimals: int = 3) -> str:
    return f"{value:+z.{decimals}f}".replace("-", "−")


def assignments(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in sorted(settings.items()))
