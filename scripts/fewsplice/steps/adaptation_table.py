"""Write Table 5.4 from the gathered adaptation study."""

from pathlib import Path

from fewsplice.files import write_text
from fewsplice.report import formats, table5_4
from fewsplice.report.study import Study


def main(tsv: Path, cells_tsv: Path, markdown: Path, latex: Path, study: Path) -> None:
    results = Study.load(study)
    table = table5_4.table(results)
    write_text(tsv, table5_4.summary_tsv(results))
    write_text(cells_tsv, table5_4.cells_tsv(results))
    write_text(markdown, formats.markdown(table))
    write_text(latex, formats.latex(table))
