"""Training from a FASTA file alone, on simulated genomes with and without their oddities."""

from dataclasses import replace

import numpy as np
import pytest

from fewsplice.annotate.evaluate import evaluate
from fewsplice.annotate.train import train
from fewsplice.dna import SITE_KINDS, decode, encode, reverse_complement
from fewsplice.errors import InputError
from fewsplice.genemodel.checks import code_warning
from fewsplice.genemodel.genetic_code import CODONS
from fewsplice.genemodel.stretches import Stretches
from fewsplice.genome.fasta import read_contigs
from fewsplice.genome.simulation import make_species, simulate_contigs

GENES = 200
SPECIES = make_species(0, "a", 0.3)


def write_genome(folder, change, extra=""):
    """`change` edits a strand, given a gene's coding places and the starts of its introns."""
    fasta, rows = [], []
    contigs = simulate_contigs(SPECIES, GENES, np.random.default_rng(0))
    for number, (codes, genes) in enumerate(contigs):
        for index, gene in enumerate(genes):
            coding = np.array(gene.coding)
            if gene.strand == "-":
                codes, coding = reverse_complement(codes), len(codes) - coding[:, ::-1]
            change(codes, np.concatenate([np.arange(*piece) for piece in coding]), coding[:-1, 1])
            if gene.strand == "-":
                codes = reverse_complement(codes)
            rows += [
                f"c{number}\t.\tCDS\t{a + 1}\t{b}\t.\t{gene.strand}\t.\tParent=t{number}.{index}\n"
                for a, b in gene.coding
            ]
        fasta.append(f">c{number}\n{decode(codes)}\n")
    (folder / "genome.fa").write_text("".join(fasta) + extra)
    (folder / "genes.gff3").write_text("".join(rows))
    return folder / "genome.fa", folder / "genes.gff3"


def strong_gc_donors(codes, places, introns):
    for start in introns[:1]:
        if decode(codes[start - 2 : start]) == "AG":
            codes[start : start + 6] = encode(b"GCAAGT")


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    files = write_genome(tmp_path_factory.mktemp("plain"), strong_gc_donors)
    model = train(files[0])
    return model, evaluate(model, *files).sites, files


@pytest.mark.parametrize("kind", SITE_KINDS)
def test_it_is_accurate_and_calibrated_and_knows_it(plain, kind):
    model, sites, _ = plain
    assert model.origin["warnings"] == []
    assert sites[kind].auprc_genome > 0.85
    assert model.origin["sites"][kind]["trust"] == pytest.approx(sites[kind].auprc_genome, abs=0.1)
    assert sites[kind].expected_sites == pytest.approx(sites[kind].true_sites, rel=0.5)


def test_gc_donors_are_found(plain):
    gc_donors = plain[1]["gc_donor"]
    calls, right = gc_donors.calls(0.3)
    assert gc_donors.true_sites >= 15
    assert right >= 0.7 * max(gc_donors.true_sites, calls)


def test_satellites_and_telomeres_change_neither_the_fit_nor_the_count(plain, tmp_path):
    model, sites, files = plain
    repeats = f">satellite\n{'GGAAT' * 400_000}\n>telomere\n{'ttaggg' * 30_000}\n"
    misled = train(write_genome(tmp_path, strong_gc_donors, repeats)[0])
    assert misled.origin["repeat_share"] > 0.6
    for kind, tally in list(evaluate(misled, *files).sites.items())[:2]:
        assert tally.auprc_genome == pytest.approx(sites[kind].auprc_genome, abs=0.015)
        expected = model.origin["sites"][kind]["expected_sites"]
        assert misled.origin["sites"][kind]["expected_sites"] == pytest.approx(expected, rel=0.15)


def test_dna_with_no_genes_is_a_failed_fit(tmp_path, caplog):
    codes = np.random.default_rng(0).integers(4, size=300_000, dtype=np.uint8)
    (tmp_path / "genome").write_text(f">c\n{decode(codes)}\n")
    model = train(tmp_path / "genome")
    assert "the fit has failed" in caplog.text
    assert model.origin["sites"]["donor"]["trust"] is None


def warning_under(code, model, stop, spell=lambda codon: codon):
    """What is said of 300 unspliced genes of the model's species."""
    rng, parts = np.random.default_rng(0), []
    for _ in range(300):
        codons = rng.choice(CODONS, 300, p=SPECIES.codons)
        gene = "".join(["ATG", *map(spell, codons), rng.choice(stop)])
        parts += [encode(gene.encode()), rng.integers(4, size=400, dtype=np.uint8)]
    genes = replace(model.gene_model.genes, genetic_code=code)
    return code_warning(genes, Stretches.join([np.concatenate(parts)]))


def test_a_ciliate_s_code_is_used_and_its_absence_noticed(tmp_path):
    def spell(codon):
        return {"CAA": "TAA", "CAG": "TAG"}.get(codon, codon)

    def as_a_ciliate(codes, places, introns):
        for codon in places.reshape(-1, 3):
            codes[codon] = encode(spell(decode(codes[codon])).encode())
        codes[places[-3:]] = encode(b"TGA")

    files = write_genome(tmp_path, as_a_ciliate)
    model = train(files[0], genetic_code=6)
    assert model.origin["warnings"] == []
    assert evaluate(model, *files).sites["donor"].auprc_genome > 0.85
    assert warning_under(6, model, ["TGA"], spell) is None
    advice = warning_under(1, model, ["TGA"], spell)
    assert advice == "genes run through TAA and TAG, against genetic code 1; try --genetic-code 6"


def test_the_standard_code_is_noticed_too(plain):
    stops = ["TAA", "TAG", "TGA"]
    assert warning_under(1, plain[0], stops) is None
    assert warning_under(6, plain[0], stops).endswith("try --genetic-code 1")


def test_an_unknown_genetic_code_is_refused_at_once():
    with pytest.raises(InputError, match="one of NCBI's tables 1, 2"):
        train("absent.fa", genetic_code=7)


def test_a_satellite_with_a_long_gap_fails_and_its_candidates_are_counted(tmp_path):
    (tmp_path / "genome").write_text(f">c\n{'CAG' * 1000}{'N' * 200_000}\n")
    origin = train(tmp_path / "genome", fast=True).origin
    assert origin["failed"] and 0 <= origin["coding_share"] <= 1
    assert origin["sites"]["acceptor"]["candidates"] == 1000


def test_a_sound_fit_on_short_contigs_is_not_called_failed(real_data, tmp_path):
    [(_, codes)] = read_contigs(real_data / "c_elegans/genome.fa.gz")
    starts = range(3_000_000, 6_000_000, 500)
    records = (f">c{start}\n{decode(codes[start : start + 500])}\n" for start in starts)
    (tmp_path / "genome").write_text("".join(records))
    assert not train(tmp_path / "genome").origin["failed"]
