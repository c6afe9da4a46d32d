import logging
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from fewsplice.annotate import choice
from fewsplice.annotate import train as training
from fewsplice.annotate.learning import doubts
from fewsplice.annotate.model import SpliceModel
from fewsplice.annotate.sampling import sample_genome
from fewsplice.annotate.shipped import MAMMAL_FILE, MAYBE_ALIKE, SURELY_ALIKE, load_mammal
from fewsplice.annotate.summary import summary
from fewsplice.annotate.train import train
from fewsplice.cli import main
from fewsplice.dna import decode
from fewsplice.genemodel.settings import Settings
from fewsplice.genemodel.spelling import likeness
from fewsplice.genome.annotation import Annotation, read_annotation
from fewsplice.genome.pairing import AnnotatedGenome

QUICK = Settings(rounds=3, refits=0, gene_rounds=1)


@pytest.fixture(scope="module")
def mammal():
    return load_mammal()


@pytest.fixture(scope="module")
def mammal_like(mammal):
    """20 kb from the shipped model's Markov chain."""
    totals = mammal.gene_model.genes.background.reshape(-1, 4).cumsum(axis=1)
    context, codes = 0, []
    for chance in np.random.default_rng(0).random(20_000):
        codes.append(np.searchsorted(totals[context, :3], chance))
        context = (4 * context + codes[-1]) % len(totals)
    return np.array(codes, np.uint8)


@pytest.fixture
def piece(mammal_like, tmp_path):
    (tmp_path / "piece.fa").write_text(f">piece\n{decode(mammal_like).lower()}\n")
    return tmp_path / "piece.fa"


@pytest.fixture
def own_fit_done(organism, monkeypatch):
    monkeypatch.setattr(choice, "fit_gene_model", lambda *_: organism.model.gene_model)


def test_the_shipped_model_is_small_and_credits_its_data(mammal):
    assert MAMMAL_FILE.stat().st_size < 2_000_000
    assert mammal.gene_model.network and "Ensembl" in mammal.origin["credit"]


def test_spelling_tells_a_mammal_from_shuffled_bases(mammal, mammal_like):
    chain = mammal.gene_model.genes.background
    assert likeness(mammal_like[:3000], chain) > SURELY_ALIKE
    assert likeness(np.random.default_rng(0).permutation(mammal_like), chain) < MAYBE_ALIKE
    for odd in ([0], [0] * 50, [4, 4, 4, 2]):
        assert likeness(np.array(odd, np.uint8), chain) < SURELY_ALIKE


def test_a_small_piece_of_a_mammal_starts_from_the_shipped_model(mammal, piece, tmp_path, capsys):
    assert not main(["train", "--genome", str(piece), "-o", str(tmp_path / "model")])
    assert "(source: mammal)" in capsys.readouterr().out
    model = SpliceModel.load(tmp_path / "model")
    assert model.gene_model.network and not model.origin["warnings"]
    # So `evaluate` leaves out what `mammal` was trained on.
    (inherited,) = model.source_trainings
    assert np.array_equal(inherited.sites, mammal.trained_sites)
    assert np.array_equal(inherited.loci, mammal.trained_loci)


@pytest.mark.parametrize("options", [{"source": "none"}, {"fast": True}])
def test_a_mammal_that_is_denied_the_network_is_warned(piece, options, caplog, own_fit_done):
    with caplog.at_level(logging.WARNING):
        model = train(piece, settings=QUICK, **options)
    assert not model.gene_model.network and not model.source_trainings
    assert "spelt like a mammal's" in caplog.text


def test_a_large_genome_that_suits_neither_tries_both_and_warns(
    organism, monkeypatch, own_fit_done
):
    monkeypatch.setattr(training, "LARGE_GENOME", 1000)
    monkeypatch.setattr(training, "LEAST_COMPACT_SHARE", 1)
    origin = train(organism.genome, settings=QUICK).origin
    assert list(origin["tried"]) == [choice.OWN, choice.ADAPTED] and origin["chosen"] == choice.OWN
    assert "neither compact" in origin["warnings"][-1]


@pytest.mark.parametrize("helps", [False, True])
def test_a_network_is_kept_only_if_held_out_loci_gain(organism, mammal, monkeypatch, helps):
    good = organism.model.gene_model
    poor = replace(mammal.gene_model, network=None)
    monkeypatch.setattr(choice, "fit_gene_model", lambda *_: poor if helps else good)
    monkeypatch.setattr(choice, "with_network", lambda *_: good if helps else poor)
    model = train(organism.genome, organism.annotation, settings=replace(QUICK, least_to_learn=1))
    assert model.gene_model is good
    lines = list(summary(model))
    assert f"chose {choice.LEARNT if helps else choice.OWN}" in lines
    assert sum("held-out auPRC" in line for line in lines) == 2


def test_unlisted_sites_are_doubted_only_where_labels_are_missing(organism):
    def doubts_with(annotation):
        sample = sample_genome(AnnotatedGenome(organism.genome, annotation), Settings(), 0)
        return doubts(organism.model.gene_model, list(sample.fitting.batches()))

    whole = read_annotation(organism.annotation)
    assert not doubts_with(whole).any()
    thinned = Annotation([replace(file, introns=file.introns[::2]) for file in whole.files])
    outside, inside = doubts_with(thinned)
    assert outside < 0.1 < 0.3 < inside


def test_a_failed_source_is_warned_of(organism, own_fit_done):
    source = replace(organism.model, origin=organism.model.origin | {"failed": True})
    assert (
        "source's own fit had failed"
        in train(organism.genome, source=source).origin["warnings"][-1]
    )


def test_jax_is_not_imported_without_a_network():
    modules = "fewsplice.commands.train, fewsplice.commands.scan, fewsplice.annotate.shipped as s"
    code = f"import sys, {modules}; s.load_mammal(); sys.exit('jax' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_source_that_names_both_a_file_and_the_shipped_model_is_refused(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mammal").touch()
    assert main(["train", "--genome=absent.fa", "--source=mammal", "-o", "model"]) == 1
    assert "./mammal" in capsys.readouterr().err
