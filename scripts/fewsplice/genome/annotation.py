"""Annotations reduced to what splice sites need: their introns and their transcripts' spans."""

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from fewsplice.errors import InputError
from fewsplice.genome.alignments import is_alignment_file, read_junctions
from fewsplice.genome.gff import GffReader
from fewsplice.genome.intervals import Intervals, distinct
from fewsplice.genome.junction_files import bed_features, hisat2_features, star_features
from fewsplice.genome.reading import FilePath, excerpt
from fewsplice.genome.rows import BED, GFF, HISAT2, STAR, Rows
from fewsplice.genome.transcripts import Models, assemble

log = logging.getLogger(__name__)

FilePaths = FilePath | Sequence[FilePath]

MIN_INTRON_LENGTH = 10

_READERS = {BED: bed_features, STAR: star_features, HISAT2: hisat2_features, None: bed_features}
# The faults in a file that its maker can mend.
_ADVICE = {
    "rows_with_a_bad_range": "the start is below 1 or past the end, or BED blocks do not fit",
    "ambiguous_transcripts": "an exon names a gene, but not which of its transcripts",
    "transcripts_with_overlapping_exons": "exons of one transcript overlap; name each isoform",
}


@dataclass(frozen=True)
class AnnotationFile:
    """One file's distinct introns, and the spans in which any other AG or GT is a decoy.

    Only junctions may lack a strand.
    """

    path: FilePath
    models: Models
    introns: Intervals
    spans: Intervals
    counts: dict[str, int]
    has_sources: bool = False
    circular_contigs: set[str] = field(default_factory=set)
    # What may explain a file with no introns.
    remark: str = ""

    @property
    def contigs(self) -> list[str]:
        return self.models.contigs

    @property
    def junctions_only(self) -> bool:
        return not len(self.models.spans)

    def transcripts_by_intron(self) -> dict[tuple[int, int, int, int], list[str]]:
        """The transcripts' names for each (contig, strand, start, end)."""
        names = defaultdict(list)
        for gap, owner in zip(self.models.gaps.tolist(), self.models.owners.tolist(), strict=True):
            names[gap[:4]].append(self.models.names[owner])
        return names


@dataclass(frozen=True)
class Annotation:
    """Everything that a user gave as labels."""

    files: list[AnnotationFile]

    @property
    def paths(self) -> list[FilePath]:
        return [file.path for file in self.files]

    @property
    def name(self) -> str:
        """For messages."""
        more = f" and {len(self.files) - 3} more" if len(self.files) > 3 else ""
        return ", ".join(map(str, self.paths[:3])) + more

    @property
    def junctions_only(self) -> bool:
        return all(file.junctions_only for file in self.files)

    @cached_property
    def contigs(self) -> list[str]:
        return list(dict.fromkeys(name for file in self.files for name in file.contigs))

    @cached_property
    def introns(self) -> Intervals:
        """The distinct introns of all files; `contig` indexes `contigs`."""
        index = {name: i for i, name in enumerate(self.contigs)}
        parts = [file.introns.copy() for file in self.files]
        for file, part in zip(self.files, parts, strict=True):
            part["contig"] = np.array([index[name] for name in file.contigs], int)[part["contig"]]
        return distinct(np.concatenate(parts))

    @property
    def counts(self) -> dict[str, int]:
        counts: Counter[str] = Counter()
        for file in self.files:
            counts.update(file.counts)
        return {**counts, "introns": len(self.introns)}


