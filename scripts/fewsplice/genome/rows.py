"""The rows of an annotation in text: which format they have, and which lines are none."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from fewsplice.errors import InputError
from fewsplice.genome.reading import FilePath, excerpt, numbered_lines, refuse_web_page

GFF, BED, STAR, HISAT2 = "GFF3 or GTF", "BED", "STAR", "HISAT2"
MAX_COORDINATE = 2**40

# The line's number and its cells.
Row = tuple[int, list[str]]

# So many rows vote on the format, among so many lines; aligners print their alignments first.
_VOTERS = 50
_MOST_LINES_BEFORE_A_ROW = 100_000
_LIKE_A_NUMBER = re.compile(r"\s*[-+]?\d[\d.,eE+]*\s*")
# R writes round coordinates as 1e+05. A spreadsheet's 1.23E+07 is rounded, so it is refused.
_INTEGER = re.compile(r"\s*-?(?:\d{1,20}(?:\.0+)?|\d(?:\.\d{1,12})?e\+\d\d)\s*")
_JUNCTION_TRACK = re.compile(r'(?:name|graphType)=(?:"[^"]*|\S*)junction', re.IGNORECASE)


class Rows:
    """Iterates once over a file's rows. `format` is None if it has no line but comments."""

    def __init__(self, path: FilePath) -> None:
        self.path = path
        self.other_lines = 0
        # Whether the latest track line speaks of junctions, as each row goes by.
        self.junction_track = False
        self._lines = numbered_lines(path, skip_fasta=True)
        self._head: list[tuple[int, str]] = []
        self.format = self._detect_format()

    def __iter__(self) -> Iterator[Row]:
        contig = None
        for number, line in chain(self._head, self._lines):
            cells = _cells(line)
            if not cells:
                if line.startswith("track"):
                    self.junction_track = bool(_JUNCTION_TRACK.search(line))
            elif cells[0] == contig or self._is_row(line, cells):
                contig = cells[0]
                yield number, cells
            else:
                self.other_lines += 1

    def integer(self, text: str, number: int) -> int:
        if len(text) < 12 and text.isdecimal():
            return int(text)
        if not _INTEGER.fullmatch(text) or abs(value := int(float(text))) > MAX_COORDINATE:
            raise InputError(f"{self.path}, line {number}: {excerpt(text)} is not a coordinate")
        return value

    def cut_short(self, cells: list[str], needed: int, number: int) -> InputError:
        return InputError(
            f"{self.path}, line {number}: has {len(cells)} columns where {needed} are needed; "
            "is the file cut short?"
        )

    def _is_row(self, line: str, cells: list[str]) -> bool:
        """A damaged row is a row, and will be refused; a title or a tool's message is none."""
        if "\t" in line.strip():
            return any(map(_LIKE_A_NUMBER.fullmatch, cells))
        return _format_of(cells) == self.format

    def _detect_format(self) -> str | None:
        votes: Counter[str] = Counter()
        first: tuple[int, str] | None = None
        for number, line in islice(self._lines, _MOST_LINES_BEFORE_A_ROW):
            self._head.append((number, line))
            if line.startswith(">") and not first:
                raise InputError(
                    f"{self.path}: is FASTA, not an annotation; are the two files swapped?"
                )
            if not (cells := _cells(line)):
                continue
            if not first:
                refuse_web_page(self.path, line)
                first = number, " ".join(cells)
            if found := _format_of(cells):
                # Text with no tabs may look like a row by chance.
                votes[found] += 1 if "\t" not in line else _VOTERS
            if votes.total() >= _VOTERS**2:
                break
        if first and not votes:
            raise InputError(
                f"{self.path}: is not GFF3, GTF, BED or a junction list of STAR or HISAT2, with "
                f"tabs between the columns; line {first[0]} reads {excerpt(first[1], 60)}"
            )
        # HISAT2's rows with no strand look like BED.
        if votes[HISAT2]:
            votes[HISAT2] += votes.pop(BED, 0)
        return max(votes, key=votes.__getitem__, default=None)


def contig_of(cells: list[str]) -> str:
    """A name is one word, as in FASTA. GeneMark copies the whole header."""
    return cells[0].strip().partition(" ")[0]


def _cells(line: str) -> list[str]:
    """No cells for a comment, a FASTA header, or a line for a genome browser."""
    if line.startswith(("#", '"#', ">", "track ", "browser ")):
        return []
    cells = line.split("\t")
    if len(cells) < 6:
        if line.lstrip().startswith("#") or cells[0] in ("track", "browser"):
            return []
        cells = line.split()
        if len(cells) > 9 and not cells[2].isdecimal():
            cells = line.split(maxsplit=8)
    if '"' in line and (line[0] == '"' or '\t"' in line or line[-1] == '"'):
        return [_unquoted(cell) for cell in cells]
    return cells


def _unquoted(cell: str) -> str:
    """R and spreadsheets save text in quotes."""
    return cell[1:-1].replace('""', '"') if cell[:1] == cell[-1:] == '"' else cell


def _format_of(cells: list[str]) -> str | None:
    numeric = [bool(_LIKE_A_NUMBER.fullmatch(cell)) for cell in cells[:9]]
    if len(cells) >= 9 and all(numeric[1:]):
        return STAR
    if len(cells) >= 8 and all(numeric[3:5]) and not (numeric[2] or numeric[6]):
        return GFF
    if len(cells) >= 3 and all(numeric[1:3]):
        return HISAT2 if [cell.strip() for cell in cells[3:] if cell] in (["+"], ["-"]) else BED
    return None
