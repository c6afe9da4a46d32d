import numpy as np
import pytest

from fewsplice.annotate.shipped import load_mammal
from fewsplice.dna import WIDTH, encode
from fewsplice.errors import InputError
from fewsplice.genemodel.candidates import Sites, find_sites
from fewsplice.genemodel.network.batches import Labels
from fewsplice.genemodel.network.inputs import Candidates
from fewsplice.genemodel.network.scoring import TILE_BASES, TILE_ROWS, corrected
from fewsplice.genemodel.network.training import fit
from fewsplice.genemodel.network.weights import CONTEXT, GATE_FLOOR, SITE_FLOOR, Network
from fewsplice.genemodel.stretches import Stretches
from fewsplice.learners.metrics import auprc


@pytest.fixture(scope="module")
def network():
    return load_mammal().gene_model.network


def scores_by_place(network, parts, odds, beyond=0):
    """The scores along the last of `parts`, whose candidates come with these `odds` by place."""
    joined = Stretches.join(parts)
    strand = Stretches(joined.codes, joined.bounds, joined.beyond + beyond)
    positions, types = find_sites(strand)
    places = positions - strand.bounds[-1, 0]
    sites = Sites(positions, types, np.where(places < 0, 5, odds[places.clip(0)]))
    scores = np.full(len(odds), np.nan)
    scores[places[places >= 0]] = corrected(network, strand, sites)[places >= 0]
    return scores


@pytest.mark.parametrize("seed", range(3))
def test_a_site_scores_the_same_in_any_stretch_that_holds_its_context(network, seed):
    rng = np.random.default_rng(seed)
    codes = rng.integers(4, size=3 * TILE_BASES).astype(np.uint8)
    codes[9000:9700] = 4
    odds = rng.normal(-8, 4, len(codes))
    # More sites than a tile has rows for, and then a long way with none.
    codes[20_000:32_000], odds[20_000:32_000] = np.resize(encode(b"TTTTCAGGTAAG"), 12_000), 6
    odds[60_000:115_000] = -30
    whole = scores_by_place(network, [codes], odds)
    assert np.sum(whole[20_000:32_000] > GATE_FLOOR) > TILE_ROWS
    low = ~np.isnan(whole) & (odds <= SITE_FLOOR)
    assert np.array_equal(whole[low], odds[low])

    start, end = rng.integers(1, 8000), rng.integers(120_000, 140_000)
    part = scores_by_place(network, [codes[:777], codes[start:end]], odds[start:end], start)
    np.testing.assert_array_equal(part[CONTEXT:-CONTEXT], whole[start + CONTEXT : end - CONTEXT])


def test_a_stretch_is_not_moved_by_its_neighbour(network):
    rng = np.random.default_rng(0)
    one, other = rng.integers(4, size=(2, 500)).astype(np.uint8)
    odds = np.full(len(one), 5.0)
    alone = scores_by_place(network, [one], odds)
    np.testing.assert_array_equal(scores_by_place(network, [other[:331], one], odds), alone)
    assert np.isnan(scores_by_place(network, [np.zeros(9, np.uint8)], odds[:9])).all()


@pytest.mark.parametrize("damage", [lambda table: table[1:], lambda table: table * np.nan])
def test_damaged_weights_are_refused(network, damage):
    arrays = network.to_arrays()
    with pytest.raises(InputError, match="'site'"):
        Network.from_arrays(arrays | {"site": damage(arrays["site"])})


def exons_among_lone_sites(rng):
    """Sites that all look alike. True ones are an acceptor with a donor 100 to 120 bases on."""
    codes, slots = rng.integers(4, size=2_000_000).astype(np.uint8), np.arange(500, 1_999_000, 400)
    is_exon = rng.random(len(slots)) < 0.4
    lengths = rng.integers(100, 120, len(slots)) + 80 * ~is_exon
    positions = np.column_stack([slots, slots + lengths]).ravel()
    types = np.tile(np.array([0, 1], np.int8), len(slots))
    codes[positions[:, None] + [0, 1]] = np.array([encode(b"AG"), encode(b"GT")])[types]
    sites = Sites(positions + WIDTH, types, np.zeros(len(positions)))
    return Stretches.join([codes]), sites, is_exon.repeat(2)


def test_it_learns_to_pair_sites_from_half_the_labels_and_keeps_that_when_tuned():
    rng = np.random.default_rng(0)
    strand, sites, true = exons_among_lone_sites(rng)
    listed = true & (rng.random(len(true)) < 0.5)
    candidates, labels = Candidates.of(strand, sites), Labels(listed, np.full(len(true), 0.5))
    steps = []
    network = fit(candidates, labels, None, 150, 0, steps.append)
    assert sum(steps) == 150

    new_strand, new_sites, new_true = exons_among_lone_sites(rng)
    scores = corrected(network, new_strand, new_sites)
    assert auprc(new_true, scores) > 0.9
    assert np.median(scores[new_true]) > 0.5  # it would be 0 if the unlisted were taken for decoys

    tuned, again = (fit(candidates, labels, network, 10, 1) for _ in range(2))
    assert auprc(new_true, corrected(tuned, new_strand, new_sites)) > 0.9
    for name, table in tuned.to_arrays().items():
        assert np.array_equal(table, again.to_arrays()[name])
