import gzip
import re
import shutil
import subprocess

import numpy as np
import pytest

from fewsplice.annotate.scan import scan
from fewsplice.genome.annotation import read_annotation


def program(name):
    return shutil.which(name) or pytest.skip(f"needs {name}")


def table(text):
    return [line.split("\t") for line in text.splitlines()]


@pytest.fixture(scope="module")
def written(organism, tmp_path_factory):
    """The path and the rows of the organism's scores in a format, each made once."""
    folder = tmp_path_factory.mktemp("formats")

    def make(format, threshold=None):
        path = folder / f"{threshold}.{format}.gz"
        if not path.exists():
            scan(organism.model, organism.genome, path, format=format, threshold=threshold)
        return path, table(gzip.decompress(path.read_bytes()).decode())

    return make


@pytest.fixture(scope="module")
def introns(organism):
    annotation = read_annotation(organism.annotation)
    return [
        (annotation.contigs[each["contig"]], each["start"], each["end"], ".+-"[each["strand"]])
        for each in annotation.introns
    ]


@pytest.mark.parametrize("format", ["spsc", "miniprot"])
def test_an_aligner_finds_high_scores_at_the_edges_of_introns(written, introns, format):
    high = {tuple(row[:4]) for row in written(format)[1] if int(row[4]) > 0}
    for sign, kinds in (("+", "DA"), ("-", "AD")):
        for edge, kind in enumerate(kinds, 1):
            sites = [(i[0], str(i[edge]), sign, kind) for i in introns if i[3] == sign]
            assert np.mean([site in high for site in sites]) > 0.8


def test_a_threshold_takes_nothing_from_an_aligner(written):
    assert written("spsc", 0.9)[1] == written("spsc")[1]


def test_a_bedgraph_has_the_likeliest_site_of_each_base_signed_by_strand(written):
    best = {}
    for contig, start, _, _, _, sign, p in written("bed", 0)[1]:
        best.setdefault((contig, start), []).append(float(sign + p))
    bars = written("bedgraph", 0)[1]
    assert [(contig, start) for contig, start, *_ in bars] == list(best)
    for contig, start, end, height in bars:
        assert int(end) == int(start) + 1
        assert float(height) in best[contig, start]
        assert abs(float(height)) == max(map(abs, best[contig, start]))


def test_hints_mark_the_outermost_bases_of_introns(written, introns):
    rows = written("hints")[1]
    assert all(len(row) == 9 and row[3] == row[4] and "src=P" in row[8] for row in rows)
    assert min(float(row[5]) for row in rows) >= 0.5
    hints = {(row[0], row[2], int(row[3]), row[6]) for row in rows}
    for sign, (left, right) in (("+", ("dss", "ass")), ("-", ("ass", "dss"))):
        own = [intron for intron in introns if intron[3] == sign]
        assert np.mean([(c, left, start + 1, sign) in hints for c, start, _, _ in own]) > 0.3
        assert np.mean([(c, right, end, sign) in hints for c, _, end, _ in own]) > 0.3


@pytest.mark.parametrize(
    ("format", "preset", "column"), [("bed", "bed", 1), ("bedgraph", "bed", 1), ("hints", "gff", 3)]
)
def test_tabix_and_bedtools_take_the_file(written, format, preset, column):
    path, rows = written(format)
    subprocess.run([program("tabix"), "-p", preset, path], check=True)
    contig = rows[0][0]
    found = subprocess.check_output([program("tabix"), path, f"{contig}:1-20000"], text=True)
    assert table(found) == [row for row in rows if row[0] == contig and int(row[column]) < 20_000]
    assert found
    merged = subprocess.check_output(
        [program("bedtools"), "merge", "-i", path, "-c", "1", "-o", "count"], text=True
    )
    assert sum(int(row[3]) for row in table(merged)) == len(rows)


def test_bedtools_reads_the_dinucleotides_back(organism, written, tmp_path):
    genome = shutil.copy(organism.genome, tmp_path)
    command = [program("bedtools"), "getfasta", "-fi", genome, "-bed", written("bed", 0)[0]]
    text = subprocess.check_output([*command, "-s", "-tab", "-nameOnly"], text=True)
    found = set(re.sub(r"\(.\)", "", text).splitlines())
    assert found == {"acceptor\tAG", "donor\tGT", "donor\tGC"}
