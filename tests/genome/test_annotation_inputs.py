"""The files that users bring give the sites of the plain case, or a stated result."""

import bz2
import gzip
import logging
import subprocess
import sys
import textwrap

import pytest

from fewsplice.dna import decode, encode, reverse_complement
from fewsplice.genome.annotation import read_annotation
from fewsplice.genome.reading import MAX_LINE_LENGTH

BED12 = "c1\t200\t500\tt1\t0\t+\t200\t500\t0\t2\t100,100,\t0,200,\n"
GTF_IDS = 'gene_id "g1"; transcript_id "t1";'

ANNOTATIONS = {
    "gtf": lambda b: b.exons(GTF_IDS),
    "gtf with bare ids": lambda b: (
        b.row("gene", 201, 500, "g1") + b.row("transcript", 201, 500, "g1.t1") + b.exons(GTF_IDS)
    ),
    "gtf with a longer key first": lambda b: (
        b.row("exon", 201, 300, f'orig_transcript_id "a"; {GTF_IDS}')
        + b.row("exon", 401, 500, f'orig_transcript_id "b"; {GTF_IDS}')
    ),
    "gtf with empty transcript ids": lambda b: b.exons('gene_id "g1"; transcript_id "";'),
    "gtf unquoted": lambda b: b.exons("gene_id g1; transcript_id t1"),
    "gtf quoted by a spreadsheet": lambda b: b.exons('"gene_id ""g1""; transcript_id ""t1"";"'),
    "gff2": lambda b: b.exons('Transcript "t1"'),
    "bare group name": lambda b: b.exons("t1"),
    "spaces for tabs": lambda b: b.exons(GTF_IDS).replace("\t", "  "),
    "bed12": lambda b: BED12,
    "bed12 with track lines": lambda b: "browser hide all\ntrack name=a b c d e f\n" + BED12,
    "bed12 from r": lambda b: '"c1"\t2e+02\t5e+02\t"t1"\t0\t"+"' + BED12.partition("+")[2],
    "gzip": lambda b: gzip.compress(b.gff.encode()),
    "bgzip": lambda b: b"".join(gzip.compress(x.encode()) for x in (b.gff[:50], b.gff[50:], "")),
    "bzip2": lambda b: bz2.compress(b.gff.encode()),
    "crlf": lambda b: b.gff.replace("\n", "\r\n"),
    "byte-order mark": lambda b: "\ufeff" + b.exons(),
    "comments": lambda b: "##gff-version 3\n\n" + b.gff.replace("\n", "\n# note\n\n\t\t\n"),
    "column names": lambda b: (
        "seqid\tsource\ttype\tstart\tend\tscore\tstrand\tphase\tattributes\n" + b.gff
    ),
    "latin-1 note": lambda b: b.exons("Parent=t1;Note=é").encode("latin-1"),
    "reversed rows": lambda b: "".join(reversed(b.gff.splitlines(keepends=True))),
    "repeated rows": lambda b: b.gff + b.gff,
    "fasta tail": lambda b: b.gff + "##FASTA\n" + b.fasta,
    "cds only": lambda b: b.exons(kind="CDS"),
    "cds under one id": lambda b: b.exons("ID=cds1", kind="CDS"),
    "cds beside exons": lambda b: b.gff + b.exons(kind="CDS", at=[(250, 280), (420, 450)]),
    "cds with an id for each row": lambda b: (
        2 * (b.row("CDS", 201, 300, "ID=a;Parent=t1") + b.row("CDS", 401, 500, "ID=b;Parent=t1"))
    ),
    "cds and utrs": lambda b: (
        b.exons(kind="five_prime_UTR", at=[(201, 300), (401, 410)])
        + b.exons("ID=c;Parent=t1", kind="CDS", at=[(411, 480)])
        + b.exons(kind="three_prime_UTR", at=[(481, 500)])
    ),
    "utrs under the gene": lambda b: (
        b.gff + b.exons("Parent=g1", kind="UTR", at=[(201, 220), (431, 500)])
    ),
    "a transcript named like a junction": lambda b: BED12.replace("t1", "junctin-201"),
    "escaped parent": lambda b: (
        b.row("exon", 201, 300, "Parent=t%2C1%3A") + b.row("exon", 401, 500, "Parent=t%2c1:")
    ),
    "snap": lambda b: b.row("Einit", 201, 300, "s.1") + b.row("Exon", 401, 500, "s.1"),
    "snap without inner exons": lambda b: (
        b.row("Einit", 201, 300, "s.1") + b.row("Eterm", 401, 500, "s.1")
    ),
    "other names for utrs": lambda b: (
        b.exons(kind="5'UTR", at=[(201, 300), (401, 410)])
        + b.exons(kind="CDS", at=[(411, 420)])
        + b.exons(kind="UTR_3", at=[(421, 500)])
    ),
    "files with fasta tails, joined": lambda b: "".join(
        f"##gff-version 3\n{row}##FASTA\n{b.fasta}" for row in b.gff.splitlines(keepends=True)
    ),
    "fasta tail on one long line": lambda b: b.gff + "##FASTA\n>c1\n" + "A" * (MAX_LINE_LENGTH + 9),
    "whole fasta header as contig": lambda b: (
        b.row("exon", 201, 300, GTF_IDS, contig="c1 length=800") + b.row("exon", 401, 500, GTF_IDS)
    ),
    "quoted and padded by a spreadsheet": lambda b: b.exons('"transcript_id ""t1"";"\t\t'),
    "a track described with the word junction": lambda b: (
        'track name=genes description="backed by junctions"\n' + BED12
    ),
    "transcripts after a junction track": lambda b: "track name=junctions\ntrack name=t\n" + BED12,
    "a trans-splicing factor": lambda b: b.exons("Parent=t1;product=trans-splicing factor"),
    "evidence": lambda b: (
        b.gff
        + b.exons("Parent=m1", kind="match_part", at=[(100, 300), (431, 600)])
        + b.row("intron", 301, 430, "ID=i", source="RNASeq")
    ),
}

