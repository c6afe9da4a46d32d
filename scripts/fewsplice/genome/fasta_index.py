"""Random access to a FASTA file through the index that `samtools faidx` left beside it.

htslib believes any index, and gives wrong bases from a stale one. So each contig's entry is first
checked against the file. No index is ever written.
"""

import gzip
import logging
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np

from fewsplice.dna import Codes
from fewsplice.errors import InputError
from fewsplice.genome.fasta import encode_dna
from fewsplice.genome.reading import GZIP_MAGIC, FilePath

log = logging.getLogger(__name__)

_LONGEST_HEADER = 1 << 16
_BASES_PER_FETCH = 1 << 22


class UnusableIndex(Exception):
    """There is no index, or it is not this file's."""


class IndexedFasta(ExitStack):
    """Raises UnusableIndex, on entry or later, in place of giving a wrong base."""

    def __init__(self, path: FilePath) -> None:
        super().__init__()
        self._path = Path(path).absolute()  # which htslib cannot take for a URL
        self._fai, self._gzi = Path(f"{self._path}.fai"), Path(f"{self._path}.gzi")

    def __enter__(self) -> Self:
        if not (self._path.is_file() and self._fai.is_file()):
            raise UnusableIndex
        import pysam  # slow to import, and only an indexed genome needs it

        try:
            with self._path.open("rb") as file:
                self._is_packed = file.read(2) == GZIP_MAGIC
            indexes = [self._fai, self._gzi] if self._is_packed else [self._fai]
            if min(index.stat().st_mtime for index in indexes) < self._path.stat().st_mtime:
                raise ValueError("it is older than the genome")
            self.callback(pysam.set_verbosity, pysam.set_verbosity(0))
            self._fasta = self.enter_context(pysam.FastaFile(*map(str, [self._path, *indexes])))
        except (OSError, ValueError) as error:
            self.close()
            raise self._unusable(error) from None
        return self

    def contigs(
        self, names: Collection[str]
    ) -> Iterator[tuple[str, int, Callable[[int, int], Codes]]]:
        """Those of `names` that the index has, in the file's order: name, length and a fetcher."""
        try:
            with self._fai.open(encoding="utf-8") as lines:
                rows = [line.split("\t") for line in lines if line.partition("\t")[0] in names]
            rows.sort(key=lambda row: int(row[2]))
            for name, *numbers in rows:
                self._check_entry(name, *map(int, numbers[:4]))
        except (OSError, EOFError, ValueError, zlib.error) as error:
            raise self._unusable(error) from None
        for name, length, *_ in rows:
            yield name, int(length), partial(self._fetch, name)

    def _check_entry(self, name: str, length: int, offset: int, bases: int, width: int) -> None:
        """The contig's header must end where the index says, and so must its last line."""
        start = max(offset - _LONGEST_HEADER, 0)
        before = self._read(start, offset - start)
        header = before[:-1].rpartition(b"\n")[2]
        full_lines, rest = divmod(max(length - 1, 0), max(bases, 1))
        tail = self._read(offset + full_lines * width + rest, 256)
        last_base, line_end, following = tail[:1], tail[1:2], tail[1:].lstrip()[:1]
        if not (
            before.endswith(b"\n")
            and header.startswith(b">")
            and header[1:].split()[:1] == [name.encode()]
            and last_base.isalpha()
            and line_end in b"\r\n"
            and following in b">"
        ):
            raise ValueError(f"{name} is not where it says")

    def _read(self, offset: int, size: int) -> bytes:
        """Bytes of the unpacked file."""
        with self._path.open("rb") as file:
            if not self._is_packed:
                file.seek(offset)
                return file.read(size)
            # After a count come pairs: where a block starts in the file, and once unpacked.
            blocks = np.append([0, 0], np.fromfile(self._gzi, "<i8", offset=8)).reshape(-1, 2)
            packed, unpacked = blocks[np.searchsorted(blocks[:, 1], offset, "right") - 1].tolist()
            file.seek(packed)
            with gzip.open(file) as text:
                text.seek(offset - unpacked)
                return text.read(size)

    def _fetch(self, name: str, start: int, end: int) -> Codes:
        codes = bytearray()
        try:
            for at in range(start, end, _BASES_PER_FETCH):
                letters = self._fasta.fetch(name, at, min(at + _BASES_PER_FETCH, end))
                codes += encode_dna(letters, name)
            if len(codes) != end - start:
                raise ValueError(f"the lines of {name} are not as long as it says")
        except (OSError, ValueError, KeyError, InputError) as error:
            raise self._unusable(error) from None
        return np.frombuffer(codes, np.uint8)

    def _unusable(self, cause: Exception) -> UnusableIndex:
        log.info(
            "%s: not used (%s), so the whole genome is read; `samtools faidx` renews it",
            self._fai,
            cause,
        )
        return UnusableIndex()
