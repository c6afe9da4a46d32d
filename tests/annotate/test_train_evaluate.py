import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from fewsplice.annotate import sampling
from fewsplice.annotate.calibration import Outcomes, calibrate, probabilities, usual_calibrations
from fewsplice.annotate.evaluate import evaluate
from fewsplice.annotate.loci import overlapping
from fewsplice.annotate.model import SpliceModel
from fewsplice.annotate.scan import scan
from fewsplice.annotate.train import train
from fewsplice.cli import main
from fewsplice.dna import SITE_KINDS, decode, encode, reverse_complement
from fewsplice.errors import InputError
from fewsplice.files import sha256_of
from fewsplice.genemodel.settings import Settings
from fewsplice.genome.annotation import read_annotation
from fewsplice.genome.bed import write_sites
from fewsplice.genome.fasta import read_contigs
from fewsplice.genome.intervals import merge
from fewsplice.genome.pairing import AnnotatedGenome
from fewsplice.steps import simulate


def run(command, **options):
    return main([command, *(f"--{name}={value}" for name, value in options.items())])


def table(path):
    return [line.split("\t") for line in path.read_text().splitlines()]


@pytest.fixture(scope="module")
def result(organism):
    return evaluate(organism.model, organism.genome, organism.annotation)


@pytest.fixture(scope="module")
def relative(tmp_path_factory):
    files = [tmp_path_factory.mktemp("relative") / name for name in ("genome.fa", "genes.gff3")]
    simulate.main(*files, name="b", seed=0, genes=15, divergence=0.3)
    return files


@pytest.mark.parametrize("kind", SITE_KINDS)
def test_ten_genes_give_an_accurate_calibrated_model(organism, result, kind):
    sites = result.sites[kind]
    assert sites.auprc > 0.6
    assert organism.model.origin["sites"][kind]["auprc"] == pytest.approx(sites.auprc, abs=0.15)
    assert sites.expected_sites == pytest.approx(sites.true_sites, rel=0.35)
    share = sites.true_sites / sites.counts.sum()
    assert organism.model.calibrations[kind].base_rate == pytest.approx(share, rel=0.35)
    assert organism.model.origin["sites"][kind]["trust"] == pytest.approx(
        sites.auprc_genome, abs=0.1
    )


@pytest.mark.parametrize("kind", SITE_KINDS)
def test_evaluate_agrees_with_scan_sites_and_scikit_learn(organism, result, tmp_path, kind):
    scan(organism.model, organism.genome, tmp_path / "scores", threshold=0)
    write_sites(organism.genome, organism.annotation, tmp_path / "sites", kind)
    labels = {tuple(row[:2]): int(row[4]) for row in table(tmp_path / "sites")}
    genes = [row for row in table(organism.few) if row[2:3] == ["gene"]]
    trained = {(row[0], str(at)) for row in genes for at in range(int(row[3]) - 1, int(row[4]) - 1)}
    bases = {name: decode(codes) for name, codes in read_contigs(organism.genome)}
    scores = {
        tuple(row[:2]): float(row[6])
        for row in table(tmp_path / "scores")
        if row[3] == kind and bases[row[0]][int(row[1]) : int(row[2])] != "GC"
    }

    def area(sites):
        sites = sites - trained
        truth = [labels.get(site, 0) for site in sites]
        return pytest.approx(average_precision_score(truth, [scores[s] for s in sites]), abs=1e-3)

    sites = result.sites[kind]
    assert (result.loci, result.loci_left_out) == (60, 10)
    assert sites.true_sites + sites.decoys == len(labels.keys() - trained)
    assert (sites.auprc, sites.auprc_genome) == (area(labels.keys()), area(scores.keys()))


def test_training_loci_are_known_on_renamed_contigs(organism, tmp_path):
    for path in (organism.genome, organism.annotation):
        (tmp_path / path.name).write_text(path.read_text().replace("simulated", "scaffold"))
    assert (
        evaluate(organism.model, tmp_path / "genome.fa", tmp_path / "all.gff3").loci_left_out == 10
    )


def test_training_loci_are_known_on_changed_contigs(organism, tmp_path):
    genome = tmp_path / "genome.fa"
    genome.write_text(organism.genome.read_text().replace("\n>", "A\n>"))
    assert evaluate(organism.model, genome, organism.annotation).loci_left_out == 10


def test_a_source_s_loci_are_known_on_a_contig_that_changed_before_more_training(
    organism, tmp_path
):
    genome = tmp_path / "genome.fa"
    genome.write_text(organism.genome.read_text().replace("\n>", "A\n>"))
    few = AnnotatedGenome(genome, read_annotation(organism.few))
    one_locus = sampling.sample_genome(few, Settings(), 0).loci[:1]
    source = organism.model
    replace(
        source,
        trained_loci=one_locus,
        trained_sites=source.trained_sites[:0],
        source_trainings=source.trainings,
    ).save(tmp_path / "model")
    model = SpliceModel.load(tmp_path / "model")
    assert evaluate(model, genome, organism.annotation).loci_left_out == 10


