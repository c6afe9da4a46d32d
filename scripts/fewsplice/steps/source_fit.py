from pathlib import Path
from typing import Any

from fewsplice.files import save_array
from fewsplice.learners.supervised import fit_plain
from fewsplice.protocol.adaptation import load_source


def main(fit: Path, windows: Path, labels: Path, **settings: Any) -> None:
    save_array(fit, fit_plain(load_source(windows, labels), **settings))
