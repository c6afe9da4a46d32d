import shutil

import numpy as np
import pytest

from fewsplice.genome.bed import write_sites
from fewsplice.genome.dataset import dataset_from_genome


class Base:
    """One 800-nt contig `c1` with exons 201-300 and 401-500 on +, and ways to vary it."""

    def __init__(self, folder):
        self.folder = folder
        letters = np.random.default_rng(0).choice(list("ACGT"), 800)
        letters[300:302], letters[398:400], letters[428:430] = list("GT"), list("AG"), list("AG")
        self.sequence = "".join(letters)
        self.fasta = f">c1\n{self.sequence}\n"
        self.gff = (
            self.row("gene", 201, 500, "ID=g1")
            + self.row("mRNA", 201, 500, "ID=t1;Parent=g1")
            + self.exons()
        )

    @staticmethod
    def row(kind, start, end, attributes, strand="+", source="test", contig="c1"):
        return f"{contig}\t{source}\t{kind}\t{start}\t{end}\t.\t{strand}\t.\t{attributes}\n"

    def exons(self, attributes="Parent=t1", kind="exon", at=((201, 300), (401, 500)), **columns):
        return "".join(self.row(kind, start, end, attributes, **columns) for start, end in at)

    def files(self, fasta=None, annotation=None):
        paths = self.folder / "genome.fa", self.folder / "genes.gff3"
        contents = self.fasta if fasta is None else fasta, annotation
        for path, content in zip(paths, contents, strict=True):
            content = self.gff if content is None else content
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return paths

    def sites(self, fasta=None, annotation=None, **settings):
        """The BED rows; the counts are left in `self.counts`."""
        output = self.folder / "sites.bed"
        self.counts = write_sites(*self.files(fasta, annotation), output, **settings)
        return [line.split("\t") for line in output.read_text().splitlines()]

    def true_starts(self, fasta=None, annotation=None, **settings):
        return [int(row[1]) for row in self.sites(fasta, annotation, **settings) if row[4] == "1"]

    def windows(self, fasta=None, annotation=None, **settings):
        files = self.files(fasta, annotation)
        return dataset_from_genome(*files, imbalance=5, **settings).windows.tolist()


@pytest.fixture
def base(tmp_path):
    return Base(tmp_path)


@pytest.fixture
def gffread():
    return shutil.which("gffread") or pytest.skip("needs gffread")
