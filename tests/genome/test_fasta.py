"""Contigs and regions have the right bases, however the file is cut, packed or indexed."""

import os
import tracemalloc

import numpy as np
import pysam
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fewsplice.dna import decode
from fewsplice.errors import InputError
from fewsplice.genome import fasta, regions
from fewsplice.genome.annotation import read_annotation
from fewsplice.genome.pairing import AnnotatedGenome
from fewsplice.genome.reading import rereadable
from fewsplice.genome.regions import fetch_regions

RNG = np.random.default_rng(0)
CONTIGS = {
    name: "".join(RNG.choice(list("ACGT"), length))
    for name, length in [("c1", 150_000), ("HLA:01", 120), ("c1:5-9", 30), ("last", 61)]
}


def fasta_text(contigs, width=60, line_end="\n"):
    lines = []
    for name, sequence in contigs.items():
        lines.append(f">{name} a note; #1 > 2")
        lines += [sequence[at : at + width] for at in range(0, len(sequence), width)]
    return line_end.join([*lines, ""])


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    sequences=st.lists(st.text("ACGTacgtN", max_size=50), min_size=1, max_size=4),
    width=st.integers(1, 60),
    chunk=st.integers(1, 80),
    line_end=st.sampled_from(["\n", "\r\n", " \n\n", "\n# a comment >\n"]),
)
def test_where_a_chunk_ends_does_not_matter(tmp_path_factory, sequences, width, chunk, line_end):
    path = tmp_path_factory.getbasetemp() / "chunks.fa"
    contigs = {f"c{i}": sequence for i, sequence in enumerate(sequences)}
    path.write_bytes(fasta_text(contigs, width, line_end).encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fasta, "_CHUNK", chunk)
        found = {name: decode(codes) for name, codes in fasta.read_contigs(path)}
    assert found == {name: sequence.upper() for name, sequence in contigs.items()}


@pytest.mark.parametrize("annotated", [True, False])
def test_an_annotated_genome_holds_one_copy_of_one_contig(base, annotated):
    filler = "ACGT" * 2_000_000
    genome, annotation = base.files(f"{base.fasta}{filler}\n>c2\n{filler}")
    known = read_annotation(annotation) if annotated else None
    introns = []
    tracemalloc.start()
    for block, strands in AnnotatedGenome(genome, known):
        introns.append([len(strand.introns) for strand in strands])
        del block, strands
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert introns == [[annotated, 0], [0, 0]]
    assert peak < 1.4 * len(filler)


def test_a_pipe_can_be_read_twice_through_a_copy(tmp_path):
    reader, writer = os.pipe()
    os.write(writer, b">c1\nACGT\n")
    os.close(writer)
    with rereadable(tmp_path / f"/dev/fd/{reader}") as copy:
        assert [decode(dict(fasta.read_contigs(copy))["c1"]) for _ in range(2)] == ["ACGT"] * 2
    os.close(reader)
    assert not copy.exists()


def write_genome(path, text, form):
    if form == "bgzip":
        with pysam.BGZFile(str(path), "wb") as file:
            file.write(text.encode())
    else:
        path.write_bytes(text.encode())


@pytest.fixture(params=["streamed", "plain", "crlf", "bgzip"])
def genome(request, tmp_path):
    path = tmp_path / "genome.fa"
    line_end = "\r\n" if request.param == "crlf" else "\n"
    write_genome(path, fasta_text(CONTIGS, line_end=line_end), request.param)
    if request.param != "streamed":
        pysam.faidx(str(path))
    return path


def fetched(genome, *texts, flank=0):
    found = fetch_regions(genome, texts, flank)
    return [(r.contig, r.start, r.end, r.length, r.first, decode(r.codes)) for r in found]


def expected(name, start, end, flank=0, contigs=CONTIGS):
    first = max(start - flank, 0)
    return name, start, end, len(contigs[name]), first, contigs[name][first : end + flank]


def test_regions_are_read_as_samtools_reads_them(genome, monkeypatch):
    before = set(genome.parent.iterdir())
    if len(before) > 1:
        monkeypatch.delattr(regions, "stream_contigs")
    for text, place in {
        "c1:140,001-140,100": ("c1", 140_000, 140_100),
        "c1:149990": ("c1", 149_989, 150_000),
        "c1:-7": ("c1", 0, 7),
        "last:2-999": ("last", 1, 61),
        "HLA:01": ("HLA:01", 0, 120),
        "HLA:01:3-3": ("HLA:01", 2, 3),
        "{c1}:5-9": ("c1", 4, 9),
        "{c1:5-9}": ("c1:5-9", 0, 30),
    }.items():
        assert fetched(genome, text, flank=20) == [expected(*place, flank=20)]
    assert fetched(genome, "last", "c1:50-70", "c1:1-10", "c1:60-80") == [
        expected("c1", 0, 10),
        expected("c1", 49, 80),
        expected("last", 0, 61),
    ]
    assert set(genome.parent.iterdir()) == before


def test_a_bad_region_is_refused(genome):
    for text, message in {
        "c2:1-9": "has no contig 'c2'",
        "c1:1..9": "has no contig.*FIRST-LAST",
        "c1:9-3": "ends before it starts",
        "last:62-70": r"past the end.*\(61 bases",
        "c1:5-9": r"write \{c1:5-9\} or \{c1\}:5-9",
    }.items():
        with pytest.raises(InputError, match=message):
            fetched(genome, text)


CHANGES = {
    "longer first contig": (CONTIGS | {"c1": "ACG" + CONTIGS["c1"]}, 60),
    "shorter contigs": ({name: sequence[:-1] for name, sequence in CONTIGS.items()}, 60),
    "other line width": (CONTIGS, 61),
    "other order": (dict(reversed(CONTIGS.items())), 60),
    "other bases": ({name: sequence[::-1] for name, sequence in CONTIGS.items()}, 60),
    "new contig": (CONTIGS | {"new": "ACGTACGTACGT"}, 60),
}


@pytest.mark.parametrize("form", ["plain", "bgzip"])
@pytest.mark.parametrize("change", CHANGES)
def test_a_stale_index_gives_no_wrong_base_even_if_it_looks_new(tmp_path, form, change):
    path = tmp_path / "genome.fa"
    write_genome(path, fasta_text(CONTIGS), form)
    pysam.faidx(str(path))
    indexes = {index: index.read_bytes() for index in tmp_path.glob("genome.fa.*")}
    contigs, width = CHANGES[change]
    write_genome(path, fasta_text(contigs, width), form)
    os.utime(path, (0, 0))
    for name, sequence in contigs.items():
        start = len(sequence) // 2
        found = fetched(path, f"{{{name}}}:{start + 1}")
        assert found == [expected(name, start, len(sequence), contigs=contigs)]
    assert {index: index.read_bytes() for index in tmp_path.glob("genome.fa.*")} == indexes


def test_a_missing_half_of_an_index_is_not_written(tmp_path):
    path = tmp_path / "genome.fa.gz"
    write_genome(path, fasta_text(CONTIGS), "bgzip")
    pysam.faidx(str(path))
    (tmp_path / "genome.fa.gz.gzi").unlink()
    assert fetched(path, "last") == [expected("last", 0, 61)]
    assert not (tmp_path / "genome.fa.gz.gzi").exists()
