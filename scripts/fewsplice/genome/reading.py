"""Open a user's text file, compressed or not, and say in one line why it cannot be read."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TextIO

from xopen import xopen

from fewsplice.errors import InputError

FilePath = str | os.PathLike[str]

MAX_LINE_LENGTH = 10_000_000


@contextmanager
def open_text(path: FilePath) -> Iterator[TextIO]:
    """Open `path` as text. Any failure to read it becomes an InputError."""
    try:
        # A stream without a name makes xopen go by the content and not by the suffix.
        with (
            Path(path).open("rb") as named,
            open(named.fileno(), "rb", closefd=False) as nameless,
            xopen(nameless, "rt", encoding="utf-8-sig", errors="replace", threads=0) as text,
        ):
            yield text
    except EOFError:
        raise InputError(f"{path}: the compressed file is truncated; fetch it again") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror or error})") from None
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each decompressor has an error type of its own
        raise InputError(f"{path}: the compressed file is damaged ({error})") from None


def numbered_lines(path: FilePath, skip_fasta: bool = False) -> Iterator[tuple[int, str]]:
    """Yield each line that is not blank, without its line end, and its number from 1.

    `skip_fasta` yields only the first header of a FASTA section, whose lines have no limit. The
    section ends at the next GFF3 row, as where files were joined end to end.
    """
    number, in_fasta = 1, False
    with open_text(path) as text:
        for line in iter(partial(text.readline, MAX_LINE_LENGTH + 1), ""):
            if in_fasta and ("\t" not in line or line.count("\t") < 7 or line[0] == ">"):
                number += line[-1] == "\n"
                continue
            if len(line) > MAX_LINE_LENGTH:
                raise line_too_long(path, number)
            if "\0" in line:
                raise not_text(path)
            in_fasta = skip_fasta and line[0] == ">"
            if not line.isspace():
                yield number, line.rstrip("\n")
            number += 1


def line_too_long(path: FilePath, number: int) -> InputError:
    return InputError(f"{path}, line {number}: over the limit of {MAX_LINE_LENGTH:,} characters")


def not_text(path: FilePath) -> InputError:
    return InputError(f"{path}: is a binary or UTF-16 file; save it as plain (UTF-8) text")


def refuse_web_page(path: FilePath, first_line: str) -> None:
    if first_line.lstrip().startswith("<"):
        raise InputError(f"{path}: is an HTML or XML page, probably from a failed download")


def excerpt(text: str, length: int = 40) -> str:
    """Quote a user's text for a message of one line."""
    return repr(text[:length] + "..." * (len(text) > length))
