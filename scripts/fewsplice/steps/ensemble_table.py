"""Write Table 1 from the gathered ensembles study."""

from pathlib import Path

from fewsplice.files import write_text
from fewsplice.report import formats, table1
from fewsplice.report.study import Study


def main(tsv: Path, cells_tsv: Path, markdown: Path, latex: Path, study: Path) -> None:
    results = Study.load(study)
    table = table1.table(results)
    write_text(tsv, table1.summary_tsv(results))
    write_text(cells_tsv, table1.cells_tsv(results))
    write_text(markdown, formats.markdown(table))
    write_text(latex, formats.latex(table))
