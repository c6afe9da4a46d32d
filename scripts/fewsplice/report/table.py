"""One model of a table, in plain text that knows of no output format."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Cell:
    """`mark` is set as a superscript, `details` in smaller type; `tone` is a class of the page."""

    text: str = ""
    bold: bool = False
    mark: str = ""
    details: Sequence[str] = ()
    tone: str = ""


ABSENT = Cell("–")


@dataclass(frozen=True)
class Panel:
    title: str
    rows: Sequence[Sequence[Cell]]


@dataclass(frozen=True)
class Table:
    """The first `text_columns` columns are aligned left; the rest hold numbers."""

    title: str
    header: Sequence[Cell]
    panels: Sequence[Panel]
    caption: str = ""
    notes: Sequence[str] = ()
    text_columns: int = 1


def row_of(*texts: str) -> list[Cell]:
    return [Cell(text) for text in texts]
