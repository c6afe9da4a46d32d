"""Match an annotation's contigs with a genome's, where tools have changed the names."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from fewsplice.errors import InputError
from fewsplice.genome.fasta import stream_contigs
from fewsplice.genome.reading import FilePath, excerpt

log = logging.getLogger(__name__)

_SEPARATOR = re.compile(r"[\s|]")


class GenomeNames:
    """What is known of a genome's names beyond the block at hand."""

    def __init__(self, path: FilePath) -> None:
        self.path = path

    def is_unique(self, alias: str) -> bool:
        return self._uses[alias] <= 1

    @cached_property
    def _uses(self) -> Counter[str]:
        """Costs a pass over the genome, so it is read only when a name differs."""
        if not Path(self.path).is_file():  # a pipe cannot be read ahead
            return Counter()
        contigs = stream_contigs(self.path)
        return Counter(alias for name, header, _ in contigs for alias in _aliases(name, header))


class ContigMatcher:
    """An exact name wins. Failing that, an alias must fit one contig in each file."""

    def __init__(self, genome: GenomeNames, path: FilePath, contigs: Sequence[str]) -> None:
        self.matched: set[int] = set()
        self.matched_by_alias = 0
        self._genome, self._path, self._contigs = genome, path, contigs
        self._exact = {unquote(name): i for i, name in enumerate(contigs)}
        self._exact |= {name: i for i, name in enumerate(contigs)}
        aliases = [_plain(unquote(name)) for name in contigs]
        uses = Counter(aliases)
        self._by_alias = {alias: i for i, alias in enumerate(aliases) if uses[alias] == 1}

    def match(self, name: str, header: str) -> int | None:
        """The annotation's contig for one of the genome's."""
        contig = self._exact.get(name)
        if contig is None:
            contig = self._match_alias(name, header)
        if contig in self.matched:
            raise InputError(
                f"{self._genome.path}: has two contigs like {excerpt(name)}, as with and without "
                "'chr', which can be told apart only in a file, not in a pipe"
            )
        if contig is not None:
            self.matched.add(contig)
        return contig

    def _match_alias(self, name: str, header: str) -> int | None:
        for alias in _aliases(name, header):
            if alias in self._by_alias and self._genome.is_unique(alias):
                contig = self._by_alias[alias]
                if not self.matched_by_alias:
                    log.warning(
                        "matching contig names without regard to 'chr' or to '_' for a space or "
                        "'|': %s in %s is %s in %s",
                        excerpt(name),
                        self._genome.path,
                        excerpt(self._contigs[contig]),
                        self._path,
                    )
                self.matched_by_alias += 1
                return contig
        return None


def _aliases(name: str, header: str) -> list[str]:
    """BRAKER makes one word of the whole header."""
    return [_plain(name)] if header == name else [_plain(name), _plain(header)]


def _plain(name: str) -> str:
    return _SEPARATOR.sub("_", name[3:] if name[:3].lower() == "chr" else name)
