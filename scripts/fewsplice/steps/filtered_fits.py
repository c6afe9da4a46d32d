from pathlib import Path
from typing import Any

import numpy as np

from fewsplice.files import save_array
from fewsplice.learners.supervised import fit_filtered
from fewsplice.protocol.adaptation import load_source
from fewsplice.protocol.splits import load_split


def main(
    fits: Path,
    windows: Path,
    labels: Path,
    splits: Path,
    source_windows: Path,
    source_labels: Path,
    *,
    target: str,
    size: int,
    fold: int,
    repeat: int = 0,
    **settings: Any,
) -> None:
    rows = load_split(splits, fold).labelled
    if not len(rows):  # the pool cannot supply this size, and its cells will say so
        save_array(fits, np.empty(0))
        return
    labelled = np.load(windows, mmap_mode="r")[rows], np.load(labels)[rows]
    save_array(fits, fit_filtered(load_source(source_windows, source_labels), labelled, **settings))
