"""Open a command's output so that it appears whole or not at all, and never replaces an input."""

import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, cast

from xopen import xopen

from fewsplice.errors import InputError
from fewsplice.files import atomic_path
from fewsplice.genome.reading import FilePath

_BIGWIG = "bigWig; write bedGraph and convert it with `bedGraphToBigWig`"
_BIGBED = "bigBed; write BED and convert it with `bedToBigBed`"
_ARCHIVE = "an archive; use the suffix .gz to compress"
# Text under one of these suffixes would be refused by the next tool, long after.
_FORMATS_NOT_WRITTEN = {
    **dict.fromkeys([".bw", ".bigwig"], _BIGWIG),
    **dict.fromkeys([".bb", ".bigbed"], _BIGBED),
    **dict.fromkeys([".zip", ".tar", ".tgz", ".7z"], _ARCHIVE),
    **dict.fromkeys([".bam", ".cram", ".bcf", ".2bit"], "that format; choose another suffix"),
    **dict.fromkeys([".xls", ".xlsx", ".parquet"], "that format; use the suffix .tsv"),
}


def is_stdout(path: Path) -> bool:
    """True of /dev/stdout too, which may lead to a log file that must not be replaced."""
    return str(path) == "-" or (path.exists() and os.path.samestat(path.stat(), os.fstat(1)))


def check_output(path: FilePath, inputs: Iterable[FilePath] = ()) -> None:
    """Refuse a path that `open_output` would refuse, before any work is done. Writes nothing."""
    if str(path) == "-":
        return
    target = Path(path)
    with _naming_failures(path):
        if target.is_dir() or str(path).endswith("/"):
            raise InputError(f"{path}: is a folder; name a file in it")
        if target.is_file() and any(
            Path(each).exists() and target.samefile(each) for each in inputs
        ):
            raise InputError(f"{path}: is also an input; choose another output file")
        if description := _FORMATS_NOT_WRITTEN.get(target.suffix.lower()):
            raise InputError(f"{path}: fewsplice does not write {description}")
        if is_stdout(target):
            return
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"{path}: cannot be written (it is read-only)")
        if target.is_file() or not target.exists():
            folder = next(parent for parent in target.resolve().parents if parent.exists())
            if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
                raise InputError(f"{path}: cannot be written ({folder} is not a writable folder)")


@contextmanager
def open_output(path: FilePath, inputs: Iterable[FilePath] = ()) -> Iterator[BinaryIO]:
    """`-` is standard output, and a suffix such as .gz compresses."""
    check_output(path, inputs)
    path = Path(path)
    with _naming_failures(path):
        if is_stdout(path):
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        else:
            with atomic_path(path) as temporary, _open_packed(temporary, path.suffix) as file:
                yield file


def _open_packed(path: Path, suffix: str) -> BinaryIO:
    if suffix.lower() in (".gz", ".bgz"):
        return cast(BinaryIO, _BgzfWriter(path))
    return xopen(path, "wb", threads=0)


class _BgzfWriter(io.BufferedIOBase):
    """BGZF is gzip that tabix and genome browsers can index. pysam's writer is not a whole file."""

    def __init__(self, path: Path) -> None:
        from pysam import BGZFile  # slow to import, and only this format needs it

        if not path.exists():
            path.touch()  # pysam crashes on a file that it cannot open
        # Level 1 is the fastest. htslib cannot take an absolute path for a URL.
        self._file = BGZFile(str(path.absolute()), "wb1", None)  # type: ignore[arg-type]

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        return self._file.write(bytes(data))

    def close(self) -> None:
        super().close()
        self._file.close()


@contextmanager
def _naming_failures(path: FilePath) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror or error})") from None
