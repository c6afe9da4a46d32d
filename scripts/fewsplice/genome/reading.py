"""Open a user's file, compressed or not, and say in one line why it cannot be read."""

import io
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, TextIO

from xopen import xopen

from fewsplice.errors import InputError

FilePath = str | os.PathLike[str]

MAX_LINE_LENGTH = 10_000_000
GZIP_MAGIC = b"\x1f\x8b"

_BGZF_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")
_READS = "which holds aligned reads; give it as the annotation, in a file and not through a pipe"
# How each binary format starts once it is unpacked, and what to say of it.
_BINARY_FORMATS = {
    rb"\x43\x27\x41\x1a|\x1a\x41\x27\x43": "a 2bit file; make FASTA of it with `twoBitToFa`",
    rb"PK\x03\x04": "a zip archive or a workbook; `unzip` it, or export the sheet as text",
    rb".{257}ustar[\0 ]": "a tar archive; give the file in it (`tar -xf`)",
    rb"BAM\x01": f"a BAM file, {_READS}",
    rb"CRAM[\x01-\x04]": f"a CRAM file, {_READS}",
    rb"\xeb\xf2\x89\x87": "a bigBed file; make BED of it with `bigBedToBed`",
    rb"\xff\xfe|\xfe\xff": "UTF-16 text; save it as UTF-8",
}


@contextmanager
def open_bytes(path: FilePath) -> Iterator[BinaryIO]:
    """Open `path`, unpacked. Any failure to read it becomes an InputError."""
    try:
        with Path(path).open("rb") as named:
            if named.seekable() and _lacks_bgzf_end(named.fileno()):
                raise EOFError
            # A stream without a name makes xopen go by the content and not by the suffix.
            with (
                open(named.fileno(), "rb", closefd=False) as nameless,
                xopen(nameless, "rb", threads=0) as unpacked,
            ):
                yield unpacked
    except EOFError:
        raise InputError(f"{path}: the compressed file is truncated; fetch it again") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror or error})") from None
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each decompressor has an error type of its own
        raise InputError(f"{path}: the compressed file is damaged ({error})") from None


def _lacks_bgzf_end(descriptor: int) -> bool:
    """A bgzip that was stopped leaves whole blocks, which gzip takes for a whole file."""
    start = os.pread(descriptor, 14, 0)
    if not (start.startswith(_BGZF_END[:4]) and start.endswith(b"BC")):
        return False
    last = max(os.fstat(descriptor).st_size - len(_BGZF_END), 0)
    return os.pread(descriptor, len(_BGZF_END), last) != _BGZF_END


@contextmanager
def open_text(path: FilePath) -> Iterator[TextIO]:
    """Open `path` as text, or name the binary format that it has."""
    with open_bytes(path) as unpacked:
        buffered = io.BufferedReader(unpacked)  # type: ignore[type-var]
        start = buffered.peek()
        for magic, description in _BINARY_FORMATS.items():
            if re.match(magic, start, re.DOTALL):
                raise InputError(f"{path}: is {description}")
        yield io.TextIOWrapper(buffered, encoding="utf-8-sig", errors="replace")


@contextmanager
def rereadable(path: Path) -> Iterator[Path]:
    """`path` or, as a pipe can be read only once, a temporary copy of it."""
    if path.is_file() or path.is_dir() or not path.exists():
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="fewsplice-") as folder:
        copy = Path(folder, path.name)
        with path.open("rb") as source, copy.open("wb") as target:
            shutil.copyfileobj(source, target)
        yield copy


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
                raise line_too_long(f"{path}, line {number}")
            if "\0" in line:
                raise not_text(path)
            in_fasta = skip_fasta and line[0] == ">"
            if not line.isspace():
                yield number, line.rstrip("\n")
            number += 1


def line_too_long(where: str) -> InputError:
    return InputError(f"{where}: over the limit of {MAX_LINE_LENGTH:,} characters")


def not_text(path: FilePath) -> InputError:
    return InputError(f"{path}: is a binary or UTF-16 file; save it as plain (UTF-8) text")


def is_web_page(start: str) -> bool:
    return start.lstrip().startswith("<")


def refuse_web_page(path: FilePath, first_line: str) -> None:
    if is_web_page(first_line):
        raise InputError(f"{path}: is an HTML or XML page, probably from a failed download")


def excerpt(text: str, length: int = 40) -> str:
    """Quote a user's text for a message of one line."""
    return repr(text[:length] + "..." * (len(text) > length))
