"""The priors, the smoothing, the repeat finder and the stored form of a gene model."""

import numpy as np
import pytest

from fewsplice.dna import SITE_KINDS, WIDTH, encode, reverse_complement
from fewsplice.errors import InputError
from fewsplice.genemodel.repeats import WINDOW_COPIES, RepeatFinder, repeated_windows
from fewsplice.genemodel.settings import Settings
from fewsplice.genemodel.sites import layout
from fewsplice.genemodel.sites.model import SiteModel
from fewsplice.genemodel.sites.priors import count_words, prior_model
from fewsplice.genemodel.sites.scoring import score_windows
from fewsplice.genemodel.sites.training import Background, fit_site_model
from fewsplice.genemodel.smoothing import conditional, refine, with_shorter_words
from fewsplice.learners.encoding import kmer_codes


def random_bases(seed, *shape):
    return np.random.default_rng(seed).integers(0, 4, shape, dtype=np.uint8)


@pytest.mark.parametrize("seed", range(5))
def test_refine_goes_from_the_prior_to_the_counts(seed):
    rng = np.random.default_rng(seed)
    prior, truth = (conditional(rng.uniform(0.1, 1, (3, 64))) for _ in range(2))
    np.testing.assert_allclose(refine(prior, 0 * truth, (1, 1, 1)), prior)
    np.testing.assert_allclose(refine(prior, 1e9 * truth, (1, 1, 1)), truth, atol=1e-6)


def test_an_unseen_context_follows_its_suffix():
    counts = np.zeros((1, 16))
    counts[0, :4] = 700, 100, 100, 100
    table = refine(np.full((1, 16), 0.25), counts, (1, 1))
    np.testing.assert_allclose(table[0, 12:], [0.7, 0.1, 0.1, 0.1], atol=0.01)


def test_words_of_every_length_are_ratios_to_a_uniform_base():
    ratios = with_shorter_words(conditional(np.random.default_rng(0).random((2, 64))))
    for words in (4, 16, 64):
        np.testing.assert_allclose(ratios[:, words : 2 * words].reshape(2, -1, 4).mean(axis=2), 1)
    assert (ratios[:, :2] == 1).all()


@pytest.mark.parametrize("stop", [b"TAA", b"TAG", b"TGA"])
def test_stop_codons_are_rare_in_frame_and_only_there(stop):
    prior = prior_model(count_words(random_bases(0, 100, WIDTH)), Settings())
    for states, codon in (
        (layout.CODING, encode(stop)),
        (layout.ANTISENSE, reverse_complement(encode(stop))),
    ):
        words = slice(kmer_codes(codon[None], 3).item(), None, 64)
        by_phase = prior.chains[list(states), words].mean(axis=1)
        assert by_phase[2] < 0.005
        assert by_phase[:2].min() > 0.05


def test_words_with_an_unknown_base_are_not_counted():
    counts = count_words(encode(b"AAAAACNTTTTT")[None])
    assert dict(zip(*np.nonzero(counts), counts[counts > 0], strict=True)) == {0: 1, 1: 1, 1023: 1}


@pytest.mark.parametrize("site", SITE_KINDS)
def test_copies_are_repeats_but_overlapping_windows_are_not(few_labels, site):
    windows = few_labels[site][0]
    assert repeated_windows(windows, site).mean() < 0.01
    copied = np.vstack([windows, windows[[7] * (WINDOW_COPIES - 1)]])
    assert repeated_windows(copied, site)[[7, -1]].all()


def test_later_copies_are_repeats_at_any_offset_and_on_either_strand():
    finder, element = RepeatFinder(), random_bases(1, 2 * WIDTH)
    found = []
    for copy in range(4):
        codes = random_bases(2 + copy, 10 * WIDTH)
        codes[4 * WIDTH + copy :][: len(element)] = (
            reverse_complement(element) if copy % 2 else element
        )
        found.append(np.flatnonzero(finder.find(codes)).tolist())
    assert found == [[], [], [4, 5], [4, 5]]


def test_a_satellite_is_a_repeat_and_at_rich_dna_is_not():
    assert RepeatFinder().find(encode(b"GGAAT" * 1000)).all()
    bases = np.random.default_rng(0).choice(4, 1_000_000, p=[0.42, 0.08, 0.08, 0.42])
    assert RepeatFinder().find(bases.astype(np.uint8)).mean() < 0.02


def test_long_stretches_train_a_model_with_no_labels(few_labels):
    windows, _, truth = few_labels["donor"]
    stretches = few_labels["acceptor"][0].reshape(-1, 10 * WIDTH)
    rng = np.random.default_rng(0)
    none = np.zeros(stretches.size // WIDTH, bool)
    background = Background(stretches, none, none[: len(stretches)])
    model = fit_site_model({"donor": windows[:0]}, background, Settings(), rng)
    scores = score_windows(model, windows, "donor")
    assert np.median(scores[truth == 1]) > np.quantile(scores[truth == 0], 0.95)


def test_dna_that_is_all_repeats_leaves_the_prior():
    rows = np.resize(encode(b"GGAAT"), (10, WIDTH))
    background = Background(rows, np.ones(10, bool), np.zeros(10, bool))
    model = fit_site_model({"donor": rows[:0]}, background, Settings(), np.random.default_rng(0))
    assert np.array_equal(model.moves, layout.prior_moves(without=()))
    assert np.isfinite(score_windows(model, random_bases(0, 50, WIDTH), "donor")).all()


def test_a_stored_model_gives_the_same_scores(model, few_labels, tmp_path):
    np.savez(tmp_path / "model.npz", **model.to_arrays())
    loaded = SiteModel.from_arrays(dict(np.load(tmp_path / "model.npz", allow_pickle=False)))
    windows = few_labels["acceptor"][0]
    assert np.array_equal(*(score_windows(each, windows, "acceptor") for each in (model, loaded)))


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("chains", lambda table: table[:, :256], "no table 'chains'"),
        ("moves", lambda table: table.astype(str), "no table 'moves'"),
        ("shift", lambda table: np.array(np.nan), "NaN"),
        ("motifs", lambda table: 2 * table, "probabilities"),
    ],
)
def test_a_damaged_model_is_refused(model, name, damage, message):
    arrays = model.to_arrays()
    with pytest.raises(InputError, match=message):
        SiteModel.from_arrays(arrays | {name: damage(arrays[name])})