def test_a_gene_s_junctions_are_one_locus_and_a_long_junction_joins_none(organism, tmp_path):
    known = read_annotation(organism.few)
    rows = [(start, end, strand) for _, strand, start, end, _ in known.introns.tolist()]

    def loci(junctions):
        lines = (f"{known.contigs[0]}\t{a}\t{b}\tj\t1\t{'.+-'[s]}\n" for a, b, s in junctions)
        (tmp_path / "junctions").write_text("".join(lines))
        genome = AnnotatedGenome(organism.genome, read_annotation(tmp_path / "junctions"))
        return len(sampling.sample_genome(genome, Settings(), 0).loci)

    assert 5 <= loci([*rows, (min(rows)[0], max(rows)[1], 1)]) <= loci(rows) <= 12 < len(rows)


def test_a_genome_with_no_known_base_is_refused(tmp_path):
    (tmp_path / "genome").write_text(">c\nNNNNNNNN\n")
    with pytest.raises(InputError, match="has no A, C, G or T"):
        train(tmp_path / "genome")


def test_a_bad_output_is_refused_before_the_genome_is_read(tmp_path, capsys):
    assert run("train", genome=tmp_path / "absent.fa", output=tmp_path) == 1
    assert "is a folder" in capsys.readouterr().err


def test_another_organism_with_the_same_contig_names_loses_no_locus(organism, relative):
    assert evaluate(organism.model, *relative).loci_left_out == 0


def test_the_area_among_all_candidates_is_called_low_if_many_loci_are_left_out(
    organism, relative, capsys
):
    for files, is_low in ((organism.genome, organism.annotation), True), (relative, False):
        assert run("evaluate", model=organism.model_file, genome=files[0], annotation=files[1]) == 0
        assert ("auprc_genome is too low" in capsys.readouterr().err) == is_low


def test_evaluating_on_the_training_genes_is_refused(organism):
    with pytest.raises(InputError, match="10 of its 10 loci were left out"):
        evaluate(organism.model, organism.genome, organism.few)


def test_one_junction_and_a_source_model_are_enough(organism, relative, tmp_path, capsys):
    genome, annotation = relative
    known = read_annotation(annotation)
    contig, strand, start, end, _ = known.introns[0].tolist()
    junction, model = tmp_path / "junction.bed", tmp_path / "model"
    junction.write_text(f"{known.contigs[contig]}\t{start}\t{end}\tj\t1\t{'.+-'[strand]}\n")
    files = {"genome": genome, "annotation": junction, "source": organism.model_file}
    assert run("train", **files, output=model) == 0
    assert "held-out" not in capsys.readouterr().out
    assert SpliceModel.load(model).origin["source_model"] == organism.model.origin

    assert run("evaluate", model=model, genome=genome, annotation=annotation) == 0
    printed = capsys.readouterr()
    header, *rows = (line.split("\t") for line in printed.out.splitlines())
    assert header == ["site", "true_sites", "decoys", "auprc", "auprc_genome"]
    assert [row[0] for row in rows] == list(SITE_KINDS)
    assert all(float(row[3]) > 0.4 for row in rows)
    assert "left out 1 of 15 loci" in printed.err


def test_training_again_gives_the_same_bytes(organism, tmp_path):
    train(organism.genome, organism.few).save(tmp_path / "model")
    assert (tmp_path / "model").read_bytes() == organism.model_file.read_bytes()


def test_one_intron_trains_the_same_model_from_either_strand(tmp_path):
    codes = np.random.default_rng(0).integers(4, size=800, dtype=np.uint8)
    codes[300:302], codes[398:400] = encode(b"GT"), encode(b"AG")
    genome, annotation = tmp_path / "genome.fa", tmp_path / "genes.bed"
    scores = []
    for bases, start, strand in ((codes, 200, "+"), (reverse_complement(codes), 300, "-")):
        genome.write_text(f">c1\n{decode(bases)}\n")
        annotation.write_text(
            f"c1 {start} {start + 300} t1 0 {strand} {start} {start} 0 2 100,100 0,200\n"
        )
        scan(train(genome, annotation), genome, tmp_path / "scores", threshold=0)
        scores.append(sorted(float(row[6]) for row in table(tmp_path / "scores")))
    assert scores[0] == scores[1]
    assert 0 < max(scores[0]) < 1


def test_the_model_file_records_its_origin(organism):
    origin = SpliceModel.load(organism.model_file).origin
    assert origin["genome"]["sha256"] == sha256_of(organism.genome)
    assert origin["counts"]["loci"] == 10


