"""Write the report's page, its figures and its Markdown summary from the gathered studies."""

import os
from pathlib import Path

from fewsplice.files import atomic_path, read_json, write_text
from fewsplice.report.contents import report
from fewsplice.report.document import as_html, as_markdown
from fewsplice.report.study import Record


def main(
    page: Path,
    figures_directory: Path,
    summary_markdown: Path,
    provenance: Path,
    studies: list[Path],
    usage: dict[str, Record],
) -> None:
    document = report([read_json(path) for path in studies], read_json(provenance), usage)
    for picture in document.pictures():
        for suffix, content in picture.files.items():
            with atomic_path(figures_directory / f"{picture.name}.{suffix}") as temporary:
                temporary.write_bytes(content)
    figures_link = Path(os.path.relpath(figures_directory, summary_markdown.parent)).as_posix()
    write_text(summary_markdown, as_markdown(document, figures_link))
    write_text(page, as_html(document))
