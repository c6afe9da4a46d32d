"""The four files that each study's table is written as."""

from pathlib import Path
from types import ModuleType

from fewsplice.files import write_text
from fewsplice.report import formats
from fewsplice.report.study import Study


def write_table_files(
    layout: ModuleType, tsv: Path, cells_tsv: Path, markdown: Path, latex: Path, study: Path
) -> None:
    """`layout` is `table1` or `table5_4`, and `study` the gathered study that it lays out."""
    results = Study.load(study)
    table = layout.table(results)
    write_text(tsv, layout.summary_tsv(results))
    write_text(cells_tsv, layout.cells_tsv(results))
    write_text(markdown, formats.markdown(table))
    write_text(latex, formats.latex(table))
