import gzip
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from fewsplice.annotate import candidates
from fewsplice.annotate.intron_ends import REACH
from fewsplice.annotate.introns import write_introns
from fewsplice.annotate.scan import scan
from fewsplice.cli import main
from fewsplice.dna import decode
from fewsplice.errors import InputError
from fewsplice.genome.annotation import read_annotation
from fewsplice.genome.fasta import read_contigs

PLACE = ["contig", "start", "end", "strand"]


def read_table(path):
    return pd.read_csv(path, sep="\t", dtype={"contig": str})


@pytest.fixture(scope="module")
def annotated(organism, tmp_path_factory):
    path = tmp_path_factory.mktemp("introns") / "introns.tsv"
    write_introns(organism.model, organism.genome, organism.annotation, path)
    return read_table(path)


@pytest.fixture(scope="module")
def bases(organism):
    return {name: decode(codes) for name, codes in read_contigs(organism.genome)}


@pytest.fixture
def judge(organism, annotated, tmp_path):
    """The rows of these introns, from a junction file that has the annotated ones too."""

    def rows(introns, **options):
        listed = [*annotated[PLACE].itertuples(index=False), *introns]
        lines = [f"{c}\t{start}\t{end}\t.\t0\t{strand}\n" for c, start, end, strand in listed]
        (tmp_path / "in.bed").write_text("".join(lines))
        files = organism.genome, tmp_path / "in.bed", tmp_path / "out.tsv"
        write_introns(organism.model, *files, **options)
        return read_table(files[2]).set_index(PLACE).loc[list(introns)].reset_index()

    return rows


def test_each_distinct_intron_has_one_row_with_its_transcripts(organism, annotated):
    annotation = read_annotation(organism.annotation)
    expected = [
        (annotation.contigs[each["contig"]], each["start"], each["end"], ".+-"[each["strand"]])
        for each in annotation.introns
    ]
    assert sorted(annotated[PLACE].itertuples(index=False)) == sorted(expected)
    text = organism.annotation.read_text()
    assert all(f"ID={name};" in text for own in annotated.transcripts for name in own.split(","))
    assert annotated.score.median() > 0.5
    assert annotated.better_start.notna().mean() < 0.2


def test_a_moved_end_scores_low_and_is_put_back(annotated, bases, judge):
    sure = annotated[(annotated.score > 0.9) & (annotated.p_donor * annotated.p_acceptor > 0.5)]
    moved = []
    for number, (contig, start, end, strand) in enumerate(sure[PLACE].itertuples(index=False)):
        left, right = ("GT", "AG") if strand == "+" else ("CT", "AC")
        if number % 2:
            moved.append((contig, bases[contig].rfind(left, 0, start), end, strand))
        else:
            moved.append((contig, start, bases[contig].find(right, end) + 2, strand))
    rows, sure = judge(moved), sure.reset_index()
    near = (rows.end - rows.start) - (sure.end - sure.start) <= REACH
    assert near.sum() > 50 and set(rows.strand[near]) == {"+", "-"}
    assert (rows.score < sure.score)[near].all()
    # A far rival weighs little, so a plausible site at the edge of its reach can pass.
    assert (rows.score[near] < 0.5).mean() > 0.98
    # Now and then a likelier site still lies on the moved end's other side.
    put_back = (rows.better_start == sure.start) & (rows.better_end == sure.end)
    assert put_back[near].mean() > 0.95


def test_another_spelling_and_no_strand_get_rows(annotated, bases, judge):
    best = annotated[annotated.strand == "-"].sort_values("score").iloc[-1]
    contig, start, end, _ = best[PLACE]
    other = next(at for at in range(start - 1, 0, -1) if bases[contig][at] in "AT")
    for strand in "-.":
        row = judge([(contig, other, end, strand)]).iloc[0]
        assert row.score == 0 and np.isnan(row.p_acceptor) and row.p_donor == best.p_donor
        assert (row.better_start, row.better_end) == (start, end)


def test_the_probabilities_are_those_of_scan(organism, annotated, tmp_path):
    scan(organism.model, organism.genome, tmp_path / "sites.bed", threshold=0)
    rows = (line.split("\t") for line in (tmp_path / "sites.bed").read_text().splitlines())
    scanned = {(row[0], int(row[1]), row[3], row[5]): float(row[6]) for row in rows}
    for row in annotated.dropna(subset=["p_donor", "p_acceptor"]).itertuples():
        places = [row.start, row.end - 2][:: 1 if row.strand == "+" else -1]
        donor = scanned[row.contig, places[0], "donor", row.strand]
        acceptor = scanned[row.contig, places[1], "acceptor", row.strand]
        assert (row.p_donor, row.p_acceptor) == pytest.approx((donor, acceptor), abs=2e-6)


def test_threads_and_cuts_change_next_to_nothing(annotated, judge, monkeypatch):
    monkeypatch.setattr(candidates, "PIECE_LENGTH", 20_001)
    rows = judge(list(map(tuple, annotated[PLACE].to_numpy())), threads=2)
    np.testing.assert_allclose(rows.score, annotated.score, atol=1e-3)


def test_a_transcripts_name_stays_one_name_and_no_formula(organism, annotated, tmp_path):
    contig, start, end, strand = annotated.sort_values("score").iloc[-1][PLACE]
    (tmp_path / "a.gtf").write_text(
        "".join(
            f'{contig}\t.\texon\t{first}\t{last}\t.\t{strand}\t.\ttranscript_id "{name}";\n'
            for name in ("=SUM(A1,B1)", "t-2")
            for first, last in ((start - 9, start), (end + 1, end + 9))
        )
    )
    write_introns(organism.model, organism.genome, tmp_path / "a.gtf", tmp_path / "out.tsv")
    assert read_table(tmp_path / "out.tsv").transcripts.tolist() == ["%3DSUM(A1%2CB1),t-2"]


def test_the_annotation_is_never_overwritten(organism):
    with pytest.raises(InputError, match="also an input"):
        write_introns(organism.model, organism.genome, organism.few, organism.few)


def test_tabix_and_bedtools_take_the_commands_table(organism, annotated, tmp_path, capsys):
    tabix, bedtools = (shutil.which(p) or pytest.skip(f"needs {p}") for p in ("tabix", "bedtools"))
    table = tmp_path / "introns.tsv.gz"
    files = ["--model", organism.model_file, "--genome", organism.genome, "-o", table]
    assert main(["introns", *map(str, files), "--annotation", str(organism.annotation)]) == 0
    assert f"scored {len(annotated):,} introns" in capsys.readouterr().err
    subprocess.run([tabix, "-p", "bed", "-S", "1", table], check=True)
    found = subprocess.check_output([tabix, table, annotated.contig[0]], text=True)
    assert found.count("\n") == (annotated.contig == annotated.contig[0]).sum()
    rows = gzip.decompress(table.read_bytes()).partition(b"\n")[2]
    command = [bedtools, "intersect", "-u", "-a", "-", "-b", organism.annotation]
    overlaps = subprocess.check_output(command, input=rows)
    assert overlaps.count(b"\n") == len(annotated)
