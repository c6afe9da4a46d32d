"""Rows find their transcripts, or are skipped and counted. No annotated site becomes a decoy."""

import logging
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fewsplice.genome.annotation import read_annotation
from fewsplice.genome.bed import write_sites
from fewsplice.genome.pairing import AnnotatedGenome

FOLDER = Path(__file__).with_name("cases")
# Each file imitates one tool's output. file: (the 1-based true acceptors, some of the counts)
CASES = {
    "exon_without_parent.gff3": ([399, 599], {"transcripts": 1}),  # old RefSeq
    "locus_tag_only.gff3": ([399, 599], {"transcripts": 1}),  # GenBank converters
    "parent_is_gene.gff3": ([399, 449], {"transcripts": 2}),  # Liftoff
    "quoted_id.gff3": ([399, 449], {"transcripts": 2}),  # TransDecoder
    "exonerate.txt": ([399, 599], {"transcripts": 1, "lines_that_are_not_rows_skipped": 3}),
    "unknown_strand.gff3": ([399, 599], {"decoys": 31, "unstranded_transcripts_skipped": 1}),
    "utr_outside_exons.gff3": ([399, 599, 799], {"transcripts": 1}),  # Tiberius
    "negative_first_row.gff3": ([399, 599], {"transcripts": 1}),  # FlyBase
    "gffread_pseudogene.bed": ([399, 599, 1399], {"transcripts": 2}),
    "reversed_cds.gff3": ([399, 599], {"rows_with_a_bad_range_skipped": 1}),  # LiftOn
    "reversed_trna.gff3": ([399, 599], {"transcripts_with_a_bad_range_skipped": 1}),  # tRNAscan-SE
    "long_header.gff3": ([399], {"contigs_matched_by_a_changed_name": 1}),  # BRAKER
    "jgi.gff": ([399, 599], {"transcripts": 1}),
    "metaeuk.gff": ([399, 599], {"transcripts": 1}),
}
ALTERNATIVE = [(201, 300), (431, 500)]


@pytest.mark.parametrize("name", CASES)
def test_what_other_tools_write(tmp_path, name):
    genome = FOLDER / ("long_header.fa" if name == "long_header.gff3" else "genome.fa")
    counts = write_sites(genome, FOLDER / name, tmp_path / "sites.bed")
    rows = [line.split("\t") for line in (tmp_path / "sites.bed").read_text().splitlines()]
    true_sites, expected = CASES[name]
    assert [int(row[1]) + 1 for row in rows if row[4] == "1"] == true_sites
    assert {key: counts[key] for key in expected} == expected


TWO_ISOFORMS = {
    "one transcript name in two genes": lambda b: (
        b.exons('gene_id "a"; transcript_id "t1";')
        + b.exons('gene_id "b"; transcript_id "t1";', at=ALTERNATIVE)
    ),
    "a shared exon names its first transcript": lambda b: (
        b.row("exon", 201, 300, "Parent=t1,t2;transcript_id=t1")
        + b.row("exon", 401, 500, "Parent=t1;transcript_id=t1")
        + b.row("exon", 431, 500, "Parent=t2;transcript_id=t2")
    ),
    "only exons have a transcript_id": lambda b: (
        b.exons("Parent=r1;transcript_id=NM_1")
        + b.exons("Parent=r1", kind="CDS")
        + b.exons("Parent=r2", at=ALTERNATIVE)
    ),
    "one exon lacks its Parent": lambda b: (
        b.row("exon", 201, 300, "Parent=r1;transcript_id=NM_1")
        + b.row("exon", 401, 500, "ID=e2;transcript_id=NM_1")
        + b.exons("Parent=r2;transcript_id=NM_2", at=ALTERNATIVE)
    ),
    "gtf with a leftover Parent": lambda b: (
        b.exons('transcript_id "t1"; Parent "g";')
        + b.exons('transcript_id "t2"; Parent "g";', at=ALTERNATIVE)
        + b.row("mRNA", 201, 500, 'ID "g";')
    ),
    "a transcript named as its gene": lambda b: (
        b.exons('gene_id "g"; transcript_id "g";')
        + b.exons('gene_id "g"; transcript_id "g.2";', at=ALTERNATIVE)
    ),
    "bed rows of one name, from pandas": lambda b: (
        "c1\t200.0\t500.0\t2\t0.0\t+\t200.0\t500.0\t0.0\t2.0\t100,100\t0,200\n"
        "c1\t200.0\t500.0\t2\t0.0\t+\t200.0\t500.0\t0.0\t2.0\t100,70\t0,230\n"
    ),
    "products under a locus_tag": lambda b: (
        b.exons("ID=a;locus_tag=L", kind="CDS")
        + b.exons("ID=b;locus_tag=L", kind="CDS", at=ALTERNATIVE)
    ),
    "two alignments with one number": lambda b: "".join(
        "vulgar: p1 0 100 . c1 200 500 + 9 M 3 3\n  201 : ATGGCC : 206\n"
        + b.row("gene", 201, 500, "gene_id 1 ; sequence p")
        + b.exons("insertions 0", at=exons)
        for exons in ([(201, 300), (401, 500)], ALTERNATIVE)
    ),
    "a name for each exon": lambda b: (
        b.row("exon", 201, 300, 'transcript_id "t"; name "e1"')
        + b.row("exon", 401, 500, 'transcript_id "t"; name "e2"')
        + b.exons("u", at=ALTERNATIVE)
    ),
}


@pytest.mark.parametrize("case", TWO_ISOFORMS)
def test_two_isoforms_stay_two(base, case):
    assert base.true_starts(annotation=TWO_ISOFORMS[case](base)) == [398, 428]
    assert (base.counts["transcripts"], base.counts["introns"]) == (2, 2)


