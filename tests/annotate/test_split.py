import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from fewsplice.annotate import split
from fewsplice.annotate.evaluate import evaluate
from fewsplice.annotate.scan import scan
from fewsplice.annotate.tally import CODING, IN_TRANSCRIPT, NONCODING, OUTSIDE, Tally, count_by_bin
from fewsplice.dna import SITE_TYPES, decode
from fewsplice.errors import InputError
from fewsplice.genome.annotation import read_annotation
from fewsplice.genome.fasta import read_contigs

BLOCK = 5000


@pytest.fixture
def short_blocks(monkeypatch):
    monkeypatch.setattr(split, "PERIOD", 4 * BLOCK)
    monkeypatch.setattr(split, "TRAINING_LENGTH", 3 * BLOCK)


def is_tested(place):
    return place // BLOCK % 4 == 3


def table(path):
    return [line.split("\t") for line in path.read_text().splitlines() if line[0] != "#"]


def rows(intervals):
    return set(intervals[["contig", "strand", "start", "end"]].tolist())


def bases(intervals):
    return {(*where, at) for *where, start, end in rows(intervals) for at in range(start, end)}


def test_every_fourth_250_kb_is_for_testing():
    places = np.array([0, 749_999, 750_000, 999_999, 1_000_000, 1_750_000])
    assert split.in_test_block(places).tolist() == [False, False, True, True, False, True]


def test_an_interval_reaches_a_test_block_if_any_of_its_bases_does(short_blocks):
    edges = [block * BLOCK + step for block in range(1, 10) for step in (-1, 0, 1)]
    pairs = [(start, end) for start in edges for end in edges if start < end]
    expected = [is_tested(np.arange(*pair)).any() for pair in pairs]
    assert split.reaches_test_block(*np.array(pairs).T).tolist() == expected


def test_training_labels_say_nothing_of_the_test_blocks_and_keep_the_rest(organism, short_blocks):
    annotation = read_annotation(organism.annotation)
    (whole,), (kept,) = annotation.files, split.training_labels(annotation).files
    untested = {row for row in rows(whole.introns) if not is_tested(row[2]) | is_tested(row[3] - 1)}
    assert rows(kept.introns) == untested != rows(whole.introns)
    assert bases(kept.spans) == {base for base in bases(whole.spans) if not is_tested(base[2])}


def test_a_transcript_keeps_its_parts_on_both_sides_of_several_test_blocks(tmp_path, short_blocks):
    (tmp_path / "long.bed").write_text("c\t100\t41000\tt\t0\t+\t100\t41000\t0\t2\t50,50\t0,40850\n")
    (kept,) = split.training_labels(read_annotation(tmp_path / "long.bed")).files
    parts = sorted(row[2:] for row in rows(kept.spans))
    assert parts == [(100, 15_000), (20_000, 35_000), (40_000, 41_000)]
    assert rows(kept.introns) == {(0, 1, 150, 40_950)}


def test_drawn_genes_are_whole_untested_and_nested(organism, short_blocks):
    annotation = read_annotation(organism.annotation)
    (whole,) = annotation.files
    usable = {span for span in rows(whole.spans) if not is_tested(np.arange(*span[2:])).any()}

    def draw(count, seed=0):
        (drawn,) = split.drawn_genes(annotation, count, np.random.default_rng(seed)).files
        inside = bases(drawn.spans)
        assert rows(drawn.introns) == {row for row in rows(whole.introns) if row[:3] in inside}
        assert len(drawn.spans) == count
        return rows(drawn.spans)

    assert draw(3) < draw(10) < draw(len(usable)) == usable
    assert draw(10) != draw(10, seed=1)
    with pytest.raises(split.TooFewGenes, match=f"only {len(usable)} spliced genes"):
        draw(len(usable) + 1)


