"""The junctions that aligned reads support, from a BAM, CRAM or SAM file."""

import os
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fewsplice.errors import InputError
from fewsplice.genome.intervals import Intervals, make_intervals
from fewsplice.genome.reading import FilePath, open_bytes

# By default a junction needs LEAST_READS firm reads, and LEAST_SHARE of the firm reads that are
# spliced over either of its ends: in a deep library, alignment errors recur too. A firm read is
# mapped to one place, and has LEAST_ANCHOR bases on both sides.
LEAST_READS = 2
LEAST_SHARE = 0.1
LEAST_ANCHOR = 8
LEAST_QUALITY = 10

_MAGIC = re.compile(rb"BAM\x01|CRAM[\x01-\x04]|@(HD|SQ)\t")
_CRAM_3_END = bytes.fromhex("0606010001000100ee63014b")
_OPERATION = re.compile(r"(\d+)([MDN=X])")
_OPTIONS = [
    # Flag, contig, position, quality and CIGAR. With no bases asked for, htslib never looks for
    # a CRAM file's reference, on the disk or on the network.
    b"required_fields=0x3e",
    # Most reads are too simple to be spliced, and never reach Python.
    b"filter=ncigar > 2",
]
_UNMAPPED_SECONDARY_FAILED_OR_DUPLICATE = 0x704


def is_alignment_file(path: FilePath) -> bool:
    if not Path(path).is_file():  # a look into a pipe would use up its start
        return False
    with open_bytes(path) as file:
        return bool(_MAGIC.match(file.read(5)))


def read_junctions(path: FilePath, min_reads: int | None) -> tuple[list[str], Intervals, int]:
    """The contigs, the junctions kept (with no strand), and the number left out.

    `min_reads` takes every junction with so many reads, firm or not.
    """
    firm = min_reads is None
    references, reads = _count_reads(path, firm)
    table = np.array([(*junction, count) for junction, count in reads.items()], dtype=np.int64)
    reference, start, end, count = table.reshape(-1, 4).T
    kept = count >= (min_reads or LEAST_READS)
    if firm:
        kept &= count >= LEAST_SHARE * _reads_over_ends(reference << 40, start, end, count)
    used, contig = np.unique(reference[kept], return_inverse=True)
    junctions = make_intervals(contig, 0, start[kept], end[kept], 0)
    return [references[i] for i in used], junctions, int(np.sum(~kept))


def _count_reads(path: FilePath, firm: bool) -> tuple[list[str], dict[tuple[int, int, int], int]]:
    import pysam  # slow to import, and only these formats need it

    least_quality, least_anchor = (LEAST_QUALITY, LEAST_ANCHOR) if firm else (0, 0)
    reads: dict[tuple[int, int, int], int] = defaultdict(int)
    gaps_of: dict[str, list[tuple[int, int, bool]]] = {}
    verbosity = pysam.set_verbosity(0)
    try:
        with (
            Path(path).open("rb") as stream,
            pysam.AlignmentFile(stream, check_sq=False, format_options=_OPTIONS) as file,  # type: ignore[arg-type]
        ):
            if file.is_cram and _lacks_cram_end(stream.fileno()):
                raise OSError("it is truncated")
            for read in file:
                cigar = read.cigarstring or ""
                if "N" not in cigar or read.flag & _UNMAPPED_SECONDARY_FAILED_OR_DUPLICATE:
                    continue
                if (gaps := gaps_of.get(cigar)) is None:
                    if len(gaps_of) > 100_000:  # long reads share no CIGAR
                        gaps_of.clear()
                    gaps = gaps_of[cigar] = _gaps(cigar, least_anchor)
                contig, position = read.reference_id, read.reference_start
                is_placed = read.mapping_quality >= least_quality
                for start, end, is_anchored in gaps:
                    reads[contig, position + start, position + end] += is_placed and is_anchored
            return list(file.references), reads
    except (OSError, ValueError) as error:
        raise InputError(
            f"{path}: is a damaged or truncated file of alignments ({error})"
        ) from None
    finally:
        pysam.set_verbosity(verbosity)


def _lacks_cram_end(descriptor: int) -> bool:
    """htslib only warns of it."""
    size = len(_CRAM_3_END)
    end = os.pread(descriptor, size, os.fstat(descriptor).st_size - size)
    return os.pread(descriptor, 5, 0) == b"CRAM\x03" and end != _CRAM_3_END


def _gaps(cigar: str, least_anchor: int) -> list[tuple[int, int, bool]]:
    """Each intron from the read's start, and whether enough bases align on both sides of it."""
    found, position, aligned = [], 0, 0
    for length, operation in _OPERATION.findall(cigar):
        size = int(length)
        if operation == "N":
            found.append((position, position + size, aligned))
        elif operation != "D":
            aligned += size
        position += size
    return [(start, end, min(left, aligned - left) >= least_anchor) for start, end, left in found]


def _reads_over_ends(
    origin: NDArray[np.int64],
    start: NDArray[np.int64],
    end: NDArray[np.int64],
    count: NDArray[np.int64],
) -> NDArray[np.int64]:
    """The reads spliced over each junction's first base or its last, whichever has more."""
    edges = np.concatenate([origin + start, origin + end])
    order = np.argsort(edges)
    depth = np.cumsum(np.concatenate([count, -count])[order])
    first, last = (
        depth[np.searchsorted(edges[order], origin + base, side="right") - 1]
        for base in (start, end - 1)
    )
    return np.asarray(np.maximum(first, last))
