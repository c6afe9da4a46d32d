from pathlib import Path

import numpy as np

from fewsplice.files import save_array
from fewsplice.protocol.ensembles import resample


def main(rows: Path, labels: Path, *, organism: str, ratio: int) -> None:
    save_array(rows, resample(np.load(labels), ratio).astype(np.int32))