@pytest.mark.parametrize("seed", range(3))
def test_a_tally_agrees_with_scikit_learn_and_with_plain_counts(seed):
    rng = np.random.default_rng(seed)
    chances = 1 / (1 + np.exp(-rng.normal(-4, 3, 30_000)))
    chances[:20] = [0, 1] * 10
    is_true = rng.random(len(chances)) < chances
    either = rng.random(len(chances)) < 0.7
    classes = np.where(
        is_true, np.where(either, CODING, NONCODING), np.where(either, OUTSIDE, IN_TRANSCRIPT)
    )
    types = rng.integers(len(SITE_TYPES), size=len(chances))
    for number, counts in enumerate(count_by_bin(types, classes, chances)):
        tally, own = Tally(counts), types == number
        p, true, kinds = chances[own], is_true[own], classes[own]
        for area, kept in (
            (tally.auprc_genome, ...),
            (tally.auprc, kinds != OUTSIDE),
            (tally.auprc_noncoding, kinds != CODING),
        ):
            assert area == pytest.approx(average_precision_score(true[kept], p[kept]), abs=3e-4)
        # Each candidate counts as true by its chance, and as a decoy by the rest.
        both = np.repeat([1, 0], len(p)), np.tile(p, 2)
        expected = average_precision_score(*both, sample_weight=np.append(p, 1 - p))
        assert tally.expected_auprc == pytest.approx(expected, abs=3e-4)
        assert (tally.true_sites, tally.decoys) == (true.sum(), (kinds == IN_TRANSCRIPT).sum())
        assert tally.noncoding_sites == (kinds == NONCODING).sum()
        assert tally.expected_sites == pytest.approx(p.sum(), rel=1e-4)
        assert tally.calls(0.5) == ((p >= 0.5).sum(), true[p >= 0.5].sum())
        tenths = [np.histogram(p, 10, (0, 1), weights=each)[0] for each in (None, p, 1 * true)]
        np.testing.assert_allclose(tally.reliability(), np.transpose(tenths), atol=3)


def test_a_tally_of_nothing_has_no_area():
    tally = Tally(count_by_bin(np.empty(0, int), np.empty(0, int), np.empty(0))[0])
    assert np.isnan([tally.auprc, tally.auprc_genome, tally.expected_auprc]).all()
    assert tally.calls(0.1) == (0, 0) and tally.reliability() == [[0, 0, 0]] * 10


def test_evaluate_keeps_to_the_test_blocks_less_the_loci_trained_on(
    organism, short_blocks, tmp_path
):
    result = evaluate(organism.model, organism.genome, organism.annotation, test_blocks=True)

    genes = [(r[0], range(int(r[3]) - 1, int(r[4]))) for r in table(organism.few) if r[2] == "gene"]
    leaked = [(contig, span) for contig, span in genes if any(map(is_tested, span))]
    assert 0 < result.loci_left_out == len(leaked) < len(genes)
    left_out = {(contig, at) for contig, span in leaked for at in span[:-1]}
    (file,) = read_annotation(organism.annotation).files
    true = {
        (file.contigs[contig], at, "+" if strand > 0 else "-")
        for contig, strand, start, end in rows(file.introns)
        for at in (start, end - 2)
    }
    scan(organism.model, organism.genome, tmp_path / "scores", threshold=0)
    letters = {name: decode(codes) for name, codes in read_contigs(organism.genome)}
    scored = {name: [] for name in SITE_TYPES}
    for contig, start, _, kind, _, strand, p in table(tmp_path / "scores"):
        at = int(start)
        if is_tested(at) and (contig, at) not in left_out:
            name = "gc_donor" if letters[contig][at : at + 2] == "GC" else kind
            scored[name].append(((contig, at, strand) in true, float(p)))
    for name, tally in result.sites.items():
        truth, scores = zip(*scored[name], strict=True)
        assert (tally.counts.sum(), tally.true_sites) == (len(truth), sum(truth))
        if name != "gc_donor":  # the simulator makes none
            area = average_precision_score(truth, scores)
            assert tally.auprc_genome == pytest.approx(area, abs=1e-3)


def test_evaluate_says_when_the_genome_has_no_test_block(organism):
    with pytest.raises(InputError, match="0 true sites to test on in the test blocks"):
        evaluate(organism.model, organism.genome, organism.annotation, test_blocks=True)