GENOMES = {
    "lower case": lambda b: b.fasta.lower(),
    "narrow lines": lambda b: ">c1\n" + "\n".join(textwrap.wrap(b.sequence, 7)),
    "description": lambda b: f">c1 é \\x length=800\n{b.sequence}\n\n",
    "space before the name": lambda b: f"> c1\n{b.sequence}\n",
    "crlf and byte-order mark": lambda b: "\ufeff" + b.fasta.replace("\n", "\r\n"),
    "comments": lambda b: "\n# note\n" + b.fasta,
    "rna": lambda b: b.fasta.replace("T", "U"),
    "gzip": lambda b: gzip.compress(b.fasta.encode()),
    "bzip2": lambda b: bz2.compress(b.fasta.encode()),
    "other contigs": lambda b: f">empty\n>c0\nACGT\n{b.fasta}>c2\n{b.sequence}\n",
    "gff3 tail": lambda b: "##gff-version 3\n" + b.gff + "##FASTA\n" + b.fasta,
}


@pytest.mark.parametrize(("site", "pair", "true"), [("acceptor", "AG", 398), ("donor", "GT", 300)])
def test_sites_are_the_dinucleotides_inside_the_transcript(base, site, pair, true):
    assert base.sites(site=site) == [
        ["c1", str(at), str(at + 2), site, str(int(at == true)), "+"]
        for at in range(200, 499)
        if base.sequence[at : at + 2] == pair
    ]


def test_windows_have_the_site_at_its_column(base):
    assert base.windows()[0] == encode(base.sequence[338:479].encode()).tolist()
    assert base.windows(site="donor")[0] == encode(base.sequence[220:361].encode()).tolist()


@pytest.mark.parametrize("form", ANNOTATIONS)
def test_annotation_forms_give_the_same_sites(base, form):
    assert base.sites(annotation=ANNOTATIONS[form](base)) == base.sites()


@pytest.mark.parametrize("form", GENOMES)
def test_genome_forms_give_the_same_sites(base, form):
    assert base.sites(fasta=GENOMES[form](base)) == base.sites()


def test_a_misleading_suffix_is_ignored(base):
    path = base.folder / "genes.bed.gz"
    path.write_text(base.gff)
    assert read_annotation(path).introns[["start", "end"]].tolist() == [(300, 400)]


@pytest.mark.parametrize(
    "name", ["007", "1e5", "NA", "gi|1|x", "=A1", "é", "a\\n", "track", "5%41"]
)
def test_contig_names_stay_text(base, name):
    rows = base.sites(base.fasta.replace("c1", name), base.exons(contig=name))
    assert rows == [[name, *row[1:]] for row in base.sites()]


def test_escaped_contig_names_match(base):
    assert base.true_starts(base.fasta.replace("c1", "a;b"), base.exons(contig="a%3Bb")) == [398]


def test_the_minus_strand_gives_the_same_windows(base):
    fasta = ">c1\n" + decode(reverse_complement(encode(base.sequence.encode())))
    annotation = base.exons(at=[(301, 400), (501, 600)], strand="-")
    assert base.windows(fasta, annotation) == base.windows()
    assert base.true_starts(fasta, annotation) == [400]


@pytest.mark.parametrize(("genome", "annotation"), [("chr1", "1"), ("1", "Chr1")])
def test_a_chr_prefix_is_matched_and_logged(base, caplog, genome, annotation):
    with caplog.at_level(logging.WARNING):
        rows = base.sites(base.fasta.replace("c1", genome), base.exons(contig=annotation))
    assert rows == [[genome, *row[1:]] for row in base.sites()]
    assert "'chr'" in caplog.text


