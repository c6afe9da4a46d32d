import gzip
import re
import shutil
import subprocess

import numpy as np
import pytest

from fewsplice.annotate import candidates
from fewsplice.annotate.scan import scan
from fewsplice.dna import decode
from fewsplice.genome.annotation import read_annotation
from fewsplice.genome.fasta import read_contigs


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


def test_minimap2_gets_gentle_scores_and_an_echo_of_each_good_one(organism, written):
    bases = {name: decode(codes) for name, codes in read_contigs(organism.genome)}
    rows = {
        (c, int(at), sign): (kind, int(score)) for c, at, sign, kind, score in written("spsc")[1]
    }
    spellings = {"+D": ("GT", "GC", "AT"), "-A": ("CT",), "+A": ("AG",), "-D": ("AC", "GC", "AT")}

    def is_site(contig, edge, sign, kind):
        start = edge if sign + kind in ("+D", "-A") else edge - 2
        return bases[contig][start : start + 2] in spellings[sign + kind]

    echoes = 0
    for (contig, edge, sign), (kind, score) in rows.items():
        assert -6 <= score <= 13
        if not is_site(contig, edge, sign, kind):
            assert score >= 0 and is_site(contig, edge + 1, sign, kind)
            next_kind, next_score = rows[contig, edge + 1, sign]
            assert next_kind != kind or next_score == score  # another kind may have won that edge
            echoes += 1
        elif score >= 0 and edge > 0:
            assert (contig, edge - 1, sign) in rows
    assert echoes > len(read_annotation(organism.annotation).introns)


@pytest.mark.parametrize("format", ["spsc", "miniprot"])
def test_an_edge_that_two_sites_share_goes_to_the_likelier(written, format):
    rows = written(format)[1]
    listed = {(contig, int(edge), sign): kind for contig, edge, sign, kind, _ in rows}
    assert len(listed) == len(rows)
    rivals = {}
    for contig, start, end, kind, _, sign, p in written("bed", 0)[1]:
        edge = int(end if (kind == "acceptor") == (sign == "+") else start)
        rivals.setdefault((contig, edge, sign), {})[kind[0].upper()] = float(p)
    shared = {edge: p for edge, p in rivals.items() if len(p) == 2 and max(p.values()) > 0.9}
    right = [listed[edge] == max(p, key=p.get) for edge, p in shared.items()]
    assert len(right) > 20 and np.mean(right) > 0.98


@pytest.mark.parametrize("format", ["spsc", "miniprot"])
def test_an_aligners_rows_do_not_depend_on_where_regions_end(
    organism, tmp_path, monkeypatch, format
):
    monkeypatch.setattr(candidates, "PIECE_LENGTH", 500)
    genome = tmp_path / "c.fa"
    genome.write_text(f">c\n{decode(next(read_contigs(organism.genome))[1][:3000])}\n")
    scan(organism.model, genome, tmp_path / "whole", format=format)
    whole = table((tmp_path / "whole").read_text())
    assert [int(row[1]) for row in whole] == sorted(int(row[1]) for row in whole)
    regions = [f"c:{first}-{first + 4}" for first in range(1, 3000, 10)]
    scan(organism.model, genome, tmp_path / "part", format=format, regions=regions)
    assert table((tmp_path / "part").read_text()) == [r for r in whole if int(r[1]) % 10 < 5]


@pytest.mark.parametrize("format", ["spsc", "miniprot"])
def test_tabix_takes_an_aligners_file(written, format):
    path, rows = written(format)
    subprocess.run([program("tabix"), "-0", "-s1", "-b2", "-e2", path], check=True)
    found = subprocess.check_output([program("tabix"), path, rows[0][0]], text=True)
    assert table(found) == [row for row in rows if row[0] == rows[0][0]]


def test_minimap2_is_told_of_minor_donors(organism, tmp_path):
    (tmp_path / "c.fa").write_text(f">c\n{'C' * 100}ATATCCTT{'C' * 100}AAGGATAT{'C' * 100}\n")
    scan(organism.model, tmp_path / "c.fa", tmp_path / "c.spsc", format="spsc")
    scores = {tuple(row[1:4]): int(row[4]) for row in table((tmp_path / "c.spsc").read_text())}
    assert scores["100", "+", "D"] == scores["216", "-", "D"] == 7


def test_minimap2_keeps_a_gc_donor_beside_its_gt(organism, tmp_path):
    (tmp_path / "c.fa").write_text(f">c\n{'AT' * 50}TGCAAGT{'AT' * 50}ACTTGCA{'AT' * 50}\n")
    scan(organism.model, tmp_path / "c.fa", tmp_path / "c.spsc", format="spsc")
    scores = {tuple(row[1:4]): int(row[4]) for row in table((tmp_path / "c.spsc").read_text())}
    assert scores["101", "+", "D"] == scores["213", "-", "D"] == 3
