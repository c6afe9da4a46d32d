"""Counts on real genomes, and real annotation dialects against two independent parsers."""

import gzip
import subprocess
from collections import defaultdict
from itertools import pairwise

import pytest
from gffutils.feature import feature_from_line

from fewsplice.genome.annotation import MIN_INTRON_LENGTH, read_annotation
from fewsplice.genome.bed import write_sites
from fewsplice.genome.windows import read_windows

DIALECTS = ["refseq_gff3", "ensembl_gff3", "tair_gff3", "braker_gtf", "maker_gff3", "stringtie_gtf"]


def files_in(folder):
    [annotation] = folder.glob("*.g[ft]f*.gz")
    return next(folder.glob("*.fa*.gz"), annotation), annotation


def introns_of(path):
    annotation = read_annotation(path)
    return {
        (annotation.contigs[contig], "+" if strand > 0 else "-", start, end)
        for contig, strand, start, end, _ in annotation.introns.tolist()
    }


@pytest.mark.parametrize(
    ("folder", "site", "true_sites", "decoys"),
    [
        ("c_elegans", "acceptor", 14_628, 476_819),
        ("c_elegans", "donor", 14_584, 426_930),
        ("p_pacificus", "acceptor", 2_990, 53_268),
        ("d_melanogaster", "acceptor", 10_795, 897_944),
        ("a_thaliana", "acceptor", 31_498, 1_142_333),
        ("dialects/refseq_gff3", "acceptor", 37, 5_248),
        ("dialects/tair_gff3", "acceptor", 1_506, 49_183),
        ("dialects/braker_gtf", "acceptor", 1_166, 33_017),
        ("dialects/maker_gff3", "acceptor", 2, 654),
        ("dialects/stringtie_gtf", "acceptor", 2_133, 58_543),
    ],
)
def test_site_counts(real_data, tmp_path, folder, site, true_sites, decoys):
    counts = write_sites(*files_in(real_data / folder), tmp_path / "sites.bed", site)
    assert (counts["true_sites"], counts["decoys"]) == (true_sites, decoys)
    bed = (tmp_path / "sites.bed").read_text()
    assert (bed.count(f"{site}\t1\t"), bed.count("\n")) == (true_sites, true_sites + decoys)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_introns_agree_with_gffutils(real_data, dialect):
    _, path = files_in(real_data / "dialects" / dialect)
    exons = defaultdict(list)
    for line in gzip.decompress(path.read_bytes()).decode().splitlines():
        if "\texon\t" in line and (row := feature_from_line(line)).strand != ".":
            for parent in row.attributes.get("Parent") or row.attributes["transcript_id"]:
                exons[row.seqid, row.strand, parent].append((row.start - 1, row.end))
    assert introns_of(path) == {
        (contig, strand, left[1], right[0])
        for (contig, strand, _), pieces in exons.items()
        for left, right in pairwise(sorted(pieces))
        if right[0] - left[1] >= MIN_INTRON_LENGTH
    }


@pytest.mark.parametrize("conversion", ["--bed", "-T"])
@pytest.mark.parametrize("dialect", DIALECTS)
def test_introns_survive_conversion_by_gffread(real_data, tmp_path, gffread, dialect, conversion):
    _, path = files_in(real_data / "dialects" / dialect)
    plain, converted = tmp_path / "plain", tmp_path / "converted"
    plain.write_bytes(gzip.decompress(path.read_bytes()))
    subprocess.run([gffread, conversion, plain, "-o", converted], check=True)
    assert introns_of(converted) == introns_of(path)


def test_published_windows(real_data):
    windows, true = read_windows(real_data / "windows" / "C_elegans_acc_100000.fasta.bz2")
    assert (windows.shape, true.sum()) == ((100_000, 141), 3_301)