def test_an_exact_name_wins_over_a_prefix(base):
    fasta = base.fasta.replace("c1", "chr1") + base.fasta.replace("c1", "1")
    assert {row[0] for row in base.sites(fasta, base.exons(contig="1"))} == {"1"}


def test_sources_choose_among_gene_models(base):
    mixed = base.gff + base.exons("Parent=p", at=[(201, 300), (431, 500)], source="finder")
    assert base.true_starts(annotation=mixed) == [398, 428]
    assert base.sites(annotation=mixed, sources=["test"]) == base.sites()


def test_a_shared_exon_gives_each_site_once(base):
    annotation = (
        base.row("exon", 201, 300, "Parent=t1,t2")
        + base.row("exon", 401, 500, "Parent=t1")
        + base.row("exon", 431, 500, "Parent=t2")
    )
    assert base.true_starts(annotation=annotation) == [398, 428]
    assert base.true_starts(annotation=annotation, site="donor") == [300]
    assert [row[1] for row in base.sites(annotation=annotation)] == [row[1] for row in base.sites()]


def test_two_products_of_one_gene_stay_apart(base):
    first = base.exons("ID=a;Parent=g1", kind="CDS")
    second = base.exons("ID=b;Parent=g1", kind="CDS", at=[(201, 300), (431, 500)])
    assert base.true_starts(annotation=first + second) == [398, 428]


def test_the_utrs_of_two_products_make_no_intron(base):
    first = base.exons("ID=a;Parent=g1", kind="CDS")
    second = base.exons("ID=b;Parent=g1", kind="CDS", at=[(201, 300), (431, 500)])
    utrs = base.exons("Parent=g1", kind="UTR", at=[(101, 120), (181, 200), (501, 600)])
    base.sites(annotation=first + second + utrs)
    assert base.counts["introns"] == 2


def test_without_exon_rows_unspliced_utrs_hold_no_decoys(base):
    utrs = base.exons(kind="UTR", at=[(101, 200), (501, 600)])
    assert base.sites(annotation=base.exons(kind="CDS") + utrs) == base.sites()


def test_a_piped_genome_is_matched_and_stdout_is_appended_to(base):
    _, annotation = base.files(annotation=base.exons(contig="1"))
    log = base.folder / "log"
    log.write_text("earlier\n")
    command = [sys.executable, "-c", "from fewsplice.cli import main; main()", "sites"]
    command += ["--genome", "/dev/stdin", "--annotation", annotation, "-o", "/dev/stdout"]
    with log.open("a") as stdout:
        subprocess.run(command, input=base.fasta.replace("c1", "chr1"), stdout=stdout, text=True)
    assert log.read_text().startswith("earlier\n")
    assert "chr1\t398\t400\tacceptor\t1\t+\n" in log.read_text()


def test_an_id_may_recur_on_another_contig(base):
    fasta = base.fasta + base.fasta.replace("c1", "c2")
    annotation = base.exons() + base.exons(contig="c2", at=[(201, 300), (431, 500)])
    assert base.true_starts(fasta, annotation) == [398, 428]


def test_an_id_that_recurs_on_one_contig_makes_no_intron_between_its_copies(base):
    copy = base.row("mRNA", 601, 700, "ID=t1") + base.row("exon", 601, 700, "Parent=t1")
    base.sites(annotation=base.gff + copy)
    assert base.counts["introns"] == 1


def test_genes_that_share_a_placeholder_id_stay_apart(base):
    ids = 'gene_id "{}"; transcript_id "unknown_transcript_1";'.format
    base.sites(annotation=base.exons(ids("g1")) + base.row("exon", 601, 700, ids("g2")))
    assert base.counts["introns"] == 1


def test_an_exon_inside_another_makes_no_intron(base):
    assert base.sites(annotation=base.gff + base.exons(at=[(210, 220)])) == base.sites()
    assert base.counts["introns"] == 1


@pytest.mark.parametrize("letter", "NRy")
def test_windows_with_unknown_letters_are_skipped_and_counted(base, letter):
    everything = base.sites()
    rows = base.sites(f">c1\n{base.sequence[:478]}{letter}{base.sequence[479:]}")
    assert rows == [row for row in everything if int(row[1]) < 398]
    assert base.counts["true_sites_with_incomplete_windows_skipped"] == 1
    assert base.counts["decoys_with_incomplete_windows_skipped"] == len(everything) - len(rows) - 1


