import gzip
import re

import numpy as np
import pytest

from fewsplice.annotate import candidates
from fewsplice.annotate.scan import scan
from fewsplice.cli import main
from fewsplice.dna import decode, reverse_complement
from fewsplice.errors import InputError
from fewsplice.genome.fasta import read_contigs

CLASSES = {"AG": "acceptor+", "CT": "acceptor-", "GT": "donor+", "AC": "donor-"}


@pytest.fixture
def scan_rows(organism, tmp_path):
    def rows(fasta=None, **options):
        genome = organism.genome
        if fasta is not None:
            (genome := tmp_path / "other.fa").write_text(fasta)
        scan(organism.model, genome, tmp_path / "scores", **{"threshold": 0} | options)
        return [line.split("\t") for line in (tmp_path / "scores").read_text().splitlines()]

    return rows


@pytest.fixture(scope="module")
def codes(organism):
    return next(read_contigs(organism.genome))[1][:30_000]


def probabilities(rows):
    return np.array([float(row[6]) for row in rows])


def test_every_candidate_is_scored_once_in_the_order_of_the_fasta(scan_rows, codes, monkeypatch):
    monkeypatch.setattr(candidates, "PIECE_LENGTH", 97)
    contigs = {"z": decode(codes[:2000]), "tiny": "AG", "none": "", "a": "GTNNACRTAGCT"}
    rows = scan_rows("".join(f">{name}\n{bases}\n" for name, bases in contigs.items()))
    assert [(row[0], int(row[1]), int(row[2]), row[3] + row[5]) for row in rows] == [
        (name, at, at + 2, CLASSES[bases[at : at + 2]])
        for name, bases in contigs.items()
        for at in range(len(bases))
        if bases[at : at + 2] in CLASSES
    ]
    assert all(re.fullmatch(r"[01]\.\d{6}", row[6]) for row in rows)
    assert all(int(row[4]) == round(1000 * float(row[6])) for row in rows)


def test_threads_and_piece_length_change_nothing(scan_rows, codes, monkeypatch):
    fasta = f">c\n{decode(codes)}"
    expected = scan_rows(fasta)
    monkeypatch.setattr(candidates, "PIECE_LENGTH", 1001)
    assert scan_rows(fasta, threads=3) == expected


def test_the_reverse_complement_gets_the_same_scores(scan_rows, codes):
    forward = scan_rows(f">c\n{decode(codes)}")
    backward = scan_rows(f">c\n{decode(reverse_complement(codes))}")
    assert [(row[3], row[6]) for row in forward] == [(row[3], row[6]) for row in backward[::-1]]


def test_a_contig_is_scored_without_regard_to_its_neighbours(scan_rows, codes):
    contig = f">c\n{decode(codes[5000:6000])}\n"
    rows = scan_rows(f">a\n{decode(codes[:1500])}\n{contig}>b\n{decode(codes[9000:9900])}")
    among = probabilities([row for row in rows if row[0] == "c"])
    np.testing.assert_allclose(among, probabilities(scan_rows(contig)), atol=1e-4)


def test_an_unknown_base_is_not_read_as_a(scan_rows, codes):
    bases = decode(codes)
    best = max(
        (row for row in scan_rows(f">c\n{bases}") if row[3:6:2] == ["donor", "+"]),
        key=lambda row: row[6],
    )
    at = int(best[1])

    def score(filler):
        rows = scan_rows(f">c\n{bases[: at + 2]}{filler * 4}{bases[at + 6 :]}")
        return next(float(row[6]) for row in rows if row[1] == best[1])

    assert score("N") == score("R") != score("A")


def test_the_threshold_only_drops_rows(scan_rows):
    assert scan_rows(threshold=0.5) == [row for row in scan_rows() if float(row[6]) >= 0.5]


def test_the_command_compresses_by_suffix(organism, scan_rows, tmp_path, capsys):
    files = ["--model", organism.model_file, "--genome", organism.genome, "-o", tmp_path / "s.gz"]
    assert main(["scan", *map(str, files), "--threads", "2"]) == 0
    lines = gzip.decompress((tmp_path / "s.gz").read_bytes()).decode().splitlines()
    assert [line.split("\t") for line in lines] == scan_rows(threshold=0.01)
    assert f"wrote {len(lines):,}" in capsys.readouterr().err


@pytest.mark.parametrize("threads", [1, 2])
def test_a_late_fault_keeps_the_older_output(organism, scan_rows, tmp_path, threads):
    (tmp_path / "scores").write_text("older")
    with pytest.raises(InputError, match="protein"):
        scan_rows(f">long\n{'ACGT' * 300_000}\n>bad\nMEEF\n", threads=threads)
    assert (tmp_path / "scores").read_text() == "older"
    assert {path.name for path in tmp_path.iterdir()} == {"scores", "other.fa"}


@pytest.mark.parametrize("options", [{"threshold": 5}, {"threshold": np.nan}, {"format": "gff"}])
def test_bad_options_are_refused(scan_rows, options):
    with pytest.raises(InputError, match=next(iter(options))):
        scan_rows(**options)
