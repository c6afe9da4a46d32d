"""Open a command's output so that it appears whole or not at all, and never replaces an input."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from xopen import xopen

from fewsplice.errors import InputError
from fewsplice.files import atomic_path
from fewsplice.genome.reading import FilePath


def is_stdout(path: Path) -> bool:
    """True of /dev/stdout too, which may lead to a log file that must not be replaced."""
    return str(path) == "-" or (path.exists() and os.path.samestat(path.stat(), os.fstat(1)))


@contextmanager
def open_output(path: Path, inputs: Iterable[FilePath] = ()) -> Iterator[BinaryIO]:
    """`-` is standard output, and a suffix such as .gz compresses."""
    if path.exists() and any(Path(each).exists() and path.samefile(each) for each in inputs):
        raise InputError(f"{path}: is also an input; choose another output file")
    try:
        if is_stdout(path):
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif path.exists() and not path.is_file():
            # A rename would put a plain file in the place of a pipe or a device.
            with path.open("wb") as stream:
                yield stream
        else:
            with atomic_path(path) as temporary, xopen(temporary, "wb", threads=0) as file:
                yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror or error})") from None