FAULTS = {
    "ambiguous_transcripts": lambda b: (
        b.exons("Parent=a;locus_tag=L", at=[(501, 550), (701, 720)])
        + b.exons("Parent=b;locus_tag=L", at=[(501, 550), (731, 740)])
        + b.row("exon", 601, 650, "locus_tag=L")
    ),
    "unstranded_transcripts": lambda b: (
        b.exons("Parent=a", at=[(501, 550), (701, 720)]) + b.row("exon", 601, 650, "Parent=a", ".")
    ),
    "transcripts_with_a_bad_range": lambda b: b.exons(
        "Parent=a", kind="CDS", at=[(501, 550), (650, 601), (701, 720)]
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_half_a_transcript_gives_no_intron_and_no_decoy(base, fault):
    assert base.sites() == base.sites(annotation=base.gff + FAULTS[fault](base))
    assert base.counts["introns"] == 1
    assert base.counts[f"{fault}_skipped"]


SKIPPED_ISOFORMS = {
    "a bad range": lambda b: b.exons("Parent=t2", at=[*ALTERNATIVE, (700, 601)]),
    "no strand": lambda b: b.exons("Parent=t2", at=ALTERNATIVE, strand="."),
    "both strands": lambda b: (
        b.row("mRNA", 201, 700, "ID=t2", "?")
        + b.exons("Parent=t2", at=ALTERNATIVE)
        + b.row("exon", 601, 700, "Parent=t2", "-")
    ),
    "no name": lambda b: b.exons(".", at=ALTERNATIVE),
}


@pytest.mark.parametrize("fault", SKIPPED_ISOFORMS)
def test_a_skipped_isoform_leaves_no_decoy_at_its_own_site(base, fault):
    found = base.sites(annotation=SKIPPED_ISOFORMS[fault](base) + base.gff)
    assert found == [row for row in base.sites() if row[1] != "428"]


def test_an_unspliced_transcript_with_no_strand_takes_no_decoy_away(base):
    assert base.sites(annotation=base.gff + base.row("exon", 431, 500, "Parent=t2", ".")) == (
        base.sites()
    )


@pytest.mark.parametrize("kind", ["lnc_RNA", "primary_transcript"])
def test_copies_of_a_non_coding_transcript_stay_apart(base, kind):
    rows = base.row(kind, 201, 500, "ID=t1") + base.exons()
    rows += base.row(kind, 601, 700, "ID=t1") + base.row("exon", 601, 700, "Parent=t1")
    assert base.true_starts(annotation=rows) == [398]
    assert (base.counts["transcripts"], base.counts["introns"]) == (2, 1)


def test_a_utr_drawn_across_an_intron_does_not_close_it(base):
    assert base.sites(annotation=base.gff + base.exons(kind="UTR", at=[(201, 420)])) == base.sites()


def test_any_one_of_the_sources_is_enough(base, caplog):
    with caplog.at_level(logging.WARNING):
        assert base.sites(sources=["test", "test_imported"]) == base.sites()
    assert not caplog.text


def test_coding_intervals_are_merged_on_their_own_strand(base):
    cds = base.exons(kind="CDS", at=[(251, 300), (401, 450)])
    longer = base.exons("Parent=t2", kind="CDS", at=[(421, 480)])
    reverse = base.exons("Parent=t3", kind="CDS", at=[(601, 700)], strand="-")
    bed = "c1\t200\t500\tt1\t0\t+\t250\t480\t0\t2\t100,100\t0,200\n"
    for annotation, on_plus, on_minus in [
        (base.gff + cds + longer + reverse, [[250, 300], [400, 480]], [[100, 200]]),
        (bed, [[250, 300], [400, 480]], []),
        (base.gff, [], []),
    ]:
        genome, path = base.files(annotation=annotation)
        [(block, strands)] = AnnotatedGenome(genome, read_annotation(path))
        found = [(strand.coding - block.offsets[0]).tolist() for strand in strands]
        assert found == [on_plus, on_minus]


NAMINGS = [
    "Parent=t{t}",
    'Parent="t;{t}"',
    "Parent=g;transcript_id=t{t}",
    'gene_id "g"; transcript_id "t{t}";',
    'gene_id "g{t}"; transcript_id "t";',
    "locus_tag=L{t}",
    'name "m"; transcriptId {t}',
]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    edges=st.lists(st.sets(st.integers(1, 30), min_size=4), min_size=1, max_size=5),
    naming=st.sampled_from(NAMINGS),
    kind=st.sampled_from(["exon", "CDS"]),
    shuffler=st.randoms(use_true_random=False),
)
def test_introns_depend_on_neither_naming_nor_order(
    tmp_path_factory, edges, naming, kind, shuffler
):
    rows, introns = [], set()
    for number, own in enumerate(edges):
        places = sorted(20 * edge for edge in own)
        exons = list(zip(places[::2], places[1::2], strict=False))
        introns |= {(exons[i][1], exons[i + 1][0]) for i in range(len(exons) - 1)}
        names = naming.format(t=number)
        rows += [f"c\tx\t{kind}\t{start + 1}\t{end}\t.\t+\t.\t{names}\n" for start, end in exons]
    shuffler.shuffle(rows)
    path = tmp_path_factory.getbasetemp() / "named.gff"
    path.write_text("".join(rows))
    annotation = read_annotation(path)
    assert annotation.introns[["start", "end"]].tolist() == sorted(introns)
    assert annotation.counts["transcripts"] == len(edges)
