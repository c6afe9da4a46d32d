"""Fit a site model by stepwise expectation-maximisation, on a new sample in each round."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

import numpy as np

from fewsplice.dna import UNKNOWN, WIDTH, Codes
from fewsplice.genemodel.settings import Settings
from fewsplice.genemodel.sites.estimation import estimate, restrained, tempered
from fewsplice.genemodel.sites.layout import ANCHOR_COLUMN, CHAIN_WORDS, REPEAT
from fewsplice.genemodel.sites.model import SiteModel
from fewsplice.genemodel.sites.priors import count_words, prior_model
from fewsplice.genemodel.sites.scoring import expected_counts
from fewsplice.genemodel.sites.tables import Tables

# A label multiplies the odds of its site by this much, or by 0.
CERTAIN = 1e9


@dataclass(frozen=True)
class Background:
    """DNA to learn every site of. Rows are a multiple of WIDTH long."""

    rows: Codes
    is_repeat: np.ndarray  # for each WIDTH bases of the rows
    is_decoy: np.ndarray  # which rows are the windows of labelled decoys
    site: str | None = None  # the kind that the rows are windows of, if they are


@dataclass
class _Pool:
    """Sequences to draw samples from, and the running mean of their expected counts."""

    sequences: Codes
    anchor: int
    odds: np.ndarray
    largest_sample: int
    mean: list[np.ndarray] | None = None

    def counts(
        self, model: SiteModel, done: int, settings: Settings, rng: np.random.Generator
    ) -> list[np.ndarray]:
        """The counts of as many sequences as the mean now rests on."""
        windows = min(settings.first_sample + settings.sample_growth * done, self.largest_sample)
        rows = sample(len(self.sequences), 1 + windows * WIDTH // self.sequences.shape[1], rng)
        found = expected_counts(model, self.sequences[rows], self.anchor, self.odds[rows])
        memory = 1 + max(done - settings.fast_rounds, 0) / 2
        new = [table.astype(float) / len(rows) for table in found]
        self.mean = [
            old + (table - old) / memory for old, table in zip(self.mean or new, new, strict=True)
        ]
        size = min(len(self.sequences), len(rows) * (2 * memory - 1))
        return [table * size for table in self.mean]


def sample(total: int, size: int, rng: np.random.Generator) -> np.ndarray:
    """At most `size` of the numbers below `total`, in order."""
    return np.sort(rng.choice(total, min(size, total), replace=False))


def fit_site_model(
    true_sites: Mapping[str, Codes],
    background: Background,
    settings: Settings,
    rng: np.random.Generator,
    source: SiteModel | None = None,
) -> SiteModel:
    """Learn from the labelled windows alone, if there are any, and then from all the DNA.

    `true_sites` has the windows of either kind. `source` is another organism's model.
    """
    model = None
    if any(map(len, true_sites.values())):
        decoys, rounds = np.flatnonzero(background.is_decoy), settings.supervised_rounds
        model = _fit(true_sites, background, decoys, rounds, settings, rng, source)
    if settings.rounds or model is None:
        every = np.arange(len(background.rows))
        model = _fit(true_sites, background, every, settings.rounds, settings, rng, source, model)
    return model


def _fit(
    true_sites: Mapping[str, Codes],
    background: Background,
    rows: np.ndarray,
    rounds: int,
    settings: Settings,
    rng: np.random.Generator,
    source: SiteModel | None,
    start: SiteModel | None = None,
) -> SiteModel:
    """Rounds of EM on the true sites and these `rows` of the background."""
    sequences, odds = background.rows[rows], 1.0 - background.is_decoy[rows]
    pieces = sequences.reshape(-1, WIDTH)
    repeat_words = np.zeros(CHAIN_WORDS)
    if "repeats" not in settings.without and len(rows):
        is_repeat = background.is_repeat.reshape(len(background.rows), -1)[rows].ravel()
        repeat_words = _mask_repeats(pieces, is_repeat, settings, rng)
    composition = pieces if len(rows) else np.vstack(list(true_sites.values()))
    prior = prior_model(_count_some_words(composition, settings, rng), settings)
    informed = prior if source is None else _blend(prior, source, settings.source_share)

    most = settings.largest_true_sample
    pools = [
        _Pool(windows, ANCHOR_COLUMN[kind], np.full(len(windows), CERTAIN), most)
        for kind, windows in true_sites.items()
    ]
    readable = sequences.min(axis=1) < UNKNOWN
    most = int(np.clip(len(pieces) // 3, settings.first_sample, settings.largest_sample))
    anchor = ANCHOR_COLUMN[background.site] if background.site else 0
    pools.append(_Pool(sequences[readable], anchor, odds[readable], most))
    pools = [pool for pool in pools if len(pool.sequences)]

    start = start or informed
    if not pools:  # the DNA is all repeats
        return tempered(start, settings)
    model = working = start
    for done in range(rounds):
        by_pool = [pool.counts(working, done, settings, rng) for pool in pools]
        counts = Tables(*(np.sum(tables, axis=0) for tables in zip(*by_pool, strict=True)))
        counts.chains[CHAIN_WORDS:, REPEAT] += repeat_words * counts.chains.sum()
        model = working = estimate(informed, counts, settings)
        if "restraint" not in settings.without:
            working = restrained(model, prior, start, counts, settings)
    return tempered(model, settings)


def _mask_repeats(
    pieces: Codes, is_repeat: np.ndarray, settings: Settings, rng: np.random.Generator
) -> np.ndarray:
    """Make repeats unknown, in place, and return their words' counts per word of other DNA."""
    words = _count_some_words(pieces[is_repeat], settings, rng)
    pieces[is_repeat] = UNKNOWN
    return words / max(words.sum(), 1) * is_repeat.sum() / max((~is_repeat).sum(), 1)


def _count_some_words(pieces: Codes, settings: Settings, rng: np.random.Generator) -> np.ndarray:
    return count_words(pieces[sample(len(pieces), settings.largest_sample, rng)])


def _blend(prior: SiteModel, source: SiteModel, share: float) -> SiteModel:
    tables = (field.name for field in fields(SiteModel) if field.name != "shift")
    return SiteModel(
        *((1 - share) * getattr(prior, name) + share * getattr(source, name) for name in tables)
    )
