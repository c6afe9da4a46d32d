"""One model of a table, in plain text that knows of no output format."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Cell:
    """`mark` is set as a superscript, `details` in smaller type; `tone` is a class of the page."""

    text: str = ""
    bold: bool = False
    mark: str = ""
    details: Sequence[str] = ()
    tone: str = ""


ABSENT = Cell("–")
FAILED = Cell("failed", tone="gap")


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


def pivoted(
    entries: pd.DataFrame, rows: list[str], column: str, columns: list[Any]
) -> dict[Any, list[Cell]]:
    """Each row's names -> its `cell` in each of `columns`. Rows keep the entries' order."""
    grid = entries.pivot(index=rows, columns=column, values="cell")
    grid = grid.reindex(index=entries.set_index(rows).index.unique(), columns=columns)
    return {name: [ABSENT if pd.isna(c) else c for c in row] for name, row in grid.iterrows()}
