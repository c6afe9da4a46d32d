from pathlib import Path
from typing import Any

import numpy as np

from fewsplice.protocol.ensembles import split_into_folds
from fewsplice.protocol.splits import save_splits


def main(splits: Path, labels: Path, rows: Path, **settings: Any) -> None:
    resampled = np.load(rows)
    order, roles = split_into_folds(np.load(labels)[resampled], **settings)
    save_splits(splits, resampled[order], roles)
