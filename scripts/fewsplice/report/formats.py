"""Tables as TSV, Markdown and LaTeX. Text is escaped here only, so any name stays text."""

import re
import unicodedata
from collections.abc import Sequence

import pandas as pd

from fewsplice.report.table import Cell, Panel, Table

_WIDEST_PADDING = 24
# An underscore inside a word is plain text in Markdown, and reads better unescaped.
_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])")
# pdflatex knows accented Latin letters, but stops at these, which strains' names are full of.
_LATEX_MATH = (
    {letter: unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεζηθικμνξπρστυφχψω"}
    | {letter: unicodedata.name(letter).split()[-1].title() for letter in "ΓΔΘΞΠΣΥΦΨΩ"}
    | {"λ": "lambda", "Λ": "Lambda", "∆": "Delta", "≤": "leq", "≥": "geq", "≈": "approx"}
    | {"±": "pm", "†": "dagger", "◇": "diamond"}
)
_LATEX_SPECIAL = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {sign: f"$\\{command}$" for sign, command in _LATEX_MATH.items()}
    | {sign: "{" + sign + "}" for sign in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "−": "$-$",
        "′": "$'$",
        "–": r"\textendash{}",
    }
)


def tsv(frame: pd.DataFrame, decimals: int) -> str:
    return frame.apply(as_text).to_csv(
        sep="\t", index=False, lineterminator="\n", float_format=f"%.{decimals}f"
    )


def as_text(column: pd.Series) -> pd.Series:
    """A field that a spreadsheet would run as a formula gets a leading apostrophe."""
    return column.replace(r"^(?= *[-=+@\t\r])", "'", regex=True)


def markdown_text(text: str) -> str:
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", " ".join(text.split()))


def _markdown_cell(cell: Cell) -> str:
    text = f"**{markdown_text(cell.text)}**" if cell.bold else markdown_text(cell.text)
    first_line = f"{text} {markdown_text(cell.mark)}".rstrip()
    return "<br>".join([first_line, *map(markdown_text, cell.details)])


def _markdown_panel(table: Table, panel: Panel) -> str:
    rows = [[_markdown_cell(cell) for cell in row] for row in (table.header, *panel.rows)]
    columns = []
    for index, (head, *body) in enumerate(zip(*rows, strict=True)):
        width = min(max(3, *map(len, (head, *body))), _WIDEST_PADDING)
        is_text = index < table.text_columns
        rule = "-" * width if is_text else "-" * (width - 1) + ":"
        pad = str.ljust if is_text else str.rjust
        columns.append([pad(text, width) for text in (head, rule, *body)])
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*columns, strict=True))


def markdown(table: Table, heading_level: int = 1) -> str:
    blocks = [f"{'#' * heading_level} {markdown_text(table.title)}", markdown_text(table.caption)]
    for panel in table.panels:
        if panel.title:
            blocks.append(f"**{markdown_text(panel.title)}**")
        blocks.append(_markdown_panel(table, panel))
    blocks.append("\n".join(f"- {markdown_text(note)}" for note in table.notes))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _latex_text(text: str) -> str:
    return re.sub("-(?=-)", "-{}", " ".join(text.split()).translate(_LATEX_SPECIAL))


def _latex_cell(cell: Cell) -> str:
    text = rf"\textbf{{{_latex_text(cell.text)}}}" if cell.bold else _latex_text(cell.text)
    mark = rf"\textsuperscript{{{_latex_text(cell.mark)}}}" if cell.mark else ""
    return " ".join([text + mark, *map(_latex_text, cell.details)])


def _latex_row(cells: Sequence[Cell]) -> str:
    return " & ".join(map(_latex_cell, cells)) + r" \\"


def _tabular(table: Table, panels: Sequence[Panel]) -> str:
    columns = len(table.header)
    alignment = ("l" * table.text_columns).ljust(columns, "r")
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", _latex_row(table.header)]
    for panel in panels:
        lines.append(r"\midrule")
        if len(panels) > 1:
            lines.append(
                rf"\multicolumn{{{columns}}}{{l}}{{\emph{{{_latex_text(panel.title)}}}}} \\"
            )
        lines += map(_latex_row, panel.rows)
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])


def tabular(table: Table) -> str:
    """All panels in one bare `tabular`, for a float and a caption of the user's own."""
    comment = f"% {' '.join(table.title.split())}. " + r"Needs \usepackage{booktabs}."
    return f"{comment}\n{_tabular(table, table.panels)}%\n"


def latex(table: Table, label: str) -> str:
    """One float a panel, each with the whole caption, since floats drift apart."""
    lines = [r"% For \input; needs \usepackage{booktabs,graphicx}."]
    for number, panel in enumerate(table.panels, 1):
        caption = " ".join(f"{part}." for part in (table.title, panel.title) if part)
        lines += [
            r"\begin{table}[htbp]",
            rf"\caption{{{_latex_text(f'{caption} {table.caption}')}}}",
            rf"\label{{{label if number == 1 else f'{label}-{number}'}}}",
            r"\smallskip\centering",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            _tabular(table, [panel]) + "}",
            r"\par\smallskip",
            rf"\parbox{{\linewidth}}{{\footnotesize {_latex_text(' '.join(table.notes))}}}",
            r"\end{table}",
        ]
    return "\n".join(lines) + "\n"
