"""motif_em as its users meet it."""

import numpy as np
import pytest

from fewsplice.dna import SITE_KINDS, UNKNOWN, WIDTH
from fewsplice.errors import InputError
from fewsplice.genemodel.settings import SITE_PARTS, Settings
from fewsplice.genemodel.sites.scoring import score_windows
from fewsplice.genome.dataset import dataset_from_genome
from fewsplice.learners.metrics import auprc
from fewsplice.methods import make_method
from fewsplice.methods.motif_em import MotifEM


def hidden_auprc(method, X, y, truth):
    return auprc(truth[y == -1], method.decision_function(X[y == -1]))


@pytest.mark.parametrize("site", SITE_KINDS)
def test_it_beats_its_first_step_and_the_best_ensemble(few_labels, fitted, site):
    X, y, truth = few_labels[site]
    found = hidden_auprc(fitted[site], X, y, truth)
    assert fitted[site].site_ == site
    assert (fitted[site].rounds_, fitted[site].stop_reason_) == (Settings.rounds, "max_rounds")
    assert found > hidden_auprc(MotifEM(max_rounds=0).fit(X, y), X, y, truth) + 0.1
    assert found > hidden_auprc(make_method("STEOD").fit(X, y), X, y, truth) + 0.2


def test_ten_times_the_rounds_do_no_harm(few_labels, fitted):
    X, y, truth = few_labels["acceptor"]
    long_run = MotifEM(max_rounds=10 * Settings.rounds).fit(X, y)
    usual = hidden_auprc(fitted["acceptor"], X, y, truth)
    assert hidden_auprc(long_run, X, y, truth) > usual - 0.02


def test_a_model_learns_the_other_kind_of_site_with_no_label_of_it(few_labels, fitted):
    donors, _, truth = few_labels["donor"]
    assert auprc(truth, score_windows(fitted["acceptor"].model_, donors, "donor")) > 0.6


def test_the_first_step_sees_no_unlabelled_window(few_labels):
    X, y, _ = few_labels["acceptor"]
    with_them = MotifEM(max_rounds=0).fit(X, y)
    alone = MotifEM(max_rounds=0).fit(X[y >= 0], y[y >= 0])
    assert np.array_equal(with_them.decision_function(X), alone.decision_function(X))


def test_the_seed_decides_the_fit_and_the_input_is_left_alone(few_labels):
    X, y, _ = few_labels["acceptor"]
    X = X.copy()
    X[300:320] = X[300]  # a repeat, which training masks
    X.flags.writeable = False
    first, again, other = (
        MotifEM(max_rounds=2, random_state=seed).fit(X, y).decision_function(X)
        for seed in (0, 0, 1)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(("prior", "mean"), [(None, 1 / 21), (0.005, 0.005), (0.5, 0.5)])
def test_probabilities_have_the_prior_as_their_mean(few_labels, prior, mean):
    X, y, _ = few_labels["donor"]
    method = MotifEM(prior=prior, max_rounds=2).fit(X, y)
    assert method.predict_proba(X)[:, 1].mean() == pytest.approx(mean, rel=1e-3)


def test_an_estimated_prior_ignores_the_ratio_of_the_labels(few_labels):
    X, y, truth = few_labels["donor"]
    y = y.copy()
    y[-80:-4] = -1
    estimate = MotifEM(prior="estimate").fit(X, y).prior_
    assert truth.mean() / 2 < estimate < truth.mean() * 2


def test_a_related_source_helps_a_tiny_target(small_sets):
    source, target = small_sets["source"], small_sets["near"]
    rows = np.r_[:2, -20:0]
    X, y = target.windows[rows], target.labels[rows]
    source_method = MotifEM().fit(source.windows, source.labels)
    alone, from_windows, from_method, from_model = (
        MotifEM().fit(X, y, source=given).score(target.windows, target.labels)
        for given in (None, (source.windows, source.labels), source_method, source_method.model_)
    )
    assert from_method == from_model
    assert min(from_windows, from_model) > alone + 0.03


@pytest.mark.parametrize("part", SITE_PARTS)
def test_each_part_can_be_left_out(few_labels, part):
    X, y, _ = few_labels["acceptor"]
    X = np.vstack([X[:500], X[[300] * 9], X[-80:]])
    y = np.r_[y[:500], [-1] * 9, y[-80:]]
    whole, partial = (
        MotifEM(max_rounds=2, without=without).fit(X, y).decision_function(X)
        for without in ([], [part])
    )
    assert np.isfinite(partial).all()
    assert not np.allclose(whole, partial)


@pytest.mark.parametrize("seed", range(8))
def test_any_tiny_or_degenerate_input_gives_finite_scores(few_labels, seed):
    rng = np.random.default_rng(seed)
    distinct = rng.choice(5, (rng.integers(1, 6), WIDTH), p=rng.dirichlet(np.full(5, 0.3)))
    X = distinct[rng.integers(len(distinct), size=rng.integers(2, 40))]
    X[:, 60:62] = 0, 2
    y = np.r_[1, 0, rng.integers(-1, 2, len(X) - 2)]
    method = MotifEM().fit(X, y)
    assert np.isfinite(method.decision_function(X)).all()
    assert np.isfinite(method.decision_function(few_labels["acceptor"][0][:200])).all()


def test_unknown_bases_are_not_read_as_any_base(few_labels, fitted):
    X = few_labels["acceptor"][0][:50].copy()
    scores = []
    for code in range(UNKNOWN + 1):
        X[:, 59] = code  # the pyrimidine before AG
        scores.append(fitted["acceptor"].decision_function(X).mean())
    assert scores[2] < scores[UNKNOWN] < scores[1]
    assert scores[0] < scores[UNKNOWN]


def test_a_window_without_the_dinucleotide_ranks_last(few_labels, fitted):
    X = few_labels["acceptor"][0].copy()
    X[0, 60:62] = 2, 3
    assert fitted["acceptor"].decision_function(X).argmin() == 0


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"site": "branch"}, "site must be one of"),
        ({"site": "donor"}, "GT at offset 80 in every window"),
        ({"prior": 1}, "prior"),
        ({"prior": "guess"}, "prior"),
        ({"max_rounds": -1}, "max_rounds"),
        ({"flank_weight": 2}, "flank_weight"),
        ({"genetic_code": 7}, "NCBI"),
        ({"without": "repeats"}, "must be a list"),
        ({"without": ["repeat"]}, "repeats"),
    ],
)
def test_bad_settings_are_refused(few_labels, settings, message):
    X, y, _ = few_labels["acceptor"]
    with pytest.raises(InputError, match=message):
        MotifEM(**settings).fit(X, y)


def test_bad_data_is_refused(few_labels):
    X, y, truth = few_labels["acceptor"]
    with pytest.raises(InputError, match="AG at offset 60 or GT at offset 80"):
        MotifEM().fit(np.roll(X, 1, axis=1), y)
    with pytest.raises(InputError, match="needs unlabelled windows"):
        MotifEM(prior="estimate").fit(X, truth)
    with pytest.raises(InputError, match="source must be"):
        MotifEM().fit(X, y, source="c_elegans")


def test_fourteen_real_sites_are_enough(real_data):
    folder = real_data / "c_elegans"
    data = dataset_from_genome(folder / "genome.fa.gz", folder / "annotation.gff3.gz", seed=2)
    y = np.full(len(data.labels), -1)
    y[:14], y[-14 * 99 :] = 1, 0
    assert hidden_auprc(MotifEM().fit(data.windows, y), data.windows, y, data.labels) > 0.8
