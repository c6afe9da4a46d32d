"""Junctions and reads as people have them, one file or many."""

import pysam
import pytest

from fewsplice.cli import main
from fewsplice.dna import decode, encode, reverse_complement
from fewsplice.errors import InputError
from fewsplice.genome.annotation import read_annotation
from fewsplice.genome.bed import write_sites
from fewsplice.genome.pairing import AnnotatedGenome

BED6 = "c1\t300\t400\tj\t1\t+\n"
HINT = "c1\tb2h\tintron\t301\t400\t0\t.\t.\tmult=3;pri=4;src=E\n"
JUNCTIONS = {
    "star with no strand": "c1\t301\t400\t0\t0\t0\t2\t0\t12\n",
    "bed3": "c1\t300\t400\n",
    "bed4": "c1\t300\t400\t.\n",
    "bed5 with column names": "chrom\tstart\tend\tname\treads\nc1\t300\t400\tj\t7\n",
    "hisat2": "c1\t299\t400\t+\n",
    "hisat2 with no strand at first": "c1\t299\t400\t.\n" * 3 + "c1\t299\t400\t+\n",
    "hints": HINT,
    "hints of other kinds too": HINT + HINT.replace("intron\t301", "exon\t351"),
}


def write(folder, *texts):
    paths = [folder / f"labels{number}" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    return paths


def true_starts(base, annotation, **settings):
    output = base.folder / "out.bed"
    base.counts = write_sites(base.files()[0], annotation, output, **settings)
    rows = [line.split("\t") for line in output.read_text().splitlines()]
    return [int(row[1]) for row in rows if row[4] == "1"]


def listed(genome, paths, **settings):
    """Each intron's start, end, strand and transcripts."""
    [(block, introns, names)] = AnnotatedGenome(
        genome, read_annotation(paths, **settings)
    ).introns()
    offset = block.offsets[0]
    return [
        (start - offset, end - offset, strand, own)
        for (_, strand, start, end, _), own in zip(introns.tolist(), names, strict=True)
    ]


@pytest.mark.parametrize("form", JUNCTIONS)
def test_junction_forms_give_the_same_sites(base, form):
    assert base.sites(annotation=JUNCTIONS[form]) == base.sites(annotation=BED6)


@pytest.mark.parametrize(("ends", "strand"), [("GTAG", 1), ("GCAG", 1), ("ATAC", 1), ("GAAG", 0)])
def test_the_genome_settles_a_strand(base, ends, strand):
    sequence = f"{base.sequence[:500]}{ends[:2]}{'C' * 96}{ends[2:]}{base.sequence[600:]}"
    genome, path = base.files(f">c1\n{sequence}", "c1\t300\t400\nc1\t500\t600\n")
    assert listed(genome, path) == [(300, 400, 1, []), (500, 600, strand, [])]
    mirrored = decode(reverse_complement(encode(sequence.encode())))
    genome, path = base.files(f">c1\n{mirrored}", "c1\t400\t500\nc1\t200\t300\n")
    assert listed(genome, path) == [(200, 300, -strand, []), (400, 500, -1, [])]


def test_a_source_can_choose_hints_over_gene_models(base):
    hint = HINT.replace("400", "430")
    assert base.true_starts(annotation=base.gff + hint, sources=["b2h"]) == [428]
    assert base.true_starts(annotation=base.gff + hint) == [398]


def test_every_annotation_on_the_command_line_is_read(base, capfd):
    first, second = write(base.folder, BED6, "c1\t301\t430\t1\t1\t0\t9\t0\t30\n")
    arguments = ["--genome", base.files()[0], "--annotation", first, "--annotation", second]
    assert main(["sites", *map(str, arguments), "-o", "-"]) == 0
    rows = [line.split("\t") for line in capfd.readouterr().out.splitlines()]
    assert [row[1] for row in rows if row[4] == "1"] == ["398", "428"]


def test_files_may_mix_formats_and_reuse_names(base):
    other = base.exons(at=[(201, 300), (431, 500)], contig="chrc1")
    paths = write(base.folder, base.gff, other, "c1\t300\t400\n", "")
    assert true_starts(base, paths, sources=["test"]) == [398, 428]
    assert (base.counts["introns"], base.counts["gt_ag_introns"]) == (2, 2)
    assert not read_annotation(paths).junctions_only


@pytest.mark.parametrize(
    ("bad", "message"),
    [("c1\t301\t401\n", "labels1: only 0 of 1"), ("X\t300\t400\n", "in common.*labels1 has 'X'")],
)
def test_a_good_file_does_not_hide_a_bad_one(base, bad, message):
    with pytest.raises(InputError, match=message):
        true_starts(base, write(base.folder, BED6 + BED6.replace("400", "430"), bad))


def test_introns_are_listed_once_with_their_transcripts(base):
    gff = (
        base.exons("Parent=t1,t%2C2")
        + base.exons("Parent=g;transcript_id=t3", at=[(201, 300), (434, 500)])
        + base.exons("Parent=g;transcript_id=t4")
    )
    gtf = base.exons('gene_id "a"; transcript_id "u";') + base.exons(
        'gene_id "b"; transcript_id "u"'
    )
    bed = "c1\t200\t500\tv\t0\t+\t200\t500\t0\t2\t100,100\t0,200\n"
    paths = write(base.folder, gff, gtf, bed, "c1\t300\t400\nc1\t300\t433\nc1\t303\t433\n")
    assert listed(base.files()[0], paths) == [
        (300, 400, 1, ["t,2", "t1", "t4", "u", "v"]),
        (300, 433, 1, ["t3"]),
        (303, 433, 0, []),
    ]


def alignments(base, reads, form="bam"):
    """`reads` are (how many, flag, mapping quality, 1-based position, CIGAR)."""
    genome, _ = base.files()
    sam, path = base.folder / "reads.sam", base.folder / "reads"
    lines = ["@HD\tVN:1.6\n@SQ\tSN:c1\tLN:800\n"]
    for count, flag, quality, position, cigar in reads:
        read = pysam.AlignedSegment()
        read.cigarstring = cigar
        bases = "A" * read.infer_query_length()
        lines += [f"r\t{flag}\tc1\t{position}\t{quality}\t{cigar}\t*\t0\t0\t{bases}\t*\n"] * count
    sam.write_text("".join(lines))
    if form == "sam":
        return sam
    reference = base.folder / "gone.fa"
    reference.write_bytes(genome.read_bytes())
    options = ["--no-PG", "-O", form, "-T", str(reference), "-o", str(path)]
    pysam.view(*options, str(sam), catch_stdout=False)
    for each in base.folder.glob("gone.*"):
        each.unlink()
    return path


SOUND = (2, 0, 60, 281, "3S10=1X2I2D7M100N20M")


@pytest.mark.parametrize("form", ["sam", "bam", "cram"])
def test_reads_give_their_junctions_with_no_reference(base, monkeypatch, form):
    path = alignments(base, [SOUND, (5, 0, 60, 1, "50M")], form)
    monkeypatch.setenv("REF_PATH", str(base.folder / "no references"))
    assert true_starts(base, path) == [398]


@pytest.mark.parametrize(
    ("others", "by_default", "with_one_read"),
    [
        ([(2, 16, 60, 281, "20M130N8M")], True, True),
        ([(1, 0, 60, 281, "20M130N20M")], False, True),
        ([(9, 0, 60, 281, "20M130N7M")], False, True),
        ([(9, 0, 1, 281, "20M130N20M")], False, True),
        ([(2, 0, 60, 281, "20M130N20M"), (99, *SOUND[1:])], False, True),
        ([(9, flag, 60, 281, "20M130N20M") for flag in (0x100, 0x200, 0x400)], False, False),
    ],
    ids=["two", "one", "short anchor", "multi-mapped", "rare beside a rival", "flagged"],
)
def test_a_junction_needs_firm_support(base, others, by_default, with_one_read):
    path = alignments(base, [SOUND, *others])
    assert true_starts(base, path) == [398, 428][: 1 + by_default]
    assert true_starts(base, path, min_reads=1) == [398, 428][: 1 + with_one_read]


def test_too_few_reads_name_the_way_out(base):
    with pytest.raises(InputError, match=r"few reads skipped: 1.*--min-reads 1"):
        true_starts(base, alignments(base, [(1, *SOUND[1:])]))
    with pytest.raises(InputError, match="found 0 introns"):
        true_starts(base, alignments(base, [(5, 0, 60, 1, "50M")]))


@pytest.mark.parametrize(("form", "lost"), [("bam", 28), ("bam", 50), ("cram", 38), ("cram", 60)])
def test_truncated_reads_are_refused(base, form, lost):
    path = alignments(base, [SOUND], form)
    path.write_bytes(path.read_bytes()[:-lost])
    with pytest.raises(InputError, match="truncated"):
        true_starts(base, path)


@pytest.mark.parametrize("form", ["bam", "cram"])
def test_reads_given_as_the_genome_are_named(base, form):
    with pytest.raises(InputError, match=f"is a {form.upper()} file.*as the annotation"):
        write_sites(alignments(base, [SOUND], form), base.files()[1], base.folder / "out.bed")
