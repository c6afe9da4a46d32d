"""The compiled forward-backward against a plain one, on windows and along contigs."""

import numpy as np
import pytest

from fewsplice.dna import SITE_KINDS, UNKNOWN, WIDTH, decode, encode
from fewsplice.genemodel.sites import scoring
from fewsplice.genemodel.sites.layout import ANCHOR_COLUMN
from fewsplice.genemodel.sites.scoring import expected_counts, score_windows
from fewsplice.genemodel.sites.tables import GAP, Tables
from fewsplice.genemodel.stretches import Stretches
from fewsplice.learners.logodds import probability
from oracles.gene_model import posterior, total_weight


def candidates(codes):
    pairs = codes[:-1] * 5 + codes[1:]
    return np.flatnonzero((pairs == 2) | (pairs == 13) | (pairs == 11))


def score_positions(model, codes, positions):
    return scoring.score_positions(model, Stretches.join([codes]), positions + WIDTH)


def with_unknowns(windows, seed):
    """A few single unknown bases in each window, and a gap in every other."""
    windows = windows.copy()
    windows[:, np.random.default_rng(seed).choice(np.r_[:60, 82:WIDTH], 4)] = UNKNOWN
    windows[::2, 100 : 103 + GAP] = UNKNOWN
    return windows


@pytest.mark.parametrize("site", SITE_KINDS)
def test_window_posteriors_are_the_oracles(few_labels, model, site):
    windows = few_labels[site][0][np.r_[:5, -5:0]]
    windows = np.vstack([windows, with_unknowns(windows, 0)])
    expected = [posterior(model.tables, decode(row), ANCHOR_COLUMN[site]) for row in windows]
    found = probability(score_windows(model, windows, site) - model.shift)
    np.testing.assert_allclose(found, expected, rtol=2e-4, atol=1e-12)


def test_contig_posteriors_are_the_oracles(few_labels, model):
    codes = np.concatenate(with_unknowns(few_labels["acceptor"][0][:2], 1))[55:]
    positions = candidates(codes)
    text = "N" * 2 * GAP + decode(codes) + "N" * 2 * GAP
    expected = [posterior(model.tables, text, 2 * GAP + at + 1) for at in positions]
    found = probability(score_positions(model, codes, positions) - model.shift)
    np.testing.assert_allclose(found, expected, rtol=2e-4, atol=1e-12)


@pytest.mark.parametrize("name", Tables._fields)
@pytest.mark.parametrize("odds", [0, 1, 1e9])
def test_expected_counts_are_the_gradient_of_the_log_weight(few_labels, model, name, odds):
    window, anchor = few_labels["acceptor"][0][:1], ANCHOR_COLUMN["acceptor"]
    counts = getattr(expected_counts(model, window, anchor, np.array([odds])), name)
    tables = Tables(*(table.astype(float) for table in model.tables))
    direction = np.random.default_rng(0).normal(size=counts.shape)

    def log_weight(step):
        moved = tables._replace(**{name: getattr(tables, name) * np.exp(step * direction)})
        return np.log(total_weight(moved, decode(window[0]), anchor, odds, tables))

    slope = (log_weight(1e-5) - log_weight(-1e-5)) / 2e-5
    assert (counts * direction).sum() == pytest.approx(slope, abs=0.01)


def test_a_score_does_not_depend_on_the_other_positions(model):
    codes = np.random.default_rng(2).integers(0, 4, 30_000, dtype=np.uint8)
    positions = candidates(codes)
    scores = score_positions(model, codes, positions)
    assert np.array_equal(score_positions(model, codes, positions[::1000]), scores[::1000])
    assert len(score_positions(model, codes, positions[:0])) == 0


def test_blocks_leave_no_seams(model, few_labels, monkeypatch):
    codes = few_labels["acceptor"][0][::20].ravel()
    positions = candidates(codes)
    in_blocks = score_positions(model, codes, positions)
    monkeypatch.setattr(scoring, "BLOCK", len(codes))
    np.testing.assert_allclose(in_blocks, score_positions(model, codes, positions), atol=0.05)


def test_a_gap_separates_contigs(model, few_labels):
    first, second = few_labels["acceptor"][0][:2]
    joined = np.concatenate([first, np.full(WIDTH, UNKNOWN, np.uint8), second])
    apart = [score_positions(model, codes, candidates(codes)) for codes in (first, second)]
    together = score_positions(model, joined, candidates(joined))
    np.testing.assert_allclose(together, np.concatenate(apart), atol=0.01)


@pytest.mark.parametrize(
    "unit", ["AG", "GT", "CAG", "TTTTTTTTTTTTTTCAGGTAAGT", "NAG", "TAAGTGATAG"]
)
@pytest.mark.parametrize("copies", [1, 5000])
def test_repetitive_contigs_get_finite_scores(model, unit, copies):
    codes = encode(unit.encode() * copies)
    scores = score_positions(model, codes, candidates(codes))
    assert len(scores) >= copies
    assert np.isfinite(scores).all()
