"""One model of the report, written out as a web page and as Markdown."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from fewsplice.report.figures.canvas import Picture
from fewsplice.report.formats import markdown, markdown_text
from fewsplice.report.table import Table


@dataclass(frozen=True)
class Folded:
    """Detail that the page shows on request, and the Markdown leaves out."""

    title: str
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Listing:
    """Text whose line breaks matter."""

    text: str


Block = str | Table | Picture | Folded | Listing


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str
    blocks: Sequence[Block]
    page_only: bool = False


@dataclass(frozen=True)
class Document:
    title: str
    warnings: Sequence[str]
    sections: Sequence[Section]

    def pictures(self) -> list[Picture]:
        blocks = (block for section in self.sections for block in section.blocks)
        return [block for block in blocks if isinstance(block, Picture)]


def as_html(document: Document) -> str:
    environment = Environment(
        loader=PackageLoader("fewsplice.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    environment.filters["kind"] = lambda block: type(block).__name__
    return environment.get_template("page.html").render(document=document)


def as_markdown(document: Document, figures_folder: str) -> str:
    parts = [f"# {markdown_text(document.title)}"]
    parts += [f"> {markdown_text(warning)}" for warning in document.warnings]
    for section in (section for section in document.sections if not section.page_only):
        parts.append(f"## {markdown_text(section.title)}")
        for block in section.blocks:
            if isinstance(block, str):
                parts.append(markdown_text(block))
            elif isinstance(block, Table):
                parts.append(markdown(block, heading_level=3).rstrip())
            elif isinstance(block, Picture):
                link = quote(f"{figures_folder}/{block.name}.png")
                title = markdown_text(block.title)
                parts += [f"![{title}]({link})", f"**{title}.** {markdown_text(block.caption)}"]
    return "\n\n".join(parts) + "\n"
