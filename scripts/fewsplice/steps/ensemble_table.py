"""Write Table 1 from the gathered ensembles study."""

from pathlib import Path

from fewsplice.report import table1
from fewsplice.report.table_files import write_table_files


def main(
    tsv: Path, cells_tsv: Path, markdown: Path, latex: Path, tabular: Path, study: Path
) -> None:
    write_table_files(table1, study, tsv, cells_tsv, markdown, latex, tabular)