def newer(arrays):
    about = json.loads(arrays["about"].item()) | {"format_version": 99}
    return {"about": np.array(json.dumps(about))}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (newer, "model format 99"),
        (lambda arrays: {"about": np.array([{}], dtype=object)}, "not a whole model"),
        (lambda arrays: {"sites.chains": arrays["sites.chains"][:1]}, "chains"),
        (lambda arrays: {"genes.links": -arrays["genes.links"]}, "negative"),
        (lambda arrays: {"genes.background": 0 * arrays["genes.background"]}, "probabilities"),
        (lambda arrays: {"genes.site_rate": np.array(0.0)}, "probabilities"),
    ],
    ids=["newer", "pickled", "wrong shape", "negative", "zero table", "zero rate"],
)
def test_a_changed_model_file_is_refused(organism, tmp_path, change, message):
    arrays = dict(np.load(organism.model_file))
    np.savez(tmp_path / "model.npz", **arrays | change(arrays))
    with pytest.raises(InputError, match=f"model.npz: .*{message}"):
        SpliceModel.load(tmp_path / "model.npz")


def test_a_truncated_model_file_is_refused(organism, tmp_path):
    (tmp_path / "model").write_bytes(organism.model_file.read_bytes()[:-100])
    with pytest.raises(InputError, match="not a whole model"):
        SpliceModel.load(tmp_path / "model")


def test_the_sample_is_bounded_but_every_locus_is_remembered(organism, monkeypatch):
    monkeypatch.setattr(sampling, "STRETCH_LENGTH", 5000)
    genome = AnnotatedGenome(organism.genome, read_annotation(organism.annotation))
    sample = sampling.sample_genome(
        genome, Settings(unlabelled_bases=20_000, labelled_bases=60_000), 0
    )
    assert 20_000 <= sample.at_random.bases < 25_000
    assert sample.held_out.stretches.bases < sample.fitting.stretches.bases < 65_000
    assert len(sample.loci) == 60


def test_held_out_loci_share_no_site_with_the_others(organism):
    genome = AnnotatedGenome(organism.genome, read_annotation(organism.few))
    sample = sampling.sample_genome(genome, Settings(), 0)
    fitting, held_out = (
        set(map(bytes, part.true_windows("donor"))) for part in (sample.fitting, sample.held_out)
    )
    assert fitting.isdisjoint(held_out)
    assert len(fitting) + len(held_out) == sample.true_sites["donor"]
    assert 0 < len(held_out) <= len(fitting) / 2


@pytest.mark.parametrize("share_in_genes", [0.05, 0.3, 0.9])
def test_calibration_finds_a_base_rate_that_the_labels_do_not_have(share_in_genes):
    rng = np.random.default_rng(0)
    true, decoys = rng.normal(2, 3, 200_000), rng.normal(-9, 3, 200_000)
    rate, draws = 0.02 * share_in_genes, rng.random(200_000)
    genome = np.select([draws < rate, draws < share_in_genes], [true, decoys], decoys - 3)
    groups = [
        Outcomes(np.zeros(len(scores), np.int8), scores, 1 / (1 + np.exp(-scores)))
        for scores in (genome, true[:1000], decoys[:49_000])
    ]
    fitted = calibrate(usual_calibrations(0.3), *groups, np.full(3, 1e-5))
    assert fitted["acceptor"].base_rate == pytest.approx(rate, rel=0.2)
    assert probabilities(fitted, *groups[0][:2]).mean() == pytest.approx(rate, rel=0.2)
    assert (np.diff(fitted["acceptor"].by_score) > 0).all()


def test_one_unannotated_gene_among_few_leaves_sure_sites_sure():
    def outcomes(scores):
        return Outcomes(np.zeros(len(scores), np.int8), scores, 1 / (1 + np.exp(-scores)))

    rng = np.random.default_rng(0)
    true, decoys = rng.normal(6, 2, 2000), rng.normal(-9, 2, 200_000)
    genome, nested = outcomes(np.append(true, decoys)), true[-40:]
    held_out = outcomes(true[:300]), outcomes(np.append(decoys[:30_000], nested))
    fitted = calibrate(usual_calibrations(0.3), genome, *held_out, np.full(3, 1e-5))
    assert probabilities(fitted, *outcomes(true)).mean() > 0.9


INTERVALS = st.lists(st.tuples(st.integers(0, 60), st.integers(1, 9)), max_size=12).map(
    lambda pairs: np.cumsum(np.array(pairs, dtype=np.int64).reshape(-1, 2), axis=1)
)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(INTERVALS, INTERVALS)
def test_merging_and_overlap_agree_with_sets_of_bases(genes, others):
    loci = merge(genes)
    covered = {at for start, end in genes for at in range(start, end)}
    assert [at for start, end in loci for at in range(start, end)] == sorted(covered)
    touches = [not covered.isdisjoint(range(start, end)) for start, end in others]
    assert overlapping(others, loci).tolist() == touches
