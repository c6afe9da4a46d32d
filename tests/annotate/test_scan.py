import gzip
import re
import subprocess
from dataclasses import replace

import numpy as np
import pysam
import pytest

from fewsplice.annotate import candidates
from fewsplice.annotate.scan import scan
from fewsplice.annotate.sequence import FLANK, score_sequence
from fewsplice.cli import main
from fewsplice.dna import decode, reverse_complement
from fewsplice.errors import InputError
from fewsplice.genome.fasta import read_contigs

CLASSES = {
    "AG": ["acceptor+"],
    "CT": ["acceptor-"],
    "GT": ["donor+"],
    "AC": ["donor-"],
    "GC": ["donor+", "donor-"],
}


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
        (name, at, at + 2, site)
        for name, bases in contigs.items()
        for at in range(len(bases))
        for site in CLASSES.get(bases[at : at + 2], [])
    ]
    assert all(re.fullmatch(r"[01]\.\d{6}", row[6]) for row in rows)
    assert all(int(row[4]) == round(1000 * float(row[6])) for row in rows)


def test_threads_change_nothing(scan_rows, monkeypatch):
    monkeypatch.setattr(candidates, "PIECE_LENGTH", 30_000)
    assert scan_rows(threads=3) == scan_rows()


@pytest.mark.parametrize("indexed", [False, True])
def test_regions_get_the_rows_of_a_whole_scan(organism, scan_rows, tmp_path, monkeypatch, indexed):
    monkeypatch.setattr(candidates, "PIECE_LENGTH", 20_000)
    bases = decode(next(read_contigs(organism.genome))[1])
    fasta = f">a\n{bases[500:2500]}\n>b\n{bases[:90_000]}\n"
    whole = scan_rows(fasta)
    rng = np.random.default_rng(0)
    drawn = [("b", first, first + rng.integers(3000)) for first in rng.integers(1, 90_000, 3)]
    touching = [("b", first, first + 4) for first in range(19_981, 20_020, 5)]
    for ranges in ([*drawn, ("a", 1, 2000)], touching, [("b", 89_900, 200_000)]):
        if indexed:
            pysam.faidx(str(tmp_path / "other.fa"))
        regions = [f"{name}:{first}-{last}" for name, first, last in ranges]
        scan(organism.model, tmp_path / "other.fa", tmp_path / "part", regions=regions, threshold=0)
        expected = [
            "\t".join(row)
            for row in whole
            if any(row[0] == c and int(row[2]) >= a and int(row[1]) < b for c, a, b in ranges)
        ]
        assert expected and (tmp_path / "part").read_text().splitlines() == expected


def test_one_sequence_gets_scans_scores_only_where_it_has_flanks(organism, scan_rows, codes):
    bases = decode(codes[: 2 * FLANK + 500])
    rows = scan_rows(f">c\n{bases}")
    whole = score_sequence(organism.model, bases.lower(), whole_contig=True)
    assert whole[["start", "kind", "strand"]].to_numpy().tolist() == [
        [int(row[1]), row[3], row[5]] for row in rows
    ]
    np.testing.assert_allclose(whole.probability, probabilities(rows), atol=1e-6)
    flanked = score_sequence(organism.model, bases).dropna()
    assert flanked.equals(whole[whole.start.between(FLANK, FLANK + 498)])
    for short in (bases[:141], "N" * FLANK + bases[:141] + "N" * FLANK):
        with pytest.raises(InputError, match="flanks"):
            score_sequence(organism.model, short)


def test_with_no_model_it_trains_on_a_piped_genome(organism, tmp_path, monkeypatch, capsys):
    seen = {}

    def train(genome, **options):
        seen.update(options, text=genome.read_text())
        return organism.model

    monkeypatch.setattr("fewsplice.annotate.train.train", train)
    with subprocess.Popen(["cat", organism.genome], stdout=subprocess.PIPE) as cat:
        piped = ["--genome", f"/dev/fd/{cat.stdout.fileno()}", "--genetic-code", "6"]
        assert main(["scan", *piped, "-o", str(tmp_path / "piped")]) == 0
    assert seen["genetic_code"] == 6 and seen["text"] == organism.genome.read_text()
    assert "acceptors: about" in capsys.readouterr().err
    scan(organism.model, organism.genome, tmp_path / "plain")
    assert (tmp_path / "piped").read_bytes() == (tmp_path / "plain").read_bytes()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--region", "nowhere:1-5"], "no contig"),
        (["--threshold", "50"], "threshold"),
        (["-o", "scores.bw"], "bigWig"),
    ],
)
def test_a_slip_is_refused_before_training(organism, monkeypatch, capsys, options, cause):
    monkeypatch.setattr("fewsplice.annotate.train.train", None)
    assert main(["scan", "--genome", str(organism.genome), "-o", "-", *options]) == 1
    assert cause in capsys.readouterr().err


def test_a_models_warnings_are_repeated_and_its_code_is_kept(organism, tmp_path, capsys, caplog):
    origin = organism.model.origin | {"warnings": ["few genes"]}
    replace(organism.model, origin=origin).save(tmp_path / "model")
    files = ["--model", tmp_path / "model", "--genome", organism.genome, "-o", "-"]
    assert main(["scan", *map(str, files), "--genetic-code", "6"]) == 1
    assert "few genes" in caplog.text and "genetic code 1" in capsys.readouterr().err


def test_the_reverse_complement_gets_the_same_scores(scan_rows, codes):
    forward = scan_rows(f">c\n{decode(codes)}")
    backward = scan_rows(f">c\n{decode(reverse_complement(codes))}")
    np.testing.assert_allclose(probabilities(forward), probabilities(backward[::-1]), atol=1e-4)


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