@pytest.mark.parametrize(("length", "found"), [(479, [398]), (478, [])])
def test_a_window_must_end_within_its_contig(base, length, found):
    fasta = f">c1\n{base.sequence[:length]}\n>c2\n{base.sequence}"
    assert base.true_starts(fasta, base.exons(at=[(201, 300), (401, 450)])) == found


def test_unstranded_transcripts_and_short_gaps_are_skipped_and_counted(base):
    expected = [row for row in base.sites() if row[1] != "428"]  # the unstranded one's acceptor
    unstranded = base.exons("Parent=u", at=[(101, 300), (431, 600)], strand=".")
    frameshift = base.exons("Parent=f", at=[(410, 421), (431, 500)])
    assert base.sites(annotation=base.gff + unstranded + frameshift) == expected
    assert base.counts["unstranded_transcripts_skipped"] == base.counts["short_gaps_skipped"] == 1


@pytest.mark.parametrize(
    "junctions",
    [
        "c1\t301\t400\t1\t1\t0\t9\t0\t30\nc1\t301\t433\t0\t0\t0\t2\t0\t12\n",
        "c1\t300\t400\tj1\t9\t+\nc1\t300\t433\tj2\t2\t.\n",
        "c1\t200\t450\tJUNC1\t9\t+\t200\t450\t255,0,0\t2\t100,50\t0,200\n"
        "c1\t270\t450\tJUNC2\t2\t?\t270\t450\t255,0,0\t2\t30,17\t0,163\n",
        "c1\t300\t433\tj2\t2\t.\nc1\t200\t450\tJUNC1\t9\t+\t200\t450\t0\t2\t100,50\t0,200\n",
        "c1\t200\t450\tpass_1\t0.9\t+\t300\t400\t255,0,0\t2\t100,50\t0,200\n"
        "c1\t270\t450\tpass_2\t0.6\t.\t300\t433\t255,0,0\t2\t30,17\t0,163\n",
        'track name="My junctions"\n' + BED12 + BED12.replace("+", "."),
    ],
    ids=["star", "bed6", "anchored bed12", "bed6 then bed12", "thick intron", "track name"],
)
def test_junctions_give_decoys_inside_their_introns_only(base, junctions):
    expected = [row for row in base.sites() if 300 <= int(row[1]) <= 398]
    assert base.sites(annotation=junctions) == expected
    assert base.counts["unstranded_junctions_skipped"] == base.counts["introns"] - 1


@pytest.mark.parametrize(
    ("transcript", "exon"),
    [
        ("ID=x;exception=trans-splicing", "Parent=x;exception=trans-splicing"),
        ("ID=x;exception=RNA editing,trans-splicing", "Parent=x"),
        ('transcript_id "x";', 'transcript_id "x"; exception "trans-splicing";'),
    ],
)
def test_trans_spliced_transcripts_are_skipped_and_counted(base, transcript, exon):
    rows = base.row("mRNA", 101, 900, transcript) + base.exons(exon, at=[(101, 120), (850, 900)])
    assert base.sites() == base.sites(annotation=base.gff + rows)
    assert base.counts["trans_spliced_transcripts_skipped"] == 1


def test_a_feature_may_cross_the_origin_of_a_circular_contig(base):
    circle = base.row("region", 1, 800, "ID=c1;Is_circular=true")
    annotation = circle + base.gff + base.exons("Parent=t2", at=[(700, 900)])
    assert base.sites(annotation=annotation) == base.sites()


def test_contigs_that_the_genome_lacks_are_counted(base):
    assert base.true_starts(annotation=base.gff + base.exons(contig="c9")) == [398]
    assert base.counts["introns_on_absent_contigs_skipped"] == 1


@pytest.mark.parametrize(
    ("extra", "skipped"), [((431, 500), True), ((401, 500), False), ((500, 600), False)]
)
def test_isoforms_under_one_name_give_no_decoys(base, caplog, extra, skipped):
    fasta = base.fasta + base.fasta.replace("c1", "c2")
    rows = base.sites(fasta, base.gff + base.exons(at=[extra]) + base.exons(contig="c2"))
    assert {row[0] for row in rows} == ({"c2"} if skipped else {"c1", "c2"})
    assert ("line 5: exons of one transcript overlap" in caplog.text) == skipped
    assert base.counts["transcripts_with_overlapping_exons_skipped"] == skipped


def test_a_partly_shifted_annotation_gets_a_warning(base, caplog):
    base.sites()
    assert not caplog.text
    base.sites(annotation=base.gff + base.exons("Parent=t2", at=[(202, 301), (402, 501)]))
    assert "only 1 of 2 introns read GT..AG" in caplog.text


def test_labels_that_all_read_gc_ag_fit_their_genome(base, caplog):
    fasta = f">c1\n{base.sequence[:300]}GC{base.sequence[302:]}\n"
    assert base.true_starts(fasta) == [398]
    assert not caplog.text
