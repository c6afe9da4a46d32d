"""What a scikit-learn user would train on the same windows."""

from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder

from fewsplice.dna import WIDTH, Codes
from fewsplice.genome.annotation import read_annotation
from fewsplice.genome.pairing import AnnotatedGenome
from fewsplice.genome.sites import SiteFinder


def logistic_regression() -> Pipeline:
    encoder = OneHotEncoder(categories=[np.arange(4)] * WIDTH, handle_unknown="ignore")
    return make_pipeline(encoder, LogisticRegression(C=0.1, max_iter=300))


def labelled_windows(
    genome: Path, annotation: Path, kind: str, most_decoys: int | None = None
) -> tuple[Codes, np.ndarray]:
    """Every true site, and all the decoys or a random `most_decoys` of them."""
    batches = SiteFinder(kind).windows(AnnotatedGenome(genome, read_annotation(annotation)))
    windows, true = map(np.concatenate, zip(*batches, strict=True))
    decoys = np.random.default_rng(0).permutation(np.flatnonzero(~true))[:most_decoys]
    rows = np.concatenate([np.flatnonzero(true), decoys])
    return windows[rows], true[rows]
