from pathlib import Path
from typing import Any

import numpy as np

from fewsplice.protocol.adaptation import split_target
from fewsplice.protocol.splits import save_splits


def main(splits: Path, labels: Path, **settings: Any) -> None:
    save_splits(splits, *split_target(np.load(labels), **settings))
