"""Fit a gene model by stepwise expectation-maximisation, on a new sample in each round."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields

import numpy as np

from fewsplice.dna import UNKNOWN, WIDTH, Codes
from fewsplice.genemodel.estimation import estimate, restrained, tempered
from fewsplice.genemodel.layout import ANCHOR_COLUMN, REPEAT
from fewsplice.genemodel.model import GeneModel
from fewsplice.genemodel.priors import count_words, prior_model
from fewsplice.genemodel.repeats import find_repeats
from fewsplice.genemodel.scoring import expected_counts
from fewsplice.genemodel.trellis import CHAIN_WORDS, Tables

# What `without` can leave out, to measure its worth.
PARTS = (
    "branch_point",
    "consensus",
    "exonic_donor",
    "genetic_code",
    "near_acceptor",
    "reading_frame",
    "repeats",
    "restraint",
)
ROUNDS = 24
FLANK_WEIGHT = 0.6

# Sizes are in windows; a longer sequence counts as the windows that fit in it.
LARGEST_POOL = 100_000
FIRST_SAMPLE, SAMPLE_GROWTH, LARGEST_SAMPLE = 1500, 250, 6000
LARGEST_TRUE_SAMPLE = 2000
# After this many rounds the counts are averaged over ever more samples, so the model settles.
FAST_ROUNDS = 14
# A label multiplies the odds of its site by this much, or by 0.
CERTAIN = 1e9
SOURCE_SHARE = 0.3


@dataclass
class _Pool:
    """Sequences to draw samples from, and the running mean of their expected counts."""

    sequences: Codes
    anchor: int
    odds: np.ndarray
    largest_sample: int
    mean: list[np.ndarray] | None = None

    def counts(self, model: GeneModel, done: int, rng: np.random.Generator) -> list[np.ndarray]:
        """The counts of as many sequences as the mean now rests on."""
        windows = min(FIRST_SAMPLE + SAMPLE_GROWTH * done, self.largest_sample)
        rows = sample(len(self.sequences), 1 + windows * WIDTH // self.sequences.shape[1], rng)
        found = expected_counts(model, self.sequences[rows], self.anchor, self.odds[rows])
        memory = 1 + max(done - FAST_ROUNDS, 0) / 2
        new = [table.astype(float) / len(rows) for table in found]
        self.mean = [
            old + (table - old) / memory for old, table in zip(self.mean or new, new, strict=True)
        ]
        size = min(len(self.sequences), len(rows) * (2 * memory - 1))
        return [table * size for table in self.mean]


def sample(total: int, size: int, rng: np.random.Generator) -> np.ndarray:
    """At most `size` of the numbers below `total`, in order."""
    return np.sort(rng.choice(total, min(size, total), replace=False))


def fit_gene_model(
    true_sites: Mapping[str, Codes],
    background: Codes,
    rng: np.random.Generator,
    *,
    site: str | None = None,
    is_decoy: np.ndarray | None = None,
    start: GeneModel | None = None,
    source: GeneModel | None = None,
    rounds: int = ROUNDS,
    flank_weight: float = FLANK_WEIGHT,
    without: Collection[str] = (),
) -> GeneModel:
    """Learn from the windows of true sites of either kind, and from every site in `background`.

    The rows of `background` are windows around one kind of `site`, of which `is_decoy` marks the
    labelled decoys. With no `site` they are separate stretches of DNA, a multiple of WIDTH long.
    `start` is a model to go on from, and `source` one of another organism, to use as a prior.
    """
    rows = sample(len(background), LARGEST_POOL * WIDTH // background.shape[1], rng)
    background = background[rows]
    odds = np.ones(len(rows)) if is_decoy is None else 1.0 - is_decoy[rows]
    repeat_words = np.zeros(CHAIN_WORDS)
    if "repeats" not in without:
        repeat_words = _mask_repeats(background, site, rng)
    prior = prior_model(_count_some_words(background.reshape(-1, WIDTH), rng), without)
    informed = prior
    if source is not None:
        informed = _blend(prior, source)

    pools = [
        _Pool(windows, ANCHOR_COLUMN[kind], np.full(len(windows), CERTAIN), LARGEST_TRUE_SAMPLE)
        for kind, windows in true_sites.items()
    ]
    readable = background.min(axis=1) < UNKNOWN
    largest = int(np.clip(background.size // WIDTH // 3, FIRST_SAMPLE, LARGEST_SAMPLE))
    pools.append(
        _Pool(background[readable], ANCHOR_COLUMN.get(site or "", 0), odds[readable], largest)
    )

    model = working = start = start or informed
    for done in range(rounds):
        by_pool = [pool.counts(working, done, rng) for pool in pools if len(pool.sequences)]
        counts = Tables(*(np.sum(tables, axis=0) for tables in zip(*by_pool, strict=True)))
        counts.chains[CHAIN_WORDS:, REPEAT] += repeat_words * counts.chains.sum()
        model = estimate(informed, counts)
        working = model if "restraint" in without else restrained(model, prior, start, counts)
    return tempered(model, flank_weight)


def _mask_repeats(background: Codes, site: str | None, rng: np.random.Generator) -> np.ndarray:
    """Make repeats unknown, in place, and return their words' counts per word of other DNA."""
    pieces = background.reshape(-1, WIDTH)
    is_repeat = find_repeats(pieces, site)
    words = _count_some_words(pieces[is_repeat], rng)
    pieces[is_repeat] = UNKNOWN
    return words / max(words.sum(), 1) * is_repeat.sum() / max((~is_repeat).sum(), 1)


def _count_some_words(pieces: Codes, rng: np.random.Generator) -> np.ndarray:
    return count_words(pieces[sample(len(pieces), LARGEST_SAMPLE, rng)])


def _blend(prior: GeneModel, source: GeneModel) -> GeneModel:
    tables = (field.name for field in fields(GeneModel) if field.name != "shift")
    return GeneModel(
        *(
            (1 - SOURCE_SHARE) * getattr(prior, name) + SOURCE_SHARE * getattr(source, name)
            for name in tables
        )
    )