def read_annotation(
    paths: FilePaths, sources: Collection[str] | None = None, min_reads: int | None = None
) -> Annotation:
    """Read one file or several: gene models, junctions or aligned reads, told by their content.

    `sources` keeps only those sources of a GFF3 or GTF file. `min_reads` keeps the junctions with
    so many reads in a file of alignments, in place of the default filter.
    """
    files = [_read_file(path, sources, min_reads) for path in as_paths(paths)]
    if not files:
        raise InputError("no annotation was given")
    annotation = Annotation(files)
    if sources and not any(file.has_sources for file in files):
        raise InputError(f"{annotation.name}: has no source column; leave out `sources`")
    empty = [file for file in files if not len(file.introns)]
    for file in empty:
        found = f"({'; '.join([describe_counts(file.counts), *_faults(file)])}{file.remark})"
        if len(empty) == len(files):
            raise InputError(f"{file.path}: found 0 introns, and at least 1 is needed {found}")
        log.warning("%s: found 0 introns %s", file.path, found)
    for file in files:
        for fault in _faults(file):
            log.warning("%s, %s", file.path, fault)
    return annotation


def _faults(file: AnnotationFile) -> list[str]:
    return [
        f"line {lines.min()}: {advice} ({fault.replace('_', ' ')} skipped: {len(lines):,})"
        for fault, advice in _ADVICE.items()
        if len(lines := file.models.skipped[fault])
    ]


def as_paths(paths: FilePaths) -> list[FilePath]:
    """One path or several as a list, each once."""
    return [paths] if isinstance(paths, str | os.PathLike) else list(dict.fromkeys(paths))


def describe_counts(counts: dict[str, int]) -> str:
    """Counts as text; those of skipped, merged or dropped things only if there are any."""
    return "; ".join(
        f"{name.replace('gt_ag', 'GT..AG').replace('_', ' ')}: {count:,}"
        for name, count in counts.items()
        if count or not name.endswith(("skipped", "merged", "dropped"))
    )


def _read_file(
    path: FilePath, sources: Collection[str] | None, min_reads: int | None
) -> AnnotationFile:
    if is_alignment_file(path):
        contigs, junctions, left_out = read_junctions(path, min_reads)
        models = replace(assemble([]), contigs=contigs, junctions=junctions)
        file = _reduce(path, models, junctions_with_few_reads_skipped=left_out)
        return replace(file, remark="; --min-reads 1 takes every junction" if left_out else "")
    rows = Rows(path)
    if rows.format == GFF:
        return _read_gff(rows, sources)
    models = assemble(_READERS[rows.format](rows))
    return _reduce(path, models, lines_that_are_not_rows_skipped=rows.other_lines)


def _read_gff(rows: Rows, sources: Collection[str] | None) -> AnnotationFile:
    reader = GffReader(rows, sources)
    models = assemble(reader, reader.trans_spliced)
    # Beside gene models, `intron` rows repeat them or are evidence of unknown worth.
    if not len(models.gaps) and len((hints := assemble(reader.hints())).junctions):
        models = hints
    else:
        reader.report_sources()
    file = _reduce(rows.path, models, lines_that_are_not_rows_skipped=rows.other_lines)
    ignored = ", ".join(excerpt(name) for name, _ in reader.ignored_types.most_common(6))
    remark = f"; only exon, CDS and intron rows are read, and not {ignored}" if ignored else ""
    return replace(file, has_sources=True, circular_contigs=reader.circular_contigs, remark=remark)


def _reduce(path: FilePath, models: Models, **skipped: int) -> AnnotationFile:
    gaps = distinct(np.concatenate([models.gaps, models.junctions]))
    introns = gaps[gaps["end"] - gaps["start"] >= MIN_INTRON_LENGTH]
    counts = {
        "transcripts": len(models.spans),
        **({"junctions": len(models.junctions)} if len(models.junctions) else {}),
        "introns": len(introns),
        **{f"{fault}_skipped": len(lines) for fault, lines in models.skipped.items()},
        "short_gaps_skipped": len(gaps) - len(introns),
        **skipped,
    }
    spans = np.concatenate([models.spans, distinct(models.junctions)])
    # A hundred samples' junctions are held at once, so none is held a third time.
    return AnnotationFile(path, replace(models, junctions=introns[:0]), introns, spans, counts)
