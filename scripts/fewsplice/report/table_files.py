"""The files that each study's table is written as."""

from pathlib import Path
from types import ModuleType

from fewsplice.files import read_json, write_text
from fewsplice.report import formats
from fewsplice.report.caveats import data_kind
from fewsplice.report.study import Study


def write_table_files(
    layout: ModuleType,
    gathered: Path,
    tsv: Path,
    cells_tsv: Path,
    markdown: Path,
    latex: Path,
    tabular: Path,
) -> None:
    """`layout` is `table1` or `table5_4`, and `gathered` the study that it lays out."""
    study = Study(read_json(gathered))
    data, table = data_kind(study.datasets), layout.table(study)
    summary = layout.summary(study).assign(data=data)
    cells = layout.by_fold(study).assign(data=data)
    write_text(tsv, formats.tsv(summary[layout.COLUMNS], layout.DECIMALS))
    write_text(cells_tsv, formats.tsv(cells[layout.CELL_COLUMNS], 6))
    write_text(markdown, formats.markdown(table))
    write_text(latex, formats.latex(table, f"tab:{study.design.stem}"))
    write_text(tabular, formats.tabular(table))
