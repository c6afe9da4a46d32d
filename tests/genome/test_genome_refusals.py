"""Bad files get one line that names the cause, and leave no output."""

import bz2
import gzip
import shutil
from pathlib import Path

import pytest

from fewsplice.errors import InputError
from fewsplice.genome import fasta
from fewsplice.genome.bed import write_sites
from fewsplice.genome.reading import MAX_LINE_LENGTH
from fewsplice.genome.writing import open_output

PAGE = "<!DOCTYPE html>\n<html><body>404</body></html>\n"
ENDLESS = "A" * (MAX_LINE_LENGTH + 1)


def damaged(text):
    packed = bytearray(gzip.compress(text.encode()))
    packed[20:40] = bytes(20)
    return bytes(packed)


def archived(base, form):
    """The genome in an archive, which is made beside the test's folder."""
    base.files()
    name = base.folder.with_name(f"{base.folder.name}-archive")
    return Path(shutil.make_archive(name, form, base.folder, "genome.fa")).read_bytes()


def bgzf_without_its_end(base):
    with open_output(base.folder / "whole.gz") as file:
        file.write(base.gff.encode())
    content = (base.folder / "whole.gz").read_bytes()
    (base.folder / "whole.gz").unlink()
    return content[:-28]


# name: (the genome and the annotation, None for the plain one; the message)
CASES = {
    "no common name": (lambda b: (None, b.exons(contig="X")), "in common.*'c1'.*'X'"),
    "past the end": (
        lambda b: (None, b.gff + b.row("exon", 700, 801, "Parent=t1")),
        "line 5.*'c1'.*another assembly.*circular",
    ),
    "shifted": (lambda b: (">c1\nCCC" + b.sequence, None), r"0 of 1 introns \(0%\).*assembly"),
    "no introns": (lambda b: (None, b.exons(at=[(201, 500)])), "found 0 introns.*at least 1"),
    "empty annotation": (lambda b: (None, ""), "found 0 introns"),
    "empty genome": (lambda b: ("", None), "genome.fa: holds no FASTA record"),
    "truncated gzip": (
        lambda b: (gzip.compress(b.fasta.encode())[:-30], None),
        "genome.fa.*truncated",
    ),
    "truncated bzip2": (lambda b: (None, bz2.compress(b.gff.encode())[:-9]), "gff3.*truncated"),
    "damaged gzip": (lambda b: (damaged(b.fasta), None), "genome.fa"),
    "page as genome": (lambda b: (PAGE, None), "genome.fa.*HTML"),
    "page as annotation": (lambda b: (None, PAGE), "genes.gff3.*HTML"),
    "protein": (lambda b: (">c1\nMKVLEEFQ*\n", None), "genome.fa.*protein"),
    "rows after the sequence": (lambda b: (b.fasta + b.gff, None), "'c1': annotation rows follow"),
    "fastq": (lambda b: ("@r1\nACGT\n+\nIIII\n", None), "genome.fa: is not FASTA"),
    "swapped": (lambda b: (b.gff, b.fasta), "genes.gff3.*swapped"),
    "annotation twice": (lambda b: (b.gff, b.gff), "genome.fa.*swapped"),
    "name twice": (lambda b: (b.fasta * 2, None), "genome.fa.*'c1' occurs twice"),
    "no name": (lambda b: (">\nACGT\n", None), "no name"),
    "binary": (lambda b: (bytes(100), None), "binary"),
    "2bit": (lambda b: (b"\x43\x27\x41\x1a" + bytes(40), None), "2bit file.*twoBitToFa"),
    "zip": (lambda b: (archived(b, "zip"), None), "zip archive.*unzip"),
    "tar": (lambda b: (None, archived(b, "tar")), "tar archive.*tar -xf"),
    "tar.gz": (lambda b: (archived(b, "gztar"), None), "tar archive"),
    "bgzip that was stopped": (lambda b: (None, bgzf_without_its_end(b)), "gff3.*truncated"),
    "utf-16": (lambda b: (None, b.gff.encode("utf-16")), "UTF-16"),
    "cut row": (lambda b: (None, b.gff + "c1\ttest\texon\t6"), "line 5.*cut short"),
    "bad number": (lambda b: (None, b.gff + b.exons(at=[("6e2", 700)])), "line 5: '6e2'"),
    "huge number": (lambda b: (None, b.gff + b.exons(at=[(1, 10**30)])), "line 5.*coordinate"),
    "backwards": (
        lambda b: (None, b.exons(at=[(300, 201)])),
        "0 introns.*line 1: the start is.*past the end",
    ),
    "bed3 of exons": (lambda b: (None, "c1\t200\t300\n"), "rows are not introns"),
    "star's own four columns": (lambda b: (None, "c1\t301\t400\t+\n"), "read as HISAT2's"),
    "bed6 of exons": (lambda b: (None, "c1\t200\t300\te\t0\t+\n"), "rows are not introns"),
    "regtools table": (
        lambda b: (None, "c1\t300\t401\tJUNC1\t9\t+\tGT-AG\t0\t0\t0\tDA\t1\t1\t1\n"),
        "rows are not introns",
    ),
    "other row types": (lambda b: (None, b.exons(kind="HSP")), "0 introns.*not 'HSP'"),
    "bed blocks": (
        lambda b: (None, "c1\t200\t500\tt\t0\t+\t200\t500\t0\t3\t100,100\t0,200\n"),
        "line 1.*blocks",
    ),
    "bed after gff": (
        lambda b: (None, b.gff + "c1\t200\t500\tt\t0\t+\t200\t500\t0\t2\t100,70\t0,230\n"),
        "line 5: is not a GFF3",
    ),
    "bad row after a fasta tail": (
        lambda b: (None, b.gff + b.fasta + b.exons(at=[(300, 201)])),
        "line 7: the start is",
    ),
    "genepred": (
        lambda b: (None, "t1\tc1\t+\t200\t500\t200\t500\t2\t200,400,\t300,500,\n"),
        "is not GFF3.*line 1",
    ),
    "long annotation line": (lambda b: (None, b.gff + ENDLESS), "line 5: over the limit"),
    "long first header": (lambda b: (">" + ENDLESS, None), "header 1: over the limit"),
    "long later header": (lambda b: (b.fasta + ">" + ENDLESS, None), "header 2: over the limit"),
}


@pytest.mark.parametrize("case", CASES)
def test_refusal(base, case):
    contents, message = CASES[case]
    with pytest.raises(InputError, match=message) as error:
        base.sites(*contents(base))
    assert "\n" not in str(error.value)
    assert {path.name for path in base.folder.iterdir()} == {"genome.fa", "genes.gff3"}


def test_a_long_contig_is_refused(base, monkeypatch):
    monkeypatch.setattr(fasta, "MAX_CONTIG_LENGTH", 500)
    with pytest.raises(InputError, match="limit of 500 bases"):
        base.sites()


def test_an_absent_source_lists_those_present(base):
    with pytest.raises(InputError, match=r"'WormBase'.*'test'"):
        base.sites(sources=["WormBase"])


def test_a_missing_file_is_named(base):
    with pytest.raises(InputError, match=r"absent\.fa: cannot be read"):
        write_sites(base.folder / "absent.fa", base.files()[1], base.folder / "out.bed")


def test_an_input_is_never_overwritten(base):
    genome, annotation = base.files()
    with pytest.raises(InputError, match="also an input"):
        write_sites(genome, annotation, annotation)
    assert annotation.read_text() == base.gff
