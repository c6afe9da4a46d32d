"""Write Table 5.4 from the gathered adaptation study."""

from pathlib import Path

from fewsplice.report import table5_4
from fewsplice.report.table_files import write_table_files


def main(
    tsv: Path, cells_tsv: Path, markdown: Path, latex: Path, tabular: Path, study: Path
) -> None:
    write_table_files(table5_4, study, tsv, cells_tsv, markdown, latex, tabular)
